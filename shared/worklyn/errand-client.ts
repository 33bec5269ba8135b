import { z } from 'zod';
import { type CallResult, callJson } from '../http/call.ts';
import { route, type Transport } from '../http/transport.ts';
import { fittingEntries } from '../parse-json.ts';
import {
  type Directory,
  type DirectoryListing,
  directoryListingSchema,
  directorySchema,
  type ErrandAgent,
  type ErrandDevice,
  type ErrandRequest,
  type ErrandRun,
  errandAgentSchema,
  errandDeviceSchema,
  errandRunSchema,
} from './errand.ts';

const agentsSchema = z
  .object({ agents: fittingEntries(errandAgentSchema).default([]) })
  .transform(({ agents }) => agents);
const devicesSchema = z
  .object({ devices: fittingEntries(errandDeviceSchema).default([]) })
  .transform(({ devices }) => devices);

/** It has no idempotency key: after an `offline` failure the run may exist, so never retry it unasked. */
export function startErrand(transport: Transport, request: ErrandRequest): Promise<CallResult<ErrandRun>> {
  return callJson(transport, '/errand', errandRunSchema, { method: 'POST', json: request });
}

/** The answer may still say `running`, until the computer has stopped it. */
export function stopErrand(transport: Transport, id: string): Promise<CallResult<ErrandRun>> {
  return callJson(transport, route`/errand/${id}`, errandRunSchema, { method: 'DELETE' });
}

export function listCloudAgents(transport: Transport, signal?: AbortSignal): Promise<CallResult<ErrandAgent[]>> {
  return callJson(transport, '/errand/agents', agentsSchema, { signal });
}

export function listDevices(transport: Transport, signal?: AbortSignal): Promise<CallResult<ErrandDevice[]>> {
  return callJson(transport, '/errand/devices', devicesSchema, { signal });
}

/** With no `path`, the computer's home folder. */
export function browseDirectories(
  transport: Transport,
  device: string,
  path?: string,
  signal?: AbortSignal,
): Promise<CallResult<DirectoryListing>> {
  return callJson(transport, route`/errand/directories/${device}`, directoryListingSchema, { query: { path }, signal });
}

export function makeDirectory(
  transport: Transport,
  device: string,
  folder: { parent: string; name: string },
): Promise<CallResult<Directory>> {
  return callJson(transport, route`/errand/directories/${device}`, directorySchema, { method: 'POST', json: folder });
}
