import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { writeFileSync } from 'atomically';
import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import { failure, messageOf } from '#shared/result.ts';
import type { Say } from '../../services.ts';
import type { Outcome } from './outcome.ts';

const commandSchema = z.discriminatedUnion('name', [
  z.object({ name: z.literal('status') }),
  z.object({ name: z.literal('doctor') }),
  z.object({ name: z.literal('export'), file: z.string() }),
]);
export type Command = z.infer<typeof commandSchema>;

const addressFile = (profile: string): string => join(profile, 'control-address');

/** Serves other launches of this profile, on a socket whose address only its user can read. Gives the closer. */
export function serveCommands(profile: string, run: (command: Command, say: Say) => Promise<Outcome>): () => void {
  // Not in the profile: a socket's path may be only about 100 bytes long.
  const folder = mkdtempSync(join(tmpdir(), 'companion-'));
  const address = process.platform === 'win32' ? `\\\\.\\pipe\\companion-${randomUUID()}` : join(folder, 'control');
  const server = createServer((socket) => {
    createInterface(socket)
      .on('error', () => socket.destroy())
      .once('line', async (line) => {
        const command = parseJson(line, commandSchema);
        const say: Say = (text) => void (socket.writable && socket.write(`${JSON.stringify(text)}\n`));
        socket.end(JSON.stringify(command ? await run(command, say) : failure('invalid', 'Unknown command.')));
      });
  });
  server.listen(address);
  writeFileSync(addressFile(profile), address, { mode: 0o600, fsync: false });
  return () => {
    server.close();
    for (const path of [addressFile(profile), folder]) rmSync(path, { recursive: true, force: true });
  };
}

/** The answer is lines of JSON: any texts to `say`, then the outcome. Gives `undefined` when no instance runs on the profile. */
export async function sendCommand(profile: string, command: Command, say?: Say): Promise<Outcome | undefined> {
  let socket: ReturnType<typeof connect>;
  try {
    socket = connect(readFileSync(addressFile(profile), 'utf8'));
    await once(socket, 'connect');
  } catch {
    return undefined;
  }
  socket.write(`${JSON.stringify(command)}\n`);
  try {
    for await (const line of createInterface(socket)) {
      const answer: string | Outcome = JSON.parse(line);
      if (typeof answer !== 'string') return answer;
      say?.(answer);
    }
    throw new Error('the connection was closed');
  } catch (thrown) {
    return failure('interrupted', `The running instance quit before it answered (${messageOf(thrown)}).`);
  }
}
