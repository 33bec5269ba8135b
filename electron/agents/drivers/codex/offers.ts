import { uniqBy } from 'es-toolkit';
import { z } from 'zod';
import type { AgentCommand, AgentModel } from '#shared/agents/agent.ts';
import { realPathOf } from '../../../storage/paths.ts';
import { canRead } from '../../confinement/reach.ts';
import type { AgentMessage } from '../../turn.ts';
import type { LaunchRequest } from '../driver.ts';
import type { Rpc } from './rpc.ts';

const skillSchema = z.object({
  name: z.string(),
  description: z.string(),
  path: z.string(),
  scope: z.string(),
  enabled: z.boolean(),
});
const skillListSchema = z.object({ data: z.array(z.object({ skills: z.array(skillSchema) })) });
const modelListSchema = z.object({ data: z.array(z.object({ model: z.string(), displayName: z.string() })) });

async function listSkills(rpc: Rpc, { folder, confinement }: LaunchRequest): Promise<z.infer<typeof skillSchema>[]> {
  const { data } = await rpc.call('skills/list', { cwds: [folder] }, skillListSchema);
  const skills = data.flatMap((entry) => entry.skills);
  // The list follows a project's links anywhere, though a session does not.
  const real = await Promise.all(skills.map(({ path }) => realPathOf(path)));
  const usable = skills.filter(
    ({ enabled, scope }, index) => enabled && (scope !== 'repo' || canRead(real[index] ?? '', confinement)),
  );
  return uniqBy(usable, ({ name }) => name);
}

export async function listCommands(rpc: Rpc, request: LaunchRequest): Promise<AgentCommand[]> {
  return (await listSkills(rpc, request)).map(({ name, description }) => ({ name, description }));
}

export async function listModels(rpc: Rpc, provider: string): Promise<AgentModel[]> {
  const { data } = await rpc.call('model/list', {}, modelListSchema);
  return data.map(({ model, displayName }) => ({ id: model, label: displayName, provider }));
}

/** A message as Codex takes it. Codex calls a skill `$name`, where the app has `/name` for every agent. */
export async function inputOf(
  rpc: Rpc,
  request: LaunchRequest,
  { text, images = [] }: AgentMessage,
): Promise<object[]> {
  const name = /^\s*\/(\S+)/.exec(text)?.[1];
  const skill = name && (await listSkills(rpc, request)).find((each) => each.name === name);
  return [
    { type: 'text', text: skill ? text.replace('/', () => '$') : text },
    ...(skill ? [{ type: 'skill', name, path: skill.path }] : []),
    ...images.map(({ mimeType, data }) => ({ type: 'image', url: `data:${mimeType};base64,${data}` })),
  ];
}
