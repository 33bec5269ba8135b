import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';

export interface AgentTool {
  name: string;
  description: string;
  /** Given an approval callback, the agent asks before each use. */
  asks?: boolean;
}

/** What each agent has at the default access level. */
const TOOLS: Record<string, AgentTool[]> = {
  [BUILT_IN_AGENT.id]: [
    { name: 'list_folder', description: 'Report on the folder.' },
    { name: 'read_file', description: 'Read a text file.' },
    { name: 'write_file', description: 'Write a text file.', asks: true },
  ],
  claude: [
    { name: 'Read', description: 'Read a file.' },
    { name: 'Glob', description: 'Find files by name.' },
    { name: 'Grep', description: 'Search in files.' },
    { name: 'Write', description: 'Write a file.', asks: true },
    { name: 'Edit', description: 'Change a file.', asks: true },
    { name: 'NotebookEdit', description: 'Change a notebook.', asks: true },
    { name: 'Bash', description: 'Run a command.', asks: true },
    { name: 'WebFetch', description: 'Read a web page.', asks: true },
    { name: 'WebSearch', description: 'Search the web.', asks: true },
  ],
  codex: [
    { name: 'shell', description: 'Run a command in a sandbox.' },
    { name: 'apply_patch', description: 'Change files.' },
  ],
  gemini: [
    { name: 'read_file', description: 'Read a file.' },
    { name: 'glob', description: 'Find files by name.' },
    { name: 'grep_search', description: 'Search in files.' },
    { name: 'write_file', description: 'Write a file.', asks: true },
    { name: 'replace', description: 'Change a file.', asks: true },
    { name: 'run_shell_command', description: 'Run a command.', asks: true },
  ],
  opencode: [
    { name: 'read', description: 'Read a file.' },
    { name: 'glob', description: 'Find files by name.' },
    { name: 'grep', description: 'Search in files.' },
    { name: 'write', description: 'Write a file.', asks: true },
    { name: 'edit', description: 'Change a file.', asks: true },
    { name: 'bash', description: 'Run a command.', asks: true },
  ],
};

export function toolsOf(agent: string): AgentTool[] {
  return TOOLS[agent] ?? [];
}
