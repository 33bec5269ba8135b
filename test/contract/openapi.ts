import assert from 'node:assert';
import { existsSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import type { SeenRequest } from '../support/fault-proxy.ts';

const FILE = new URL('../../../shared/contracts/worklyn.openapi.json', import.meta.url);

/** The contract is kept beside the checkout. Where it is absent, the checks below are skipped and the tests' own still run. */
export const contract: any = existsSync(FILE) ? JSON.parse(readFileSync(FILE, 'utf8')) : undefined;

export const NO_CONTRACT = 'The Worklyn contract, worklyn.openapi.json, is not beside the checkout.';
if (!contract) console.warn(`Skipped: checking requests and answers against the contract. ${NO_CONTRACT}`);

const exact = addFormats(new Ajv({ strict: false, allErrors: true }));
const fromText = addFormats(new Ajv({ strict: false, coerceTypes: true }));
for (const ajv of contract ? [exact, fromText] : []) ajv.addSchema({ components: contract.components }, 'contract');
const validators = new Map<object, ReturnType<Ajv['compile']>>();

function assertFit(ajv: Ajv, schema: object, value: unknown, what: string): void {
  const validate =
    validators.get(schema) ?? ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"contract#/')));
  validators.set(schema, validate);
  assert(validate(value), `${what}: ${ajv.errorsText(validate.errors)}`);
}

function resolved(node: any): any {
  const path: string[] | undefined = node?.$ref?.split('/').slice(1);
  return path ? path.reduce((holder, key) => holder[key], contract) : node;
}

/** Such as `GET /atoms/{id}`. */
export function operationNames(): string[] {
  return Object.entries<object>(contract.paths).flatMap(([path, item]) =>
    Object.keys(item).flatMap((method) => (method === 'parameters' ? [] : `${method.toUpperCase()} ${path}`)),
  );
}

/** A literal segment outranks a parameter. */
function operationFor(method: string, path: string): string | undefined {
  const asked = `${method} ${path.split('?')[0]}`;
  const names = operationNames().filter((name) => new RegExp(`^${name.replace(/{\w+}/g, '[^/]+')}$`).test(asked));
  return names.find((name) => !name.includes('{')) ?? names[0];
}

function describeOperation(method: string, path: string): { name: string; item: any; operation: any } {
  const name = operationFor(method, path);
  if (!name) throw new Error(`${method} ${path} is not in the contract.`);
  const item = contract.paths[name.split(' ')[1] as string];
  return { name, item, operation: item[method.toLowerCase()] };
}

export function checkRequest(method: string, path: string, body: unknown): void {
  if (!contract) return;
  const { name, item, operation } = describeOperation(method, path);
  const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])].map(resolved);
  for (const [key, value] of new URL(path, 'http://server').searchParams) {
    const parameter = parameters.find((candidate) => candidate.in === 'query' && candidate.name === key);
    assert(parameter, `${name} takes no "${key}"`);
    assertFit(fromText, parameter.schema, value, `${name}: ${key}`);
  }
  if (!operation.requestBody) assert(!body, `${name} takes no body`);
  else assertFit(exact, operation.requestBody.content['application/json'].schema, JSON.parse(String(body)), name);
}

/** Leaves the response's body unread. */
export async function checkAnswer(method: string, path: string, response: Response): Promise<void> {
  if (!contract) return;
  const { name, operation } = describeOperation(method, path);
  const described = resolved(operation.responses[response.status]);
  assert(described, `${name} never answers ${response.status}`);
  if (!described.content) return;
  const type = response.headers.get('content-type')?.split(';')[0] ?? '';
  assert(type in described.content, `${name} never answers ${type}`);
  if (type === 'application/json')
    assertFit(exact, described.content[type].schema, await response.clone().json(), name);
}

/** Checks what the app sent through a fault proxy. Signed links and signing in are outside the contract. */
export function checkSeenRequests(requests: SeenRequest[]): void {
  for (const { method, path, query, headers, body } of requests) {
    if (/^\/(bucket\/|auth\/(link|exchange)$)/.test(path)) continue;
    checkRequest(method, `${path}?${query}`, body);
    assert(!headers.authorization || headers['x-app-id'], `${method} ${path} has a token but no X-App-Id`);
  }
}

export function checkSchema(name: string, value: unknown): void {
  if (contract) assertFit(exact, contract.components.schemas[name], value, name);
}
