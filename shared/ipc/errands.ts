import { z } from 'zod';
import {
  type AgentCommand,
  type AgentsState,
  accessLevelSchema,
  customAgentSchema,
  type Extension,
} from '../agents/agent.ts';
import {
  attachmentSchema,
  type ConversationEvent,
  decisionSchema,
  denialSchema,
  type EventOf,
} from '../conversation/events.ts';
import { route } from '../http/transport.ts';
import type { Result } from '../result.ts';
import { errandRequestSchema, runStatusSchema } from '../worklyn/errand.ts';
import { method } from './method.ts';

export const MAX_CONCURRENCY = 8;
export const MAX_NAME_CHARACTERS = 100;
/** For one message. */
export const ATTACHMENT_LIMITS = { count: 10, bytes: 20 * 2 ** 20 };

/** The screen that shows a run. */
export function runRoute(id: string): string {
  return route`/errands/${id}`;
}

const allowedFolderSchema = z.object({ path: z.string(), access: accessLevelSchema });
export type AllowedFolder = z.infer<typeof allowedFolderSchema>;

/** What the user has added for one folder. All but `runsExtensions` also holds for the folders inside it. */
const folderOptionsSchema = z.object({
  path: z.string(),
  /** More that its commands may read. */
  paths: z.array(z.string()),
  /** Variables that its commands get, though they hold credentials. */
  variables: z.array(z.string()),
  /** Its hooks and MCP servers run, unconfined. */
  runsExtensions: z.boolean(),
  /** The ids of the added agents that may work in it. */
  customAgents: z.array(z.string()),
});
export type FolderOptions = z.infer<typeof folderOptionsSchema>;

/** One set for every workspace, and changed on this computer only. */
export const computerSettingsSchema = z.object({
  name: z.string().trim().min(1).max(MAX_NAME_CHARACTERS),
  paused: z.boolean(),
  askFirst: z.boolean(),
  concurrency: z.int().min(1).max(MAX_CONCURRENCY),
  folders: z.array(allowedFolderSchema),
  /** Folders whose own code may run, where an agent cannot be kept from running it. */
  trusted: z.array(z.string()),
  folderOptions: z.array(folderOptionsSchema).default([]),
  customAgents: z.array(customAgentSchema).default([]),
});
export type ComputerSettings = z.infer<typeof computerSettingsSchema>;

/** What an errand was handed over from. */
const runOriginSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('atom'), atomId: z.string(), atomType: z.string() }),
  z.object({ kind: z.literal('irene'), agentId: z.string(), sessionId: z.string() }),
]);
export type RunOrigin = z.infer<typeof runOriginSchema>;

