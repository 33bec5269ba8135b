import type { ClientContext } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { describeError, isAboutSignIn } from './endings.ts';

const PROTOCOL_VERSION = 1;

const choiceSchema = z.object({ value: z.string(), name: z.string() });
const modelOptionSchema = z.object({
  id: z.string(),
  category: z.literal('model'),
  options: z.array(z.union([choiceSchema, z.object({ options: z.array(choiceSchema) })])),
});
/** Models are a session's option in the protocol, and a list of their own in agents that predate that. */
const offerSchema = z
  .object({
    configOptions: z.array(modelOptionSchema.optional().catch(undefined)).catch([]),
    models: z
      .object({ availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })) })
      .catch({ availableModels: [] }),
  })
  .catch({ configOptions: [], models: { availableModels: [] } });

export interface OpenSession {
  id: string;
  models: { id: string; label: string }[];
  takesImages: boolean;
}

function rethrow(thrown: unknown): never {
  throw new Error(describeError(thrown));
}

/** Shakes hands, opens the session `id` or a new one, and chooses its model. `explain` knows the errors by their words. */
export async function openSession(
  agent: ClientContext,
  { cwd, id, model }: { cwd: string; id?: string; model?: string },
): Promise<OpenSession> {
  const { agentCapabilities: can, protocolVersion } = await agent
    .request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} })
    .catch(rethrow);
  if (protocolVersion !== PROTOCOL_VERSION) throw new Error(`It speaks version ${protocolVersion} of ACP, not 1.`);

  async function reopen(sessionId: string): Promise<{ sessionId: string }> {
    // Resuming spares the replay of the history.
    const method = can?.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
    const response = await agent.request(method, { sessionId, cwd, mcpServers: [] }).catch((thrown) => {
      throw isAboutSignIn(thrown) ? thrown : new Error(`Error resuming session: ${describeError(thrown)}`);
    });
    return { ...response, sessionId };
  }

  const opened = await (id ? reopen(id) : agent.request('session/new', { cwd, mcpServers: [] })).catch(rethrow);
  const { sessionId } = opened;
  const { configOptions, models } = offerSchema.parse(opened);
  const option = configOptions.find((candidate) => candidate !== undefined);
  if (model) {
    await (option
      ? agent.request('session/set_config_option', { sessionId, configId: option.id, value: model })
      : agent.request('session/set_model', { sessionId, modelId: model })
    ).catch(rethrow);
  }
  const choices = option?.options.flatMap((entry) => ('options' in entry ? entry.options : [entry]));
  return {
    id: sessionId,
    models:
      choices?.map(({ value, name }) => ({ id: value, label: name })) ??
      models.availableModels.map(({ modelId, name }) => ({ id: modelId, label: name })),
    takesImages: can?.promptCapabilities?.image === true,
  };
}
