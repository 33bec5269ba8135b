import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Switch } from '#renderer/ui/fields.tsx';
import { Card, Grow, Muted, Section } from '#renderer/ui/layout.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import type { Extension } from '#shared/agents/agent.ts';
import { call } from '#shared/ipc/client.ts';
import { toastFailure } from '../actions.ts';
import styles from '../errands.module.css';
import { useFolderOptions } from './folder-options.ts';

const KINDS: Record<Extension['kind'], string> = { hook: 'Hook', mcpServer: 'MCP server', plugin: 'Plugin' };

/** They can be turned on only below their list and the warning. Turning them off is always possible. */
export function ExtensionsSection({ path }: { path: string }): ReactNode {
  const isOn = useFolderOptions(path)?.runsExtensions ?? false;
  const { value: listed, error } = useRead(['extensions', path], () => call('computer.listExtensions', { path }));
  const extensions = listed?.ok ? listed.value : [];
  const problem = listed?.ok === false ? listed.error : error;
  return (
    <Section title="Hooks and MCP servers" hint="For errands in this very folder, and not in the folders inside it.">
      {!listed && !error && <Loading />}
      {problem && <Muted>{problem}</Muted>}
      {listed?.ok && (
        <Card>
          {extensions.map(({ agent, kind, name, runs, file }, position) => (
            <Grow key={position}>
              {KINDS[kind]} {name}
              <div className={styles.verbatim}>
                <code>{runs}</code>
              </div>
              <Muted>
                {agent} · {file}
              </Muted>
            </Grow>
          ))}
          {extensions.length === 0 && <Muted>No installed agent has any for this folder.</Muted>}
        </Card>
      )}
      {(extensions.length > 0 || isOn) && (
        <>
          <Notice tone="warning">
            These run unconfined, with your own rights, whatever the folder’s access. An errand can change what the
            folder’s hooks run, by editing a script that they call. Ones that are added later run too.
          </Notice>
          <Switch
            label="Run hooks and MCP servers"
            checked={isOn}
            onChange={(runsExtensions) => toastFailure(call('computer.changeFolderOptions', { path, runsExtensions }))}
          />
        </>
      )}
    </Section>
  );
}
