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
const isSignedIn = () => !fs.existsSync(beside('signed-out'));
const stay = () => sleep(600_000);
const sessionId = args.includes('--resume') ? args[args.indexOf('--resume') + 1] : `fake-${process.pid}-${Date.now()}`;
const messages = [];
const responses = new Map();
let wake = () => {};
let denials = [];
let answer = 'Done.';
let failure;
let calls = 0;
let totalCost = 0;
let stepsLeft = [];

async function until(isReady) {
  while (!isReady()) await new Promise((resolve) => (wake = resolve));
}

function answerControl({ request_id, request }) {
  const offered = {
    sandbox_enabled: true,
    commands: [{ name: 'project:review', description: 'Review the changes' }],
    models: [
      { value: 'small', displayName: 'Small' },
      { value: 'large', displayName: 'Large' },
    ],
  };
  const response = request.subtype === 'initialize' ? offered : { text: 'Estimated cost: $0' };
  print({ type: 'control_response', response: { subtype: 'success', request_id, response } });
  if (request.subtype !== 'interrupt') return;
  stepsLeft = [];
  finish('', true, { terminal_reason: 'aborted_tools' });
}

function listen() {
  const lines = require('node:readline').createInterface({ input: process.stdin });
  lines.on('line', (text) => {
    const line = JSON.parse(text);
    if (line.type === 'control_request') answerControl(line);
    if (line.type === 'control_response') responses.set(line.response.request_id, line.response.response);
    if (line.type === 'user') messages.push(line);
    wake();
  });
}

/** With nothing else to wait for, the process exits when its input is closed. */
async function takeMessage() {
  await until(() => messages.length > 0);
  const { uuid, message } = messages.shift();
  print({ type: 'command_lifecycle', command_uuid: uuid, state: 'started' });
  const blocks = typeof message.content === 'string' ? [{ text: message.content }] : message.content;
  const text = blocks.flatMap((block) => block.text ?? []).join('\n');
  return { text, images: blocks.flatMap((block) => block.source?.media_type ?? []) };
}

const did = (action, target) => record('acts.jsonl', { pid: process.pid, sessionId, action, target });
const stepsIn = (text) => [...text.matchAll(/^do:(\w+) ?(.*)$/gm)];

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
  const request_id = `request-${calls}`;
  const tool_use_id = `tool-${process.pid}-${calls}`;
  const request = { subtype: 'can_use_tool', tool_name: name, input: toolInput, tool_use_id };
  print({ type: 'control_request', request_id, request });
  await until(() => responses.has(request_id));
  return responses.get(request_id);
}

const finish = (result, isError, more) =>
  print({
    type: 'result',
    subtype: 'success',
    is_error: isError,
    result,
    session_id: sessionId,
    permission_denials: denials,
    usage: { input_tokens: 10, output_tokens: 5 },
    total_cost_usd: totalCost,
    ...more,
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
    did('write', toolInput.file_path);
    end(`Wrote ${file}`);
  },
  async reach(host) {
    const end = useTool('Bash', { command: `curl https://${host}` });
    const { behavior, message } = await ask('SandboxNetworkAccess', { host });
    if (behavior !== 'allow') return end(message);
    did('reach', host);
    end(`Reached ${host}`);
  },
  async hear() {
    const { text } = await takeMessage();
    did('hear', text);
    steps.say(text);
    stepsLeft.unshift(...stepsIn(text));
  },
  limit(resetsAt) {
    const seconds = Math.round((Number(resetsAt) || Date.now() + 3_600_000) / 1000);
    print({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: seconds } });
    stepsLeft = [];
    failure = ["You've hit your limit", true, { api_error_status: 429 }];
  },
  cost(dollars) {
    totalCost += Number(dollars);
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

async function takeTurn() {
  const { text: prompt, images } = await takeMessage();
  const { pid, env } = process;
  const startedAt = performance.timeOrigin;
  record('runs.jsonl', { pid, startedAt, args, cwd: process.cwd(), env, prompt, images, sessionId });
  print({ type: 'system', subtype: 'init', session_id: sessionId });
  if (!isSignedIn()) steps.error('Not logged in · Please run /login');
  [denials, answer, failure, stepsLeft] = [[], 'Done.', undefined, stepsIn(prompt)];
  while (stepsLeft.length > 0 || (messages.length > 0 && !failure)) {
    const [, step, argument] = stepsLeft.shift() ?? ['', 'hear'];
    await steps[step](argument);
  }
  finish(...(failure ?? [answer, false]));
}

async function main() {
  if (args[0] === '--version') return console.log('9.9.9 (Claude Code)');
  if (args[0] === 'auth') return print({ loggedIn: isSignedIn() });
  // The benchmarks start it bare, with a prompt as its whole input.
  if (!args.includes('--input-format')) {
    messages.push({ message: { content: fs.readFileSync(0, 'utf8') } });
    return takeTurn();
  }
  listen();
  for (;;) await takeTurn();
}

main();
