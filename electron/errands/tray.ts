import { basename } from 'node:path';
import { truncate } from 'es-toolkit/compat';
import { type DeviceState, type Run, runRoute } from '#shared/ipc/errands.ts';
import type { TrayItem, TraySection } from '../services.ts';

const MAX_LISTED_RUNS = 8;

interface TrayFacts {
  /** The runs here that wait or run. */
  runs: Run[];
  /** The ids of those whose agent waits for an answer. */
  asking: string[];
  devices: DeviceState[];
  paused: boolean;
}

interface TrayActions {
  show(route: string, workspaceId?: string): void;
  setPaused(paused: boolean): void;
  stopAll(): void;
}

function headline({ runs, asking, devices, paused }: TrayFacts): Pick<TraySection, 'mood'> & { label: string } {
  const running = runs.filter(({ status }) => status === 'running').length;
  const counts = [running && `${running} running`, runs.length - running && `${runs.length - running} waiting`];
  const labelled = (state: string): string => [state, ...counts].filter(Boolean).join(', ');
  if (asking.length > 0 || runs.some(({ waitingFor }) => waitingFor === 'approval')) {
    return { mood: 'attention', label: labelled('An errand needs your approval') };
  }
  if (paused) return { mood: 'paused', label: labelled('Paused') };
  if (devices.length === 0) return { mood: 'offline', label: 'No workspace yet' };
  if (devices.some(({ problem }) => problem)) return { mood: 'offline', label: labelled('Reconnecting') };
  return runs.length > 0 ? { mood: 'busy', label: labelled('Working') } : { label: 'Ready for errands' };
}

export function traySection(facts: TrayFacts, { show, setPaused, stopAll }: TrayActions): TraySection {
  const { mood, label } = headline(facts);
  const listed = facts.runs.filter(({ status, waitingFor }) => status === 'running' || waitingFor === 'approval');
  const items: TrayItem[] = [
    { label },
    ...listed.slice(0, MAX_LISTED_RUNS).map(({ id, workspaceId, title, folder = '' }) => ({
      label: `${facts.asking.includes(id) ? 'Needs you: ' : ''}${truncate(title, { length: 40, omission: '…' })} (${basename(folder)})`,
      action: () => show(runRoute(id), workspaceId),
    })),
    { label: 'New errand…', action: () => show('/errands/new') },
    { label: 'Pause errands', checked: facts.paused, action: () => setPaused(!facts.paused) },
  ];
  if (facts.runs.length > 0) items.push({ label: 'Stop all errands', action: stopAll });
  return { mood, items };
}
