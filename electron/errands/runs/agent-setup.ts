import type { AllowedFolder, ComputerSettings } from '#shared/ipc/errands.ts';
import type { AgentSetup } from '../../agents/turn.ts';
import { isWithin } from '../../storage/paths.ts';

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
