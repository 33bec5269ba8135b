import { TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/states.tsx';
import { messageOf } from '#shared/result.ts';

interface Props {
  /** A change of it clears the error. */
  resetKey?: string;
  children: ReactNode;
}

interface State {
  resetKey?: string;
  error?: string;
}

/** Keeps one broken screen from taking the sidebar and the background work with it. */
export class ErrorBoundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(thrown: unknown): State {
    return { error: messageOf(thrown) };
  }

  static getDerivedStateFromProps({ resetKey }: Props, state: State): State {
    return resetKey === state.resetKey ? state : { resetKey, error: undefined };
  }

  override render(): ReactNode {
    if (this.state.error === undefined) return this.props.children;
    return (
      <EmptyState
        icon={TriangleAlert}
        title="This screen could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {this.state.error}
      </EmptyState>
    );
  }
}
