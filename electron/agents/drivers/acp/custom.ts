import type { CustomAgent } from '#shared/agents/agent.ts';
import type { ToolCall } from '#shared/conversation/events.ts';
import type { Driver } from '../driver.ts';
import { connectAcp } from './connection.ts';
import { type Action, permit } from './level.ts';
import { type FollowedCall, pathsOf } from './tool-calls.ts';

function actionOf({ kind, input }: ToolCall, facts: FollowedCall): Action {
  const paths = pathsOf(facts);
  if (kind === 'execute') return { kind: 'command' };
  if (kind === 'fetch') return { kind: 'web', urls: typeof input.url === 'string' ? [input.url] : [] };
  if (paths.length === 0) return { kind: 'unknown' };
  if (kind === 'read' || kind === 'search') return { kind: 'read', paths };
  return kind === 'edit' || kind === 'delete' ? { kind: 'write', paths } : { kind: 'unknown' };
}

/** Any agent that speaks ACP. The level decides what it asks about, but nothing makes it ask. */
export function customDriver({ id, label, command, args }: CustomAgent): Driver {
  return {
    id,
    label,
    command,
    install: command,
    signIn: command,
    isSignedIn: async () => undefined,
    shortcomings: async () => [
      'It runs unconfined, with all your variables. The folder’s level applies only to what it chooses to ask about.',
      'It may run the folder’s own hooks and MCP servers.',
      'It cannot be steered, so a message waits for the end of the turn.',
    ],
    launch: async (request) => ({
      args,
      connect(link) {
        const scope = { ...request, confinesCommands: false };
        return connectAcp(link, request, {
          allows: async (call, facts) => (await permit(link, scope, call, actionOf(call, facts))).allow,
        });
      },
    }),
  };
}
