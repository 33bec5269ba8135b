import { z } from 'zod';
import { payloadSchema } from './guesses.ts';

// What the contract spells out. Answers are read tolerantly: only what we cannot do without is required.

export const KEY_HEADER = 'X-Irene-Key';
export const END_USER_HEADER = 'X-Irene-End-User';
export const END_OF_STREAM = '[DONE]';
export const NO_ACTIVE_RUN = 'no_active_run';
export const MAX_UPLOAD_BYTES = 25 * 2 ** 20;

export type EventType =
  | 'session'
  | 'content'
  | 'reasoning'
  | 'tool_call_started'
  | 'tool_call_completed'
  | 'paused'
  | 'resumed'
  | 'needs_connect'
  | 'done'
  | 'error'
  | 'partial_error'
  | 'cancelled';
export type Role =
  'user' | 'assistant' | 'reasoning' | 'tool' | 'tool_result' | 'pause' | 'resume' | 'done' | 'cancelled';

export const turnRequestSchema = z.object({
  message: z.string().min(1),
  session_id: z.string().optional(),
  approve_all: z.boolean().optional(),
  approve_tools: z.array(z.string()).optional(),
});
export type TurnRequest = z.infer<typeof turnRequestSchema>;

export const resumeRequestSchema = z.object({
  session_id: z.string(),
  tool_call_id: z.string(),
  decision: z.enum(['allow', 'allow_for_session', 'allow_everywhere', 'answer', 'deny']),
  tool: z.string().optional(),
  note: z.string().optional(),
  payload: z.record(z.string(), z.unknown()).optional(),
  reason: z.string().optional(),
});
export type ResumeRequest = z.infer<typeof resumeRequestSchema>;

/** One entry that does not fit never hides the rest. */
function listOf<Value>(entry: z.ZodType<Value>): z.ZodType<Value[]> {
  return z.array(z.unknown()).transform((entries) => entries.flatMap((value) => entry.safeParse(value).data ?? []));
}

/** Seconds with a fraction, or an ISO date, as milliseconds. */
export const timeSchema = z
  .union([z.number().transform((seconds) => Math.round(seconds * 1000)), z.string().transform(Date.parse)])
  .pipe(z.number().min(0).max(8.64e15))
  .optional()
  .catch(undefined);

const label = z.string().catch('');

export const authModeSchema = z.enum(['key', 'users', 'open']);
export type AuthMode = z.infer<typeof authModeSchema>;

export const healthSchema = z.object({
  agent: label,
  name: label,
  // A pasted key is the one way in that any other mode could have.
  auth_mode: z.string().transform((mode) => authModeSchema.safeParse(mode).data ?? 'key'),
});
export type Health = z.infer<typeof healthSchema>;

export const frameSchema = z.object({ type: z.string(), data: payloadSchema.catch({}) });
export type Frame = z.infer<typeof frameSchema>;

export const runSchema = z.object({
  answer: label,
  session_id: z.string(),
  usage: payloadSchema.catch({}),
  awaiting_approval: z.array(z.unknown()).catch([]),
  denied: z.array(z.unknown()).catch([]),
});
export type RunAnswer = z.infer<typeof runSchema>;

export const acknowledgementSchema = z.object({ ok: z.boolean().catch(true) });
export const stopSchema = z.object({ stopped: z.boolean().catch(false) });

const toolSchema = z.object({ name: z.string(), description: label, gated: z.boolean().catch(false) });
export type IreneTool = z.infer<typeof toolSchema>;
export const toolsSchema = z.object({ tools: listOf(toolSchema) }).transform(({ tools }) => tools);

const sessionSchema = z.object({ id: z.string().min(1), name: label, updated_at: timeSchema });
export type IreneSession = z.infer<typeof sessionSchema>;
export const sessionsSchema = z.object({ sessions: listOf(sessionSchema) }).transform(({ sessions }) => sessions);

export const transcriptSchema = z.object({ messages: z.array(z.unknown()), pause_state: z.unknown().optional() });
export type Transcript = z.infer<typeof transcriptSchema>;

const fileSchema = z.object({ path: z.string().min(1), mtime: timeSchema });
export type WorkspaceFile = z.infer<typeof fileSchema>;
export const filesSchema = z.object({ files: listOf(fileSchema) }).transform(({ files }) => files);

export const uploadSchema = z.object({ path: z.string() });
export type Upload = z.infer<typeof uploadSchema>;

const parkedSchema = z.object({ tool_name: label, status: label, session_id: label, created_at: timeSchema });
export type ParkedApproval = z.infer<typeof parkedSchema>;
export const approvalsSchema = z.object({ approvals: listOf(parkedSchema) }).transform(({ approvals }) => approvals);
