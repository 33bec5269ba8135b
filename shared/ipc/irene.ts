import { z } from 'zod';
import type { ConversationEvent } from '../conversation/events.ts';
import type { SessionRef } from '../irene/session-ref.ts';
import { type AuthMode, resumeRequestSchema } from '../irene/wire.ts';
import type { Result } from '../result.ts';
import { method } from './method.ts';

export interface IreneAgent {
  /** Stable for one server and identity. The agent is relayed under it. */
  id: string;
  source: 'local' | 'environment' | 'saved';
  name: string;
  url: string;
  authMode: AuthMode;
  endUser: string;
  allowPlainHttp: boolean;
  /** `expired`: the server answers 401. `missing`: no key is at hand. `locked`: the keyring will not give it. */
  credential: 'present' | 'expired' | 'missing' | 'locked';
}

export type FoundAgent = Pick<IreneAgent, 'url' | 'name' | 'authMode' | 'allowPlainHttp'>;

export const sessionRefSchema = z.object({ agentId: z.string(), sessionId: z.string() });

/** The atom that a turn was started from. */
export const handOffOriginSchema = z.object({ workspaceId: z.string(), atomId: z.string() });
export type HandOffOrigin = z.infer<typeof handOffOriginSchema>;

/** `waiting`: a turn is blocked on it now. `parked`: an unattended turn left it for the owner. */
export const approvalSchema = sessionRefSchema.extend({
  id: z.string(),
  kind: z.enum(['waiting', 'parked']),
  tool: z.string(),
  since: z.number(),
  route: z.string(),
});
export type IreneApproval = z.infer<typeof approvalSchema>;

/** How a turn with an origin ended. */
export const turnAnswerSchema = sessionRefSchema.extend({
  turnId: z.string(),
  origin: handOffOriginSchema,
  outcome: z.enum(['done', 'stopped', 'failed']),
  text: z.string(),
});
export type TurnAnswer = z.infer<typeof turnAnswerSchema>;

const addressSchema = z.object({ address: z.string(), allowPlainHttp: z.boolean() });

const newAgentSchema = addressSchema.extend({
  key: z.string().default(''),
  endUser: z.string().default(''),
  emailed: z.object({ email: z.string().trim(), code: z.string().trim() }).optional(),
  privateFile: z.boolean().default(false),
});
export type NewAgent = z.infer<typeof newAgentSchema>;

const messageSchema = sessionRefSchema.extend({
  text: z.string().min(1),
  approveAll: z.boolean().optional(),
  approveTools: z.array(z.string()).optional(),
  /** Never pauses: the agent's own policy allows, parks or denies each gated tool. */
  unattended: z.boolean().optional(),
  origin: handOffOriginSchema.optional(),
});
export type IreneMessage = z.infer<typeof messageSchema>;

const decisionSchema = sessionRefSchema.extend({
  callId: z.string(),
  tool: z.string(),
  decision: resumeRequestSchema.shape.decision,
  /** The note, the reason or the answer. */
  remark: z.string(),
});
export type IreneDecision = z.infer<typeof decisionSchema>;

export const ireneMethods = {
  /** Fails with the code `insecure` where only plain HTTP is left to try. */
  'irene.probe': method(addressSchema).returns<Result<FoundAgent>>(),
  'irene.emailCode': method(addressSchema.extend({ email: z.string().trim() })).returns<Result>(),
  'irene.add': method(newAgentSchema).returns<Result<{ agentId: string }>>(),
  'irene.remove': method(z.string()).returns(),
  /** Sends the session's view, and follows its turn if one is running. */
  'irene.open': method(sessionRefSchema).returns<Result>(),
  /** Starts a turn, or nudges the running one. */
  'irene.send': method(messageSchema).returns<Result<{ turnId: string }>>(),
  'irene.decide': method(decisionSchema).returns<Result>(),
  'irene.stop': method(sessionRefSchema).returns<Result>(),
  'irene.compact': method(sessionRefSchema).returns<Result>(),
  'irene.deleteSession': method(sessionRefSchema).returns<Result>(),
  'irene.checkParked': method(z.string()).returns(),
  /** Both give false when the user cancels. */
  'irene.saveFile': method(sessionRefSchema.extend({ path: z.string() })).returns<Result<boolean>>(),
  'irene.saveText': method(z.object({ name: z.string(), text: z.string() })).returns<Result<boolean>>(),
};

export type IreneEvents = {
  /** A whole view, as JSON: one string crosses into the page far faster than thousands of objects. */
  'irene.view': SessionRef & { json: string };
  /** What has happened since the last view or events. */
  'irene.events': SessionRef & { events: ConversationEvent[] };
};

export type IreneTurnPhase = 'running' | 'reconnecting';

export type IreneStates = {
  ireneAgents: { all: IreneAgent[] };
  /** By session key. */
  ireneTurns: Record<string, IreneTurnPhase>;
  ireneApprovals: { all: IreneApproval[] };
};
