import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { expect, projectRoot, test } from '../support/app.ts';

test('with no display, `npm start` prints a curl command that runs an errand to its answer', async ({ machine }) => {
  const { DISPLAY: _display, XAUTHORITY: _authority, ...env } = machine.env;
  const { scripts } = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
  const [node, ...script] = scripts.start.split(' ');
  const start = spawn(which.sync(node), [...script, '--profile', machine.profile], {
    cwd: projectRoot,
    env: { ...env, ELECTRON_OVERRIDE_DIST_PATH: dirname(process.env.COMPANION_ELECTRON) },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(start, 'exit');
  let printed = '';
  start.stdout.setEncoding('utf8').on('data', (text) => {
    printed += text;
  });

  try {
    await expect.poll(() => printed, { timeout: 90_000 }).toMatch(/curl[\s\S]*fi\n$/);
    const { stdout } = await promisify(execFile)('/bin/sh', ['-c', printed], { env });
    expect(stdout).toMatch(/event: reply[\s\S]*plan\.md[\s\S]*"status":"done"/);
  } finally {
    start.kill('SIGINT');
    expect(await exited).toEqual([0, null]);
  }
});
