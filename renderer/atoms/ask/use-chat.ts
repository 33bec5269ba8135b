import { useEffect, useRef, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { CallFailure } from '#shared/http/call.ts';
import { relayTransport } from '#shared/http/relay.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { type ChatRequest, streamChat } from '#shared/worklyn/chat.ts';
import { useReplica } from '../use-replica.ts';
import { describeAtom } from './context.ts';

/** The contract names no default, so this is the first that it lists, with its standard model. */
const PROVIDER = 'token-factory';

export interface Chat {
  messages: ChatRequest['messages'];
  isAnswering: boolean;
  failed: CallFailure | undefined;
  /** Gives whether any answer came. A question that got none is dropped from the chat. */
  ask(question: string): Promise<boolean>;
  stop(): void;
}

export function useChat(atom: Atom): Chat {
  const workspace = useWorkspace();
  const replica = useReplica();
  const [messages, setMessages] = useState<Chat['messages']>([]);
  const [state, setState] = useState<Pick<Chat, 'isAnswering' | 'failed'>>({ isAnswering: false, failed: undefined });
  const stopping = useRef<AbortController>(undefined);
  useEffect(() => () => stopping.current?.abort(), []);

  async function ask(question: string): Promise<boolean> {
    stopping.current = new AbortController();
    const { signal } = stopping.current;
    const asked: Chat['messages'] = [...messages, { role: 'user', content: question }];
    setMessages(asked);
    setState({ isAnswering: true, failed: undefined });
    let content = '';
    const onText = (piece: string): void => {
      content += piece;
      setMessages([...asked, { role: 'assistant', content }]);
    };
    const system = await describeAtom(replica, atom, workspace.userId);
    const request = { provider: PROVIDER, system, messages: asked } as const;
    const result = await streamChat(relayTransport(workspace.id), request, { signal, onText });
    if (!content) setMessages(messages);
    setState({ isAnswering: false, failed: result.ok || signal.aborted ? undefined : result });
    return content !== '';
  }

  return { ...state, messages, ask, stop: () => stopping.current?.abort() };
}
