import { z } from 'zod';

export const MAX_PROMPT_CHARACTERS = 20_000;
/** The server keeps only the end of a longer answer. */
export const MAX_REPLY_CHARACTERS = 8_000;

const named = z.looseObject({ id: z.string().optional(), label: z.string().optional() });

export const errandAgentSchema = z.looseObject({
  id: z.string(),
  label: z.string(),
  /** `local` or `cloud`. */
  where: z.array(z.string()),
  installed: z.boolean().optional(),
  /** The command that installs it. */
  install: z.string().optional(),
  providers: z.array(named.extend({ models: z.array(named).optional() })).optional(),
});
export type ErrandAgent = z.infer<typeof errandAgentSchema>;

export const errandRequestSchema = z.strictObject({
  prompt: z.string().min(1).max(MAX_PROMPT_CHARACTERS),
  where: z.enum(['local', 'cloud']),
  agent: z.string().optional(),
  model: z.string().optional(),
  thinking: z.enum(['low', 'medium', 'high']).optional(),
  folder: z.string().optional(),
  device: z.string().optional(),
});
export type ErrandRequest = z.infer<typeof errandRequestSchema>;

export const runStatusSchema = z.enum(['waiting', 'running', 'done', 'failed', 'stopped', 'interrupted']);
export type RunStatus = z.infer<typeof runStatusSchema>;

export function isOver(status: RunStatus): boolean {
  return status !== 'waiting' && status !== 'running';
}

export const errandRunSchema = z.looseObject({
  id: z.string(),
  account: z.string(),
  where: z.enum(['local', 'cloud']),
  agent: z.string(),
  model: z.string().optional(),
  prompt: z.string(),
  folder: z.string().optional(),
  device: z.string().optional(),
  thread: z.string().optional(),
  status: runStatusSchema,
  startedAt: z.string(),
  endedAt: z.string().optional(),
  reply: z.looseObject({ kind: z.string().optional(), text: z.string().optional() }).optional(),
  message: z.string().optional(),
});
export type ErrandRun = z.infer<typeof errandRunSchema>;

export const runEndSchema = z.strictObject({ status: z.enum(['done', 'failed', 'stopped']), text: z.string() });
export type RunEnd = z.infer<typeof runEndSchema>;

export const runEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('output'), line: z.int(), text: z.string() }),
  /** `kind` is `statement` or `question`. */
  z.object({ type: z.literal('reply'), kind: z.string().default('statement'), text: z.string() }),
  z.object({ type: z.literal('done'), status: runStatusSchema }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;

export const deviceReportSchema = z.strictObject({
  name: z.string(),
  home: z.string(),
  agents: z.array(errandAgentSchema),
  running: z.array(z.string()),
});
export type DeviceReport = z.infer<typeof deviceReportSchema>;

export const errandDeviceSchema = z.looseObject({
  id: z.string(),
  name: z.string(),
  home: z.string(),
  agents: z.array(errandAgentSchema),
  live: z.boolean(),
  seenAt: z.string(),
});
export type ErrandDevice = z.infer<typeof errandDeviceSchema>;

export const workEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run'), run: errandRunSchema }),
  z.object({ type: z.literal('stop'), id: z.string() }),
  z.object({ type: z.literal('browse'), path: z.string() }),
  z.object({ type: z.literal('make'), id: z.string(), parent: z.string(), name: z.string() }),
]);
export type WorkEvent = z.infer<typeof workEventSchema>;

export const directorySchema = z.object({ name: z.string(), path: z.string() });
export type Directory = z.infer<typeof directorySchema>;

export const directoryListingSchema = z.object({
  path: z.string(),
  /** Absent at the top. */
  parent: z.string().optional(),
  directories: z.array(directorySchema),
});
export type DirectoryListing = z.infer<typeof directoryListingSchema>;

/** The answer to a `make`: `path`, or `code` and `error`. */
export const directoryMadeSchema = z.strictObject({
  make: z.string(),
  path: z.string().optional(),
  code: z.enum(['invalid', 'forbidden', 'folderMissing', 'nameTaken']).optional(),
  error: z.string().optional(),
});
export type DirectoryMade = z.infer<typeof directoryMadeSchema>;
