import { FolderCog, Settings2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { call } from '#shared/ipc/client.ts';
import type { FolderOptions } from '#shared/ipc/errands.ts';
import { AddField } from './add-field.tsx';

function summaryOf({ paths, variables, runsExtensions, customAgents }: FolderOptions): string {
  const parts = [
    paths.length > 0 && plural(paths.length, 'more path'),
    variables.length > 0 && plural(variables.length, 'variable'),
    runsExtensions && 'Hooks and MCP servers run',
    customAgents.length > 0 && plural(customAgents.length, 'added agent'),
  ];
  return parts.filter(Boolean).join(' · ');
}

export function OptionsSection({ onOpen }: { onOpen(path: string): void }): ReactNode {
  const { folderOptions } = useMain('computer').settings;
  const summaries = [
    ...folderOptions.map((options) => ({ path: options.path, text: summaryOf(options) })),
    ...useMain('worktreeOptions').map(({ path, isDefault }) => ({
      path,
      text: isDefault ? 'A worktree for each errand' : 'Worktree set-up',
    })),
  ];
  return (
    <Section
      title="Folder options"
      hint="Give a folder more paths and variables, set up its worktrees, turn on its hooks and MCP servers, or allow an agent that you added."
    >
      <Card>
        {[...Map.groupBy(summaries, ({ path }) => path)].map(([path, parts]) => (
          <Row key={path}>
            <FolderCog />
            <Grow>
              {path}
              <Muted>{parts.map(({ text }) => text).join(' · ')}</Muted>
            </Grow>
            <IconButton small icon={Settings2} label={`Change the options for ${path}`} onClick={() => onOpen(path)} />
          </Row>
        ))}
        <AddField
          canChoose
          label="Folder to set options for"
          placeholder="~/Projects/site"
          action="Set options…"
          onAdd={async (path) => {
            const found = await call('computer.findFolder', { path });
            if (found.ok && found.value) onOpen(found.value);
            return found;
          }}
        />
      </Card>
    </Section>
  );
}
