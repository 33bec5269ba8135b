import type { RowActions } from '#renderer/conversation/row-actions.ts';
import { call } from '#shared/ipc/client.ts';
import type { IreneDecision } from '#shared/ipc/irene.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { clientFor, fileUrl } from '../data/client.ts';
import { sendToIrene } from '../data/send.ts';
import { replyActions } from '../reply-actions.ts';

export function rowActionsFor(session: SessionRef): RowActions {
  return {
    // A card gives back only a decision that Irene offered.
    decide: ({ id: callId, tool }, decision: IreneDecision['decision'], remark) =>
      call('irene.decide', { ...session, callId, tool, decision, remark }),
    sendAgain: (text) => sendToIrene({ ...session, text }),
    imageUrl: (path) => fileUrl(session, path),
    replyButtons: (text) =>
      [...replyActions].map(([name, Action]) => <Action key={name} session={session} text={text} />),
    async connect(account) {
      const page = await clientFor(session.agentId).connectAccount(account);
      if (page.ok) window.open(page.value);
      return page;
    },
  };
}
