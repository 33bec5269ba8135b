import { isTemporary } from '#shared/http/call.ts';
import { parseJson } from '#shared/parse-json.ts';
import { answerDirectories } from '#shared/worklyn/device-client.ts';
import {
  type DirectoryListing,
  type DirectoryMade,
  directoryMadeSchema,
  type WorkEvent,
} from '#shared/worklyn/errand.ts';
import { keepTrying, within } from '../../waiting.ts';
import { browse } from '../folders/browse.ts';
import { makeFolder } from '../folders/make.ts';
import type { FolderPolicy } from '../folders/policy.ts';
import type { Device } from './device.ts';

/** The contract's limit: after it, nobody waits for the answer. */
const ASKER_WAITS_MS = 8000;

type Asking = Extract<WorkEvent, { type: 'browse' | 'make' }>;
type Make = Extract<Asking, { type: 'make' }>;

interface DirectoryOptions {
  device: Device;
  /** The answer to each `make`, by its id. */
  made: { get(id: string): string | undefined; set(id: string, answer: string): void };
  policy(): Promise<FolderPolicy>;
  isPaused(): boolean;
}

/** Answers `browse` and `make`. A `make` that is handed over again gets its first answer. */
export function answerFolderRequests(options: DirectoryOptions): (asking: Asking) => Promise<void> {
  const { device, made, policy, isPaused } = options;
  const making = new Map<string, Promise<DirectoryMade>>();

  async function make({ id, parent, name }: Make): Promise<DirectoryMade> {
    if (isPaused()) return { make: id, code: 'forbidden', error: 'This computer is paused.' };
    const folder = await makeFolder(await policy(), parent, name);
    return folder.ok ? { make: id, path: folder.value } : { make: id, code: folder.code, error: folder.error };
  }

  async function makeOnce(asking: Make): Promise<DirectoryMade> {
    const earlier = making.get(asking.id) ?? parseJson(made.get(asking.id) ?? '', directoryMadeSchema);
    if (earlier) return earlier;
    const answer = make(asking);
    making.set(asking.id, answer);
    made.set(asking.id, JSON.stringify(await answer));
    making.delete(asking.id);
    return answer;
  }

  function send(answer: DirectoryListing | DirectoryMade): Promise<unknown> {
    return within(ASKER_WAITS_MS, device.signal, (patience) =>
      keepTrying(device, patience, async (signal) => {
        const sent = await answerDirectories(device.transport, device.getState().id, answer, { signal });
        return sent.ok || !isTemporary(sent) ? sent : undefined;
      }),
    );
  }

  return async (asking) => {
    await send(asking.type === 'make' ? await makeOnce(asking) : await browse(await policy(), asking.path));
  };
}
