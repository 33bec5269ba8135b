import type { ReactNode } from 'react';
import type { Attachment, Decision } from '#shared/conversation/events.ts';
import type { ApprovalRow } from '#shared/conversation/reducer.ts';

/** What a conversation's owner lets its rows do. Each is offered only if given, and a `Failure` is shown on the row. */
export interface RowActions {
  /** `remark` is the note, the reason or the answer, and may be empty. */
  decide?(request: ApprovalRow, decision: Decision, remark: string): Promise<unknown>;
  sendAgain?(prompt: string): Promise<unknown>;
  connect?(account: string): Promise<unknown>;
  /** The address of an image that is named by its path. */
  imageUrl?(path: string): string;
  /** In place of the file's name alone. */
  showAttachment?(attachment: Attachment): ReactNode;
  /** Small buttons under a reply, beside Copy. */
  replyButtons?(text: string): ReactNode;
}
