import { z } from 'zod';
import type { Row } from '../conversation/reducer.ts';
import { IRENE_DECISIONS, inputOf, ireneNotice } from './translate.ts';
import type { IreneNote, IreneView } from './view.ts';

// Reads version 1 of the journal's notes and of the cached views, which release 0.1.0 stored.

export const firstNoteSchema = z
  .object({
    topic: z.enum(['error', 'partial_error', 'needs_connect', 'unsent']),
    text: z.string(),
    kit: z.string().optional(),
    prompt: z.string().optional(),
    after: z.number(),
  })
  .transform(({ topic, text, kit, ...place }): IreneNote => ({ ...ireneNotice(topic, text, kit), ...place }));

type FirstItem =
  | { kind: 'user'; text: string; at?: number }
  | { kind: 'assistant' | 'reasoning'; text: string; member: string }
  | ({ kind: 'call'; member: string; view: unknown; images: string[]; outcome?: FirstOutcome } & FirstCall)
  | ({ kind: 'pause'; question: string; choices: string[]; waiting: boolean } & FirstCall)
  | { kind: 'end'; reason: string; input?: number; output?: number };
type FirstCall = { id: string; name: string; args: unknown };
type FirstOutcome = { result: unknown; failed: boolean };

function rowOf(item: FirstItem): Row {
  switch (item.kind) {
    case 'user':
      return { type: 'user', text: item.text, at: item.at };
    case 'assistant':
    case 'reasoning':
      return { type: item.kind === 'assistant' ? 'text' : 'reasoning', text: item.text, author: item.member };
    case 'call': {
      const { id, name, member: author, args, view: preview, images, outcome } = item;
      const result = outcome && { output: outcome.result, failed: outcome.failed };
      return { type: 'toolCall', id, name, author, input: inputOf(args) ?? {}, preview, images, result };
    }
    case 'pause': {
      // The rest, with any decision and remark, kept its names.
      const { kind: _, name, args, ...rest } = item;
      return { type: 'approval', tool: name, input: inputOf(args), offers: IRENE_DECISIONS, ...rest };
    }
    case 'end':
      return { type: 'end', reason: item.reason, inputTokens: item.input, outputTokens: item.output };
  }
}

export function upgradeFirstView({ items, notes }: { items: FirstItem[]; notes: unknown[] }): IreneView {
  return { rows: items.map(rowOf), notes: notes.map((note) => firstNoteSchema.parse(note)) };
}
