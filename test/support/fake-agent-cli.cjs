// Stands in for Claude Code: see fake-agent.ts. Plain CommonJS, which starts fastest.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const args = process.argv.slice(2);
const beside = (name) => path.join(path.dirname(process.argv[1]), name);
const record = (name, value) => fs.appendFileSync(beside(name), `${JSON.stringify(value)}\n`);
const print = (event) => process.stdout.write(`${JSON.stringify(event)}\n`);
const stay = () => sleep(600_000);
const sessionId = args.includes('--resume') ? args[args.indexOf('--resume') + 1] : `fake-${process.pid}-${Date.now()}`;
const input =
  args.includes('--input-format') &&
  require('node:readline').createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const readMessage = async () => JSON.parse((await input.next()).value ?? process.exit(0));
const denials = [];
let answer = 'Done.';
let calls = 0;

function useTool(name, toolInput) {
  const id = `tool-${process.pid}-${++calls}`;
  print({ type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input: toolInput }] } });
  return (content, isDenied = false) => {
    if (isDenied) denials.push({ tool_name: name, tool_use_id: id, tool_input: toolInput });
    print({
      type: 'user',
      message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error: isDenied }] },
    });
  };
}

async function ask(name, toolInput) {
  if (!JSON.parse(args[args.indexOf('--settings') + 1]).permissions.ask.includes('Write')) return { behavior: 'allow' };
  const request = {
    subtype: 'can_use_tool',
    tool_name: name,
    input: toolInput,
    tool_use_id: `tool-${process.pid}-${calls}`,
  };
  print({ type: 'control_request', request_id: `request-${calls}`, request });
  for (;;) {
    const next = await readMessage();
    if (next.type !== 'user') return next.response.response;
    steps.say(next.message.content);
  }
}

const finish = (result, isError) =>
  print({
    type: 'result',
    subtype: 'success',
    is_error: isError,
    result,
    session_id: sessionId,
    permission_denials: denials,
    usage: { input_tokens: 10, output_tokens: 5 },
  });

const steps = {
  say(text) {
    answer = text;
    print({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
  },
  long: (characters) => steps.say('x'.repeat(Number(characters))),
  async write(file) {
    const toolInput = { file_path: path.resolve(file), content: 'hello\n' };
    const end = useTool('Write', toolInput);
    const { behavior, message } = await ask('Write', toolInput);
    if (behavior !== 'allow') return end(message, true);
    fs.writeFileSync(file, toolInput.content);
    end(`Wrote ${file}`);
  },
  async question(question) {
    const toolInput = { questions: [{ question }] };
    const end = useTool('AskUserQuestion', toolInput);
    end(JSON.stringify((await ask('AskUserQuestion', toolInput)).updatedInput?.answers ?? {}));
  },
  deny: (command) => useTool('Bash', { command })('Permission denied.', true),
  sleep: (ms) => sleep(Number(ms)),
  async wait(file) {
    while (!fs.existsSync(file)) await sleep(20);
  },
  hang: stay,
  stubborn: () => process.on('SIGTERM', () => {}),
  async daemon() {
    // The shell in between exits, which leaves the grandchild with no parent, session or variable of ours.
    const shell = spawn('/bin/sh', ['-c', 'trap "" TERM; /bin/sleep 600 >/dev/null & echo $!'], {
      detached: true,
      env: {},
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    record('daemons.jsonl', Number(await once(shell.stdout, 'data')));
  },
  async flood(megabytes) {
    const event = { type: 'assistant', message: { content: [{ type: 'text', text: 'x'.repeat(1000) }] } };
    const megabyte = `${JSON.stringify(event)}\n`.repeat(1000);
    for (let sent = 0; sent < Number(megabytes); sent++) {
      if (!process.stdout.write(megabyte)) await once(process.stdout, 'drain');
    }
  },
  print: (line) => process.stdout.write(`${line}\n`),
  error(message) {
    finish(message, true);
    process.exit(0);
  },
  crash(message) {
    fs.writeSync(2, `${message}\n`);
    process.exit(3);
  },
  linger() {
    finish(answer, false);
    return stay();
  },
};

async function main() {
  const signedIn = !fs.existsSync(beside('signed-out'));
  if (args[0] === '--version') return console.log('9.9.9 (Claude Code)');
  if (args[0] === 'auth') return print({ loggedIn: signedIn });
  const startedAt = performance.timeOrigin;
  const prompt = input ? (await readMessage()).message.content : fs.readFileSync(0, 'utf8');
  if (!prompt) return;
  record('runs.jsonl', { pid: process.pid, startedAt, args, cwd: process.cwd(), env: process.env, prompt, sessionId });
  print({ type: 'system', subtype: 'init', session_id: sessionId });
  if (!signedIn) steps.error('Not logged in · Please run /login');
  for (const [, step, argument] of prompt.matchAll(/^do:(\w+) ?(.*)$/gm)) await steps[step](argument);
  finish(answer, false);
}

main();
