import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'wouter';
import { LinkButton } from '#renderer/ui/button.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading } from '#renderer/ui/states.tsx';
import { ConversationPage } from './conversation-page.tsx';
import { useTurns } from './turns.ts';

function ConversationOf({ runId }: { runId: string }): ReactNode {
  const read = useTurns(runId);
  if (read?.turns.length) return <ConversationPage {...read} />;
  return (
    <Page title="Errand">
      {read ? (
        <EmptyState
          icon={SearchX}
          title="No such errand"
          action={<LinkButton href="/errands">Show all errands</LinkButton>}
        >
          It has left the history, or belongs to a workspace that is signed out.
        </EmptyState>
      ) : (
        <Loading />
      )}
    </Page>
  );
}

/** The route of any run opens its whole conversation. */
export default function ConversationScreen(): ReactNode {
  const { id = '' } = useParams();
  return <ConversationOf key={id} runId={id} />;
}
