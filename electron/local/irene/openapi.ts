import { mapValues } from 'es-toolkit';
import { z } from 'zod';
import { KEY_HEADER } from '#shared/irene/wire.ts';
import { BODIES } from './requests.ts';

interface Operation {
  summary: string;
  json?: z.ZodType;
  form?: z.ZodType;
  query?: string[];
  gives?: string;
  isPublic?: boolean;
}

const EVENTS = 'text/event-stream';
const OPTIONAL_QUERIES = ['status', 'tool'];

const OPERATIONS: Record<string, Record<string, Operation>> = {
  '/health': { get: { summary: "The agent's name and auth mode", isPublic: true } },
  '/openapi.json': { get: { summary: 'This document', isPublic: true } },
  '/run': { post: { summary: 'Send a message and wait for the reply', json: BODIES.turn } },
  '/stream': { post: { summary: 'Send a message and follow the turn', json: BODIES.turn, gives: EVENTS } },
  '/attach': { post: { summary: 'Follow a running turn from now on', json: BODIES.session, gives: EVENTS } },
  '/stop': { post: { summary: 'Stop the running turn', json: BODIES.session } },
  '/resume': { post: { summary: 'Decide about a paused tool call', json: BODIES.resume } },
  '/nudge': { post: { summary: 'Add a message to the running turn', json: BODIES.nudge } },
  '/tools': { get: { summary: 'The tools, and which of them pause' } },
  '/allowances': {
    get: { summary: 'The tools that are allowed for a session or everywhere (owner only)' },
    delete: { summary: 'Make one tool, or all, pause again (owner only)', query: ['tool'] },
  },
  '/approvals': { get: { summary: 'Approvals that /run has parked (owner only)', query: ['status'] } },
  '/sessions': { get: { summary: "The caller's sessions, latest first" } },
  '/sessions/new': { post: { summary: 'Make an empty session' } },
  '/sessions/{sid}': { delete: { summary: 'Delete a session and its files' } },
  '/sessions/{sid}/messages': { get: { summary: 'The transcript, and the pause that waits' } },
  '/sessions/{sid}/compact': { post: { summary: "Replace the agent's memory with a summary" } },
  '/sessions/{sid}/context': { get: { summary: 'An estimate of the tokens in use' } },
  '/files': {
    get: { summary: "The files in a session's workspace", query: ['session_id'] },
    post: { summary: 'Upload a file', query: ['session_id'], form: z.object({ file: z.file() }) },
  },
  '/files/raw': { get: { summary: 'Download a file', query: ['session_id', 'path'], gives: '*/*' } },
};

function describe(path: string, operation: Operation): object {
  const { summary, json, form, query = [], gives = 'application/json', isPublic } = operation;
  const body = json ?? form;
  const parameters = [
    ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true })),
    ...query.map((name) => ({ name, in: 'query', required: !OPTIONAL_QUERIES.includes(name) })),
  ];
  return {
    summary,
    security: isPublic ? [] : [{ key: [] }],
    parameters: parameters.map((parameter) => ({ ...parameter, schema: { type: 'string' } })),
    requestBody: body && {
      required: true,
      content: {
        [json ? 'application/json' : 'multipart/form-data']: { schema: z.toJSONSchema(body, { io: 'input' }) },
      },
    },
    responses: {
      200: { description: 'Done.', content: { [gives]: {} } },
      default: { description: 'Refused: `detail` says why.', content: { 'application/json': {} } },
    },
  };
}

export function openApiDocument(title: string): object {
  return {
    openapi: '3.1.0',
    info: { title, version: '1' },
    components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: KEY_HEADER } } },
    paths: mapValues(OPERATIONS, (methods, path) => mapValues(methods, (operation) => describe(path, operation))),
  };
}
