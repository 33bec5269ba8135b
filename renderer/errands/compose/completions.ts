import { sortBy, uniqBy } from 'es-toolkit';
import { queryClient } from '#renderer/app/query-client.ts';
import { call } from '#shared/ipc/client.ts';
import type { Complete, Completion } from './completing-textarea.tsx';

/** Asking for its commands starts the agent, so the answer is used for a while. */
const COMMANDS_KEPT_MS = 60_000;

async function commandsLike(typed: string, agent: string, folder: string): Promise<Completion[]> {
  const commands = await queryClient.fetchQuery({
    queryKey: ['commands', agent, folder],
    queryFn: () => call('errands.commands', { agent, folder }),
    staleTime: COMMANDS_KEPT_MS,
    gcTime: COMMANDS_KEPT_MS,
  });
  const placeIn = ({ name }: { name: string }): number => name.toLowerCase().indexOf(typed.toLowerCase());
  const matches = uniqBy(commands, ({ name }) => name).filter((command) => placeIn(command) >= 0);
  return sortBy(matches, [placeIn, 'name']).map(({ name, description }) => ({
    text: `/${name} `,
    label: `/${name}`,
    detail: description,
  }));
}

function mentionOf(path: string): Completion {
  const quote = /\s/.test(path) ? '"' : '';
  return { text: `@${quote}${path}${path.endsWith('/') ? '' : `${quote} `}`, label: path };
}

/** For a folder on this computer. */
export function completerFor(agent: string, folder: string): Complete {
  return async (mark, query) =>
    mark === '/'
      ? commandsLike(query, agent, folder)
      : (await call('errands.findFiles', { folder, query })).map(mentionOf);
}
