import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { BUILT_IN_AGENT, BUILT_IN_PROMPTS } from '#shared/agents/built-in.ts';
import { call } from '#shared/ipc/client.ts';
import { failure } from '#shared/result.ts';
import { startAndShow } from './actions.ts';
import styles from './errands.module.css';

/** For the local workspace: a whole errand in one click, with nothing installed. */
export function SamplePrompts({ workspaceId }: { workspaceId: string }): ReactNode {
  const device = useMain('computer').devices[workspaceId]?.id;
  const start = useAction(async (prompt: string) => {
    const folder = await call('errands.sampleFolder');
    if (!folder) return failure('forbidden', 'The sample folder needs your home folder to be allowed and writable.');
    return startAndShow({ workspaceId, request: { prompt, where: 'local', agent: BUILT_IN_AGENT.id, device, folder } });
  });
  return (
    <Section title="Try an errand" hint="The built-in agent uses no model. It runs these in a sample folder.">
      <div className={styles.wrap}>
        {BUILT_IN_PROMPTS.map((prompt) => (
          <Button key={prompt} icon={Play} onClick={() => start.run(prompt)}>
            {prompt}
          </Button>
        ))}
      </div>
      {start.failed && <Notice tone="danger">{start.failed.error}</Notice>}
    </Section>
  );
}
