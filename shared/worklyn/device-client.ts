import { z } from 'zod';
import { type CallOptions, type CallResult, callJson } from '../http/call.ts';
import { route, type Transport } from '../http/transport.ts';
import {
  type DeviceReport,
  type DirectoryListing,
  type DirectoryMade,
  type ErrandDevice,
  type ErrandRun,
  errandDeviceSchema,
  errandRunSchema,
  type RunEnd,
} from './errand.ts';

type Patience = Pick<CallOptions, 'signal' | 'timeoutMs'>;

/** The heartbeat. `notFound` means that another account holds the id. */
export function reportDevice(
  transport: Transport,
  device: string,
  report: DeviceReport,
  patience?: Patience,
): Promise<CallResult<ErrandDevice>> {
  const options = { ...patience, method: 'PUT', json: report };
  return callJson(transport, route`/errand/devices/${device}`, errandDeviceSchema, options);
}

export function removeDevice(transport: Transport, device: string, patience?: Patience): Promise<CallResult<unknown>> {
  return callJson(transport, route`/errand/devices/${device}`, z.unknown(), { ...patience, method: 'DELETE' });
}

/** It succeeds once: a repeat is `notFound`. */
export function takeRun(
  transport: Transport,
  id: string,
  device: string,
  patience?: Patience,
): Promise<CallResult<ErrandRun>> {
  const options = { ...patience, method: 'POST', json: { device } };
  return callJson(transport, route`/errand/start/${id}`, errandRunSchema, options);
}

/** Safe to repeat: a run that is already over is answered as it is. */
export function endRun(
  transport: Transport,
  id: string,
  end: RunEnd,
  patience?: Patience,
): Promise<CallResult<ErrandRun>> {
  return callJson(transport, route`/errand/end/${id}`, errandRunSchema, { ...patience, method: 'POST', json: end });
}

/** Answers a `browse` or a `make`. */
export function answerDirectories(
  transport: Transport,
  device: string,
  answer: DirectoryListing | DirectoryMade,
  patience?: Patience,
): Promise<CallResult<unknown>> {
  const options = { ...patience, method: 'PUT', json: answer };
  return callJson(transport, route`/errand/directories/${device}`, z.unknown(), options);
}
