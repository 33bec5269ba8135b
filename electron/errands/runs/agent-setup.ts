import type { AllowedFolder, ComputerSettings } from '#shared/ipc/errands.ts';
import type { AgentSetup, AgentTurn } from '../../agents/turn.ts';
import { isWithin } from '../../storage/paths.ts';
import type { RunContext } from './context.ts';
import type { StoredRun } from './stored-run.ts';

/** How this computer's settings have an agent started in a folder that the policy allows. */
export function setupFor(settings: ComputerSettings, agent: string, { path, access }: AllowedFolder): AgentSetup {
  const covering = settings.folderOptions.filter((options) => isWithin(path, options.path));
  return {
    agent,
    access,
    folder: path,
    trusted: settings.trusted.includes(path),
    // The user was shown this very folder's hooks and servers, and not those of a folder inside it.
    runsExtensions: covering.some((options) => options.path === path && options.runsExtensions),
    allowsCustomAgent: covering.some(({ customAgents }) => customAgents.includes(agent)),
    extraPaths: covering.flatMap(({ paths }) => paths),
    extraVariables: covering.flatMap(({ variables }) => variables),
    otherFolders: settings.folders.map((folder) => folder.path),
    readOnlyFolders: settings.folders.flatMap((folder) => (folder.access === 'readOnly' ? folder.path : [])),
  };
}

/** How whatever works for a run reaches the user. */
export function askingFor(
  { journal, questions }: RunContext,
  run: StoredRun,
): Pick<AgentTurn, 'asker' | 'ask' | 'onEvent'> {
  return {
    // A server does not say who sent an errand, so each that comes from afar counts as another asker's.
    asker: run.isAskedHere ? 'this computer' : run.id,
    ask: (request, withdrawn) => questions.ask(run, journal, request, withdrawn),
    onEvent: (event) => journal.events.append(run.id, event),
  };
}
