import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';

/** Runs as a program of its own, so it uses nothing from outside itself. */
function actAsAgent(load: NodeJS.Require): void {
  const send = (message: object) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
  const update = (change: object) => send({ method: 'session/update', params: { sessionId: 'one', update: change } });
  const say = (text: string) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  const answers = new Map();

  async function prompt(text: string): Promise<object> {
    for (const [, step, rest = ''] of text.matchAll(/^do:(\w+) ?(.*)$/gm)) {
      if (step === 'say') say(rest);
      if (step === 'print') console.log(rest);
      if (step === 'update') update(JSON.parse(rest));
      if (step === 'end') return JSON.parse(rest);
      if (step !== 'ask') continue;
      const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
        kind,
        optionId: kind,
        name: kind,
      }));
      const toolCall = { toolCallId: `call-${answers.size}`, ...JSON.parse(rest) };
      send({
        id: toolCall.toolCallId,
        method: 'session/request_permission',
        params: { sessionId: 'one', toolCall, options },
      });
      say(await new Promise((resolve) => answers.set(toolCall.toolCallId, resolve)));
    }
    if (!text.includes('do:')) say('Done.');
    return { result: { stopReason: 'end_turn' } };
  }

  if (process.argv[2] !== 'acp') {
    console.log('provider/model');
    return;
  }
  if (!process.env.FAKE_WITHOUT_PLUGIN) send({ method: '_companion/ready', params: {} });
  load('node:readline')
    .createInterface({ input: process.stdin })
    .on('line', async (line: string) => {
      const { id, method, params, result } = JSON.parse(line);
      if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
      if (method === 'session/new') send({ id, result: { sessionId: 'one' } });
      if (method === 'session/prompt') send({ id, ...(await prompt(params.prompt[0].text)) });
      if (method === 'session/load') {
        say('Said in an earlier turn.');
        send(
          params.sessionId === 'one' ? { id, result: {} } : { id, error: { code: -32603, message: 'Internal error' } },
        );
      }
      if (!method) answers.get(id)?.(result.outcome.optionId);
    });
}

/**
 * Puts a stand-in for OpenCode in `folder`. Its prompt is its script, one step a line; with no step it says "Done.".
 *
 * | Step | What it does |
 * |---|---|
 * | `do:say TEXT`, `do:print LINE` | Says the text, or prints one raw line |
 * | `do:update JSON` | Sends that session update |
 * | `do:ask JSON` | Asks permission for that tool call, and says the kind of option that was chosen |
 * | `do:end JSON` | Answers the prompt with that `result` or `error` |
 */
export function installFakeAcpAgent(folder: string): string {
  const path = join(folder, 'opencode');
  writeFileSync(path, `#!${which.sync('node')}\n(${actAsAgent})(require);\n`, { mode: 0o755 });
  return path;
}