export const runSummarySchema = z.object({
  id: z.string(),
  workspaceId: z.string(),
  /** On one line: the name that it was given, or the start of the prompt. */
  title: z.string(),
  place: z.enum(['here', 'computer', 'cloud']),
  device: z.string().optional(),
  agent: z.string(),
  model: z.string().optional(),
  thinking: errandRequestSchema.shape.thinking,
  folder: z.string().optional(),
  /** What the agent was allowed. Only a run that got as far as its agent has it. */
  access: accessLevelSchema.optional(),
  /** It works in a worktree of its folder. Until it is admitted, this is only what the asker chose. */
  inWorktree: z.boolean().optional(),
  /** The conversation that it was asked in, or the id of the run that replies began with. */
  thread: z.string().optional(),
  origin: runOriginSchema.optional(),
  status: runStatusSchema,
  /** It was told to stop, and its agent is not gone yet. */
  isStopping: z.boolean().optional(),
  denialCount: z.int().optional(),
  /** It failed at the model provider's usage limit. */
  isUsageLimit: z.boolean().optional(),
  waitingFor: z.enum(['resume', 'approval', 'agents', 'turn', 'server']).optional(),
  /** When a wait for `resume` or `approval` runs out, in milliseconds since 1970. */
  expiresAt: z.number().optional(),
  startedAt: z.string(),
  endedAt: z.string().optional(),
  /** Whether the server has the ending of a run here. `undelivered` is final. */
  delivery: z.enum(['pending', 'delivered', 'undelivered']).optional(),
  /** How the server ended a run that this computer had not reported. */
  closedAs: runStatusSchema.optional(),
  /** The user has looked at it since it ended. */
  seen: z.boolean(),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

export const runSchema = runSummarySchema.extend({
  prompt: z.string(),
  attachments: z.array(attachmentSchema).optional(),
  /** It was asked to plan only, whatever its folder's level. */
  isReadOnly: z.boolean().optional(),
  /** Its worktree's. */
  branch: z.string().optional(),
  /** Whole for a run here; from elsewhere, the end that the server kept. */
  answer: z.string().optional(),
  /** The agent is stuck, and its answer asks something. */
  isQuestion: z.boolean().optional(),
  denials: z.array(denialSchema).optional(),
  /** What it changed in its folder, in a few lines for the asker. */
  changeList: z.string().optional(),
  /** `cost` is in US dollars. */
  usage: z
    .object({ input: z.number(), output: z.number(), cost: z.number(), durationMs: z.number() })
    .partial()
    .optional(),
  problem: z.object({ code: z.string(), error: z.string() }).optional(),
});
export type Run = z.infer<typeof runSchema>;

/** Replies belong to the conversation of the run that they began with. */
export function conversationOf({ id, thread }: Pick<RunSummary, 'id' | 'thread'>): string {
  return thread ?? id;
}

export interface RunEvents {
  events: ConversationEvent[];
  /** Ask for what comes after this, to get only what is new. */
  position: number;
}

/** Something that a running errand waits for the user to decide. */
export interface ErrandQuestion {
  workspaceId: string;
  runId: string;
  conversation: string;
  /** The run's. */
  title: string;
  card: EventOf<'approval'>;
  /** Of what was asked. An answer has to repeat it. */
  digest: string;
  expiresAt: number;
}

/** `id` is the card's. `remark` is the note, the reason or the answer. */
const questionAnswerSchema = z.object({
  id: z.string(),
  digest: z.string(),
  decision: decisionSchema,
  remark: z.string(),
});
export type QuestionAnswer = z.infer<typeof questionAnswerSchema>;

const attachedFilesSchema = z
  .array(
    z.object({
      name: z.string(),
      mimeType: z.string(),
      bytes: z.instanceof(Uint8Array).refine(({ length }) => length <= ATTACHMENT_LIMITS.bytes),
    }),
  )
  .max(ATTACHMENT_LIMITS.count)
  .optional();

const startSchema = z.object({
  workspaceId: z.string(),
  request: errandRequestSchema,
  origin: runOriginSchema.optional(),
  /** A run here whose agent session this one continues. */
  replyTo: z.string().optional(),
  /** In place of the start of the prompt. */
  title: z.string().optional(),
  /** These three are for this computer only: a server cannot carry them. */
  inWorktree: z.boolean().optional(),
  isReadOnly: z.boolean().optional(),
  files: attachedFilesSchema,
});
export type ErrandStart = z.infer<typeof startSchema>;

const runId = z.object({ id: z.string() });

export const errandsMethods = {
  'errands.start': method(startSchema).returns<Result<Run>>(),
  /** Newest first. */
  'errands.list': method(z.object({ workspaceId: z.string() })).returns<RunSummary[]>(),
  'errands.get': method(runId).returns<Run | undefined>(),
  /** The ids of all runs in this run's conversation, oldest first. */
  'errands.conversation': method(runId).returns<string[]>(),
  /** These two act on the run's whole conversation. */
  'errands.rename': method(runId.extend({ title: z.string() })).returns<Result>(),
  'errands.delete': method(runId).returns<Result>(),
  /** What the run did between its prompt and its ending, which are in the run itself. */
  'errands.events': method(runId.extend({ after: z.number().default(0) })).returns<RunEvents>(),
  'errands.stop': method(runId).returns<Result>(),
  /** False when the agent cannot take it now. Send it as a reply then, which waits for the turn to end. */
  'errands.steer': method(runId.extend({ text: z.string().min(1), files: attachedFilesSchema })).returns<
    Result<boolean>
  >(),
  'errands.attachment': method(runId.extend({ attachment: attachmentSchema })).returns<
    Uint8Array<ArrayBuffer> | undefined
  >(),
  'errands.answer': method(questionAnswerSchema).returns<Result>(),
  /** Names the conversation on screen, or none. Somebody who looks at one can be asked its questions. */
  'errands.watch': method(z.object({ conversation: z.string().optional() })).returns(),
  /** The skills and slash commands that an agent has in a folder here. It takes as long as the agent needs to start. */
  'errands.commands': method(z.object({ agent: z.string(), folder: z.string() })).returns<AgentCommand[]>(),
  /** The best matches among a folder's files, as paths from it with `/`. A folder's path ends in one. */
  'errands.findFiles': method(z.object({ folder: z.string(), query: z.string() })).returns<string[]>(),
  /** Under "ask before each run". */
  'errands.decide': method(runId.extend({ allow: z.boolean() })).returns(),
  'errands.markSeen': method(z.object({ ids: z.array(z.string()) })).returns(),
  'errands.trustFolderOf': method(runId).returns<Result>(),
  'errands.showFolderOf': method(runId).returns(),
  /** Makes the sample folder if it is not there, and gives its path unless the user has disallowed it. */
  'errands.sampleFolder': method(z.void()).returns<string | undefined>(),
  'computer.change': method(
    computerSettingsSchema.pick({ name: true, paused: true, askFirst: true, concurrency: true }).partial(),
  ).returns<Result>(),
  /** With no `access`, it leaves the list. One at a time, since a whole list could undo the change before it. */
  'computer.changeFolder': method(allowedFolderSchema.partial({ access: true })).returns<Result>(),
  'computer.distrustFolder': method(z.object({ path: z.string() })).returns<Result>(),
  /** With no path, the system's folder dialog asks for one. */
  'computer.allowFolder': method(z.object({ path: z.string().optional() })).returns<Result>(),
  /** The real path of a folder that is allowed, or lies in one. With no path, the system's folder dialog asks. */
  'computer.findFolder': method(z.object({ path: z.string().optional() })).returns<Result<string | undefined>>(),
  /** Changes only what is given. A folder with nothing added leaves the list. */
  'computer.changeFolderOptions': method(folderOptionsSchema.partial().required({ path: true })).returns<Result>(),
  'computer.listExtensions': method(z.object({ path: z.string() })).returns<
    Result<(Extension & { agent: string })[]>
  >(),
  'computer.addAgent': method(
    z.object({ label: z.string().max(MAX_NAME_CHARACTERS), command: z.string() }),
  ).returns<Result>(),
  'computer.removeAgent': method(z.object({ id: z.string() })).returns<Result>(),
  'computer.findAgents': method(z.void()).returns(),
};

export type ErrandsEvents = {
  /** These runs, or their events, are worth reading again. */
  'errands.changed': { runs: string[]; events: string[] };
};

export interface DeviceState {
  id: string;
  /** The last heartbeat was acknowledged, and the work stream is open. */
  live: boolean;
  problem?: string;
}

export type ErrandsStates = {
  errandQuestions: ErrandQuestion[];
  computer: {
    settings: ComputerSettings;
    home: string;
    discovery: AgentsState;
    /** By workspace id. */
    devices: Record<string, DeviceState>;
  };
};
