import type { ComponentType } from 'react';
import type { SessionRef } from '#shared/irene/session-ref.ts';

export interface ReplyActionProps {
  session: SessionRef;
  text: string;
}

/** Other screens add a small button here as they load. Each is drawn under every reply, beside Copy. */
export const replyActions = new Map<string, ComponentType<ReplyActionProps>>();
