import type { ReactNode } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Page } from '#renderer/ui/layout.tsx';
import { runRoute } from '#shared/ipc/errands.ts';
import { ErrandForm } from './errand-form.tsx';
import { SamplePrompts } from './sample-prompts.tsx';

/** By workspace, so that a look at another screen loses no half-written prompt. */
const drafts = new Map<string, string>();

export default function NewErrandScreen(): ReactNode {
  const { id, kind } = useWorkspace();
  return (
    <Page title="New errand">
      <ErrandForm
        initialPrompt={drafts.get(id)}
        onPromptChange={(prompt) => drafts.set(id, prompt)}
        onStarted={(run) => {
          drafts.delete(id);
          navigate(runRoute(run.id));
        }}
      />
      {kind === 'local' && <SamplePrompts workspaceId={id} />}
    </Page>
  );
}
