import type { ConversationEvent } from '#shared/conversation/events.ts';
import type { LiveTurn } from './live-turn.ts';

const MAX_RESULT_CHARACTERS = 64 * 2 ** 10;
const MAX_TURN_CHARACTERS = 16 * 2 ** 20;

function shortened(output: string): string {
  const excess = output.length - MAX_RESULT_CHARACTERS;
  return excess > 0 ? `${output.slice(0, MAX_RESULT_CHARACTERS)}\n… and ${excess} more characters` : output;
}

/** Turns an agent's events into Irene's. Past the limit it throws, which fails the agent's turn. */
export function relayEvents(live: LiveTurn): (event: ConversationEvent) => void {
  const toolNames = new Map<string, string>();
  let characters = 0;

  const emit: LiveTurn['emit'] = (type, data) => {
    characters += JSON.stringify(data).length;
    if (characters > MAX_TURN_CHARACTERS) {
      throw new Error(`The turn was ended after ${MAX_TURN_CHARACTERS / 2 ** 20} MB of output.`);
    }
    live.emit(type, data);
  };

  return (event) => {
    switch (event.type) {
      case 'notice':
        return emit('partial_error', { message: event.text });
      case 'text':
        return emit('content', { text: event.text, member: '' });
      case 'reasoning':
        return emit('reasoning', { text: event.text, member: '' });
      case 'toolCall':
        toolNames.set(event.id, event.name);
        return emit('tool_call_started', { tool_call_id: event.id, name: event.name, args: event.input });
      case 'toolResult': {
        const output = shortened(String(event.output));
        const result = event.failed ? { ok: false, error: output } : output;
        return emit('tool_call_completed', { tool_call_id: event.id, name: toolNames.get(event.id), result });
      }
    }
  };
}
