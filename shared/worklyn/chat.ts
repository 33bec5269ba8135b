import { z } from 'zod';
import type { CallResult } from '../http/call.ts';
import { readEventStream } from '../http/event-stream.ts';
import type { Transport } from '../http/transport.ts';
import { parseJson } from '../parse-json.ts';
import { type Failure, failure } from '../result.ts';

const CHAT_IDLE_MS = 120_000;

export const chatRequestSchema = z.object({
  provider: z.enum(['token-factory', 'openrouter', 'sail', 'groq', 'opencode']),
  model: z.string().optional(),
  system: z.string().optional(),
  messages: z.array(z.object({ role: z.enum(['user', 'assistant']), content: z.string() })),
  tools: z.array(z.object({ name: z.string(), description: z.string(), schema: z.looseObject({}) })).optional(),
  stream: z.boolean().optional(),
});
export type ChatRequest = z.infer<typeof chatRequestSchema>;

const chunkSchema = z.object({
  choices: z.array(z.object({ delta: z.object({ content: z.string().nullish() }).optional() })).optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** Streams a reply piece by piece. An account that is not on the pro plan fails with `status` 402. */
export async function streamChat(
  transport: Transport,
  request: ChatRequest,
  { signal, onText }: { signal?: AbortSignal; onText(piece: string): void },
): Promise<CallResult<void>> {
  let isComplete = false;
  let upstreamFault: Failure | undefined;
  const result = await readEventStream(transport, '/chat', {
    method: 'POST',
    json: { ...request, stream: true },
    idleMs: CHAT_IDLE_MS,
    signal,
    onEvent({ data }) {
      isComplete ||= data === '[DONE]';
      const chunk = parseJson(data, chunkSchema);
      if (chunk?.error) upstreamFault = failure('refused', chunk.error.message);
      const piece = chunk?.choices?.[0]?.delta?.content;
      if (piece) onText(piece);
    },
  });
  if (upstreamFault) return upstreamFault;
  if (result.ok && !isComplete && !signal?.aborted) return failure('offline', 'The reply was cut off before its end.');
  return result;
}
