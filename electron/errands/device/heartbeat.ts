import { createStore, type StoreApi } from 'zustand/vanilla';
import type { Transport } from '#shared/http/transport.ts';
import { messageOf } from '#shared/result.ts';
import { reportDevice } from '#shared/worklyn/device-client.ts';
import type { DeviceReport } from '#shared/worklyn/errand.ts';
import { keepTrying, type Link, until, within } from '../../waiting.ts';
import type { Identity } from './identity.ts';
import type { Timings } from './timings.ts';

interface Pulse {
  /** Beats are numbered from 1, in the order in which they leave. */
  wanted: number;
  acknowledged: number;
  /** Why the last beat failed. */
  problem?: string;
}

export interface Heartbeat extends Pick<StoreApi<Pulse>, 'getState' | 'subscribe'> {
  /** Asks for a beat now. Resolves when one that left after this call is acknowledged, or when `signal` aborts. */
  beat(signal?: AbortSignal): Promise<void>;
  /** Sends no more beats, and resolves once none is under way. */
  halt(): Promise<void>;
}

interface HeartbeatOptions {
  transport: Transport;
  identity: Identity;
  link: Link & { timings: Timings };
  signal: AbortSignal;
  report(): DeviceReport;
  /** The server went unanswered for so long that it may have closed runs. */
  onGap(): void;
}

/** Beats go one at a time: an older beat that overtook a newer one would unname a run, and so end it. */
export function startHeartbeat({ transport, identity, link, signal, report, onGap }: HeartbeatOptions): Heartbeat {
  const { beatMs, requestMs } = link.timings;
  const pulse = createStore<Pulse>(() => ({ wanted: 1, acknowledged: 0 }));
  let sent = 0;
  let sentAt = 0;
  let heardAt = Date.now();
  let isHalted = false;
  let underWay: Promise<true | undefined> = Promise.resolve(undefined);

  async function send(attempt: AbortSignal): Promise<true | undefined> {
    const number = ++sent;
    sentAt = performance.now();
    const answer = await reportDevice(transport, identity.id(), report(), { signal: attempt, timeoutMs: requestMs });
    if (!answer.ok) {
      pulse.setState({ problem: answer.error });
      if (answer.code === 'notFound') renewIdentity();
      return undefined;
    }
    // The wall clock, because the other one stands still while the computer sleeps.
    const silentMs = Date.now() - heardAt;
    heardAt += silentMs;
    if (silentMs > 2 * beatMs) onGap();
    pulse.setState({ acknowledged: number, problem: undefined });
    return true;
  }

  function renewIdentity(): void {
    try {
      identity.renew();
    } catch (thrown) {
      pulse.setState({ problem: `This computer needs a new id, which cannot be saved (${messageOf(thrown)}).` });
    }
  }

  async function loop(): Promise<void> {
    const isWanted = (): boolean => pulse.getState().wanted > sent;
    const sendUnlessHalted = (attempt: AbortSignal): typeof underWay => {
      if (!isHalted) underWay = send(attempt);
      return underWay;
    };
    while (!isHalted && (await keepTrying(link, signal, sendUnlessHalted))) {
      await within(sentAt + beatMs - performance.now(), signal, (due) => until(isWanted, [pulse], due));
    }
  }

  async function beat(patience?: AbortSignal): Promise<void> {
    const wanted = sent + 1;
    pulse.setState({ wanted });
    if (patience) await until(() => pulse.getState().acknowledged >= wanted, [pulse], patience);
  }

  async function halt(): Promise<void> {
    isHalted = true;
    await underWay;
  }

  void loop().finally(link.onReconnect(() => void beat()));
  return { getState: pulse.getState, subscribe: pulse.subscribe, beat, halt };
}
