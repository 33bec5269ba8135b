import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { noop } from 'es-toolkit';
import { z } from 'zod';
import { trustGivenHooks } from './extensions.ts';
import { copySubagents, findSkillRoots, projectFolders, readInstructions } from './project.ts';
import type { Rpc } from './rpc.ts';
import {
  approvalPolicy,
  type CodexRequest,
  environmentPolicy,
  inForceSchema,
  isAsAsked,
  permissionProfile,
} from './sandbox.ts';
import { userConfigSchema } from './user-config.ts';

const NOT_CONFINED =
  "It did not accept the app's sandbox, so nothing was run. Update it with `npm install -g @openai/codex`. If your organisation manages its settings, they must allow permission profiles.";
/** Each repeats what other notifications say, and can be large. */
const UNWANTED = ['turn/diff/updated', 'item/commandExecution/outputDelta', 'item/fileChange/outputDelta'];

const openedSchema = inForceSchema.extend({ thread: z.object({ id: z.string(), path: z.string().nullish() }) });

type Thread = z.infer<typeof openedSchema>['thread'];

export interface CodexThread {
  threadId: string;
  provider: string;
}

async function shakeHands(rpc: Rpc, apiKey: string | undefined): Promise<void> {
  const clientInfo = { name: 'worklyn_companion', title: 'Worklyn Companion', version: '1' };
  // Without `experimentalApi`, an approval would grant permissions that its question leaves out.
  const capabilities = { experimentalApi: true, optOutNotificationMethods: UNWANTED };
  await rpc.call('initialize', { clientInfo, capabilities }, z.unknown());
  rpc.notify('initialized');
  if (apiKey) await rpc.call('account/login/start', { type: 'apiKey', apiKey }, z.unknown());
}

/** A resumed thread keeps the instructions that it began with, so changed ones are added to its history. */
async function renewInstructions(rpc: Rpc, { id, path }: Thread, text: string): Promise<void> {
  const history = path ? await readFile(path).catch(noop) : undefined;
  const asStored = (each: string): string => JSON.stringify(each).slice(1, -1);
  const latest = history?.lastIndexOf(asStored(text.slice(0, text.indexOf('\n')))) ?? -1;
  if (latest >= 0 && history?.includes(asStored(text), latest)) return;
  const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text }] }];
  await rpc.call('thread/inject_items', { threadId: id, items }, z.unknown());
}

/** Opens or resumes the thread, and rejects unless the confinement is in force in it. */
export async function openSession(rpc: Rpc, request: CodexRequest): Promise<CodexThread> {
  const { folder, installation, resume, runsExtensions } = request;
  await shakeHands(rpc, installation.env.CODEX_API_KEY);
  const { config } = await rpc.call('config/read', {}, z.object({ config: userConfigSchema }));

  const folders = projectFolders(folder, config.project_root_markers ?? undefined);
  const instructions = await readInstructions(folder, folders, config);
  // Left to itself, Codex looks for these through its sandbox, which it starts dozens of times for each skill.
  await rpc.call('skills/extraRoots/set', { extraRoots: await findSkillRoots(folders) }, z.unknown()).catch(noop);
  // Codex would merge it with a profile of the user's that had the same name.
  const profile = `companion-${randomUUID().slice(0, 8)}`;
  const params = {
    cwd: folder,
    model: request.model,
    permissions: profile,
    approvalPolicy: approvalPolicy(request),
    approvalsReviewer: 'user',
    developerInstructions: [config.developer_instructions, instructions].filter(Boolean).join('\n\n') || undefined,
    config: {
      default_permissions: profile,
      project_root_markers: [],
      permissions: { [profile]: permissionProfile(request) },
      shell_environment_policy: environmentPolicy(request, config),
      agents: await copySubagents(
        request,
        folders.filter((path) => path !== installation.home),
        instructions,
      ),
      ...(runsExtensions && { 'hooks.state': await trustGivenHooks(rpc, folder) }),
    },
  };
  const opened = resume
    ? await rpc.call('thread/resume', { ...params, threadId: resume, excludeTurns: true }, openedSchema)
    : await rpc.call('thread/start', params, openedSchema);
  if (!isAsAsked(opened, profile, request)) throw new Error(NOT_CONFINED);
  if (resume && instructions) await renewInstructions(rpc, opened.thread, instructions);
  return { threadId: opened.thread.id, provider: config.model_provider ?? 'openai' };
}
