import { throttle } from 'es-toolkit';
import { type AgentEvent, detailOf } from '#shared/agents/events.ts';
import type { Activity, Step } from '#shared/ipc/errands.ts';
import type { Journal } from './journal.ts';

export const ACTIVITY_LIMITS = { steps: 300, characters: 200_000, stepCharacters: 20_000, resultCharacters: 2000 };
const NAME_CHARACTERS = 200;
const SAVE_MS = 2000;

/** Takes down what one run does. Only the latest steps are kept, in memory and on disk. */
export interface Recorder {
  activity: Activity;
  addEvent(event: AgentEvent): void;
  /** A line that was heard before is ignored. */
  addLine(line: number, text: string): void;
  close(): void;
}

export interface Recorders {
  open(id: string): Recorder;
  stepsOf(id: string): Step[];
  closeAll(): void;
}

/** A copy, because a slice would keep all of a huge string in memory. */
function tail(text: string, characters: number): string {
  return text.length > characters ? structuredClone(`…${text.slice(-characters)}`) : text;
}

function sizeOf(step: Step): number {
  return step.text.length + (step.result?.output.length ?? 0);
}

function createRecorder(activity: Activity, onChange: () => void): Omit<Recorder, 'close'> {
  const { steps } = activity;
  let size = steps.reduce((sum, step) => sum + sizeOf(step), 0);

  function grew(characters: number): void {
    size += characters;
    while (steps.length > ACTIVITY_LIMITS.steps || size > ACTIVITY_LIMITS.characters)
      size -= sizeOf(steps.shift() as Step);
    onChange();
  }

  function push(step: Omit<Step, 'number'>): void {
    steps.push({ ...step, number: (steps.at(-1)?.number ?? -1) + 1 });
    grew(step.text.length);
  }

  function append(kind: Step['kind'], piece: string): void {
    const text = tail(piece, ACTIVITY_LIMITS.stepCharacters);
    const last = steps.at(-1);
    if (last?.kind === kind && last.text.length + text.length <= ACTIVITY_LIMITS.stepCharacters) {
      last.text += text;
      grew(text.length);
    } else push({ kind, text });
  }

  function addResult(callId: string, output: string, isError: boolean): void {
    const call = steps.findLast((step) => step.callId === callId && !step.result);
    if (!call) return;
    call.result = { output: tail(output, ACTIVITY_LIMITS.resultCharacters), isError };
    grew(call.result.output.length);
  }

  return {
    activity,
    addEvent(event) {
      const short = (name: string): string => tail(name, NAME_CHARACTERS);
      if (event.type === 'text' || event.type === 'reasoning') append(event.type, event.text);
      else if (event.type === 'toolResult') addResult(short(event.id), event.output, event.isError);
      else if (event.type === 'denial') push({ kind: 'denial', tool: short(event.tool), text: event.detail });
      else if (event.type === 'toolCall') {
        push({ kind: 'tool', tool: short(event.name), callId: short(event.id), text: detailOf(event.input) });
      }
    },
    addLine(line, text) {
      if (line < activity.nextLine) return;
      activity.nextLine = line + 1;
      append('output', text.endsWith('\n') ? text : `${text}\n`);
    },
  };
}

export function createRecorders(journal: Journal, onChange: (id: string) => void): Recorders {
  const recording = new Map<string, Recorder>();
  return {
    stepsOf: (id) => (recording.get(id)?.activity ?? journal.activityOf(id)).steps,
    open(id) {
      const activity = journal.activityOf(id);
      const save = throttle(() => journal.saveActivity(id, activity), SAVE_MS, { edges: ['trailing'] });
      const recorder = {
        ...createRecorder(activity, () => {
          save();
          onChange(id);
        }),
        close() {
          save.flush();
          save.cancel();
          recording.delete(id);
        },
      };
      recording.set(id, recorder);
      return recorder;
    },
    closeAll() {
      for (const recorder of recording.values()) recorder.close();
    },
  };
}
