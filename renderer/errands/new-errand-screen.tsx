import type { ReactNode } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useDraft } from '#renderer/app/use-draft.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Page } from '#renderer/ui/layout.tsx';
import { runRoute } from '#shared/ipc/errands.ts';
import { ErrandForm } from './errand-form.tsx';
import { SamplePrompts } from './sample-prompts.tsx';

export default function NewErrandScreen(): ReactNode {
  const { id, kind } = useWorkspace();
  const [prompt, setPrompt] = useDraft('new/errand');
  return (
    <Page title="New errand">
      <ErrandForm
        prompt={prompt}
        onPromptChange={setPrompt}
        onStarted={(run) => {
          setPrompt('');
          navigate(runRoute(run.id));
        }}
      />
      {kind === 'local' && <SamplePrompts workspaceId={id} />}
    </Page>
  );
}
