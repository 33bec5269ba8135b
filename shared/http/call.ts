import { z } from 'zod';
import { checkJson } from '../parse-json.ts';
import { type Failure, failure, messageOf, type Result, success } from '../result.ts';
import { DEFAULT_TIMEOUT_MS, MAX_RESPONSE_BYTES } from './limits.ts';
import { type Query, type Transport, withQuery } from './transport.ts';

/**
 * `code` is the server's own refusal code, or one of:
 * - `offline`: the server itself did not answer, so the request may or may not have been carried out;
 * - `malformed`: it answered, but not as its contract says;
 * - `oversized`: the answer is past our limit;
 * - `refused`: a refusal with no code.
 */
export type CallFailure = Failure & { status?: number };
export type CallResult<Value> = Result<Value, CallFailure>;

export interface CallOptions {
  method?: string;
  query?: Query;
  /** Sent as JSON. */
  json?: unknown;
  body?: RequestInit['body'];
  headers?: Record<string, string>;
  signal?: AbortSignal;
  timeoutMs?: number;
}

const refusalSchema = z.looseObject({
  code: z.string().optional().catch(undefined),
  error: z.string().optional().catch(undefined),
  detail: z.string().optional().catch(undefined),
});

export function requestInit({ method, json, body, headers, signal }: CallOptions): RequestInit {
  if (json === undefined) return { method, body, headers, signal };
  return { method, signal, body: JSON.stringify(json), headers: { ...headers, 'content-type': 'application/json' } };
}

export function offline(thrown: unknown): CallFailure {
  return failure('offline', `The server cannot be reached (${messageOf(thrown)}).`);
}

/** Whether the same request could succeed later, with nothing changed but the network or the sign-in. */
export function isTemporary({ code, status = 0 }: CallFailure): boolean {
  return code === 'offline' || code === 'malformed' || status >= 500 || [401, 408, 429].includes(status);
}

async function readJson(response: Response): Promise<CallResult<unknown>> {
  let received = 0;
  const limited = response.body?.pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        received += chunk.length;
        if (received > MAX_RESPONSE_BYTES) controller.error(new RangeError());
        else controller.enqueue(chunk);
      },
    }),
  );
  try {
    return success(await new Response(limited).json());
  } catch (thrown) {
    if (received > MAX_RESPONSE_BYTES) {
      return failure('oversized', `The server's answer is over the limit of ${MAX_RESPONSE_BYTES / 2 ** 20} MB.`);
    }
    // A proxy's or a captive portal's page says nothing about the account, whatever its status.
    return offline(thrown instanceof SyntaxError ? `something else answered, with status ${response.status}` : thrown);
  }
}

/** Reads why a response is not the one that was hoped for. */
export async function readFailure(response: Response): Promise<CallFailure> {
  const movedTo = URL.parse(response.headers.get('location') ?? '')?.origin;
  if (movedTo) return offline(`it redirects to ${movedTo}, where your credentials are not sent`);
  const body = await readJson(response);
  if (!body.ok) return body;
  if (response.ok) return failure('malformed', 'The server answered in a form that its contract does not have.');
  const { status } = response;
  const { code = 'refused', error, detail } = refusalSchema.safeParse(body.value).data ?? {};
  return { ...failure(code, error ?? detail ?? `The server refused with status ${status}.`), status };
}

/** Makes one request, never retried, and checks its JSON answer against `schema`. */
export async function callJson<Value>(
  transport: Transport,
  path: string,
  schema: z.ZodType<Value>,
  options: CallOptions = {},
): Promise<CallResult<Value>> {
  const timeout = AbortSignal.timeout(options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const signal = options.signal ? AbortSignal.any([options.signal, timeout]) : timeout;
  let response: Response;
  try {
    response = await transport(withQuery(path, options.query), requestInit({ ...options, signal }));
  } catch (thrown) {
    return offline(thrown);
  }
  if (!response.ok) return readFailure(response);
  const body = await readJson(response);
  if (!body.ok) return body;
  const parsed = checkJson(body.value, schema);
  if (parsed.success) return success(parsed.data);
  return failure('malformed', `The server's answer does not fit its contract: ${z.prettifyError(parsed.error)}`);
}
