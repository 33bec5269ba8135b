import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { expect } from '../support/app.ts';
import { addHistory, test } from '../support/irene-app.ts';
import { median, report } from './report.ts';

const REPLY_BYTES = 100_000;
const CHUNKS_PER_SECOND = 200;
const DURATION_MS = 10_000;
const LAST_WORD = 'finis';

function reply(opening, piece) {
  let text = opening;
  for (let index = 0; text.length < REPLY_BYTES; index++) text += piece(index);
  return `${text}\n${LAST_WORD}`;
}

const sentence = (index) =>
  `Step ${index} reads the **ledger**, checks \`total_${index}\` and links [the source](https://example.test/${index}). `;
const REPLIES = {
  'mixed Markdown': reply('', (index) =>
    [
      `## Part ${index}\n\n${sentence(index).repeat(3)}\n\n`,
      `- ${sentence(index)}\n- ${sentence(index + 1)}\n\n`,
      `\`\`\`ts\n${`const total${index} = rows.map((row) => row.amount * 2); // net\n`.repeat(8)}\`\`\`\n\n`,
      `| Name | Total |\n|---|--:|\n${`| Row ${index} | ${index * 7} |\n`.repeat(4)}\n`,
    ].at(index % 4),
  ),
  '3,000 lines of code': reply('```js\n', (index) => `const v${index} = add(${index % 100}, "text");\n`.padStart(33)),
  'one list': reply('', (index) => `- ${sentence(index)}\n`),
  'one table': reply('| Row | What |\n|---|---|\n', (index) => `| ${index} | ${sentence(index)} |\n`),
};

async function stream(session, text) {
  const count = (DURATION_MS / 1000) * CHUNKS_PER_SECOND;
  const size = Math.ceil(text.length / count);
  const start = performance.now();
  for (let index = 0; index * size < text.length; index++) {
    const early = start + (index * 1000) / CHUNKS_PER_SECOND - performance.now();
    if (early > 0) await sleep(early);
    if (session.running) session.emit('content', { text: text.slice(index * size, (index + 1) * size) });
  }
}

/** The UI thread's processor time during `work`, and its tasks of over 50 ms. */
async function measure(page, work) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busyMs = async () =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
  const tasks = await page.evaluateHandle(() => {
    const durations = [];
    new PerformanceObserver((list) => durations.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: 'longtask',
    });
    return durations;
  });
  const before = await busyMs();
  await work();
  const busy = (await busyMs()) - before;
  await devtools.detach();
  return { busy, longTasks: await tasks.jsonValue() };
}

async function bundlePeer() {
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'silent',
    define: { 'process.env.NODE_ENV': '"production"' },
    build: {
      write: false,
      lib: {
        entry: fileURLToPath(new URL('peers/react-markdown.ts', import.meta.url)),
        name: 'peer',
        formats: ['iife'],
      },
    },
  });
  return output[0].code;
}

/** 250 questions and 250 replies, with a tool call between each pair. */
async function startTurn(irene, app) {
  const session = irene.addSession();
  addHistory(session, 250);
  await app.open(session);
  await expect(app.log).toContainText('Answer 249.');
  await app.send('Go on');
  return session;
}

test('a 100 KB reply streams into a 500-message session', async ({ irene, start }) => {
  const peerCode = await bundlePeer();
  const app = await start();
  const { page } = app;
  const rows = [];
  for (const [shape, text] of Object.entries(REPLIES)) {
    const session = await startTurn(irene, app);
    const ours = await measure(page, async () => {
      await stream(session, text);
      session.emit('done');
      await sleep(500);
    });
    await expect(app.log).toContainText(LAST_WORD);
    await expect(app.button('Stop')).toBeHidden();

    await app.open();
    await page.evaluate(peerCode);
    const peer = await measure(page, () =>
      page.evaluate((input) => globalThis.streamWithReactMarkdown(...input), [text, DURATION_MS]),
    );
    await expect(page.locator('body')).toContainText(LAST_WORD);
    await page.reload();
    rows.push(
      {
        measure: `UI thread, ${shape}`,
        unit: 'ms',
        ours: ours.busy,
        peer: peer.busy,
        target: '2x',
        met: ours.busy * 2 <= peer.busy,
      },
      {
        measure: `Tasks over 50 ms, ${shape}`,
        ours: ours.longTasks.length ? `${ours.longTasks.length}, up to ${Math.max(...ours.longTasks)} ms` : 0,
        peer: String(peer.longTasks.length),
        target: 0,
        met: ours.longTasks.length === 0,
      },
    );
  }
  report('Irene: a streamed reply, beside react-markdown', rows);
});

test('typing and Stop answer while 3,000 lines of code stream', async ({ irene, start }) => {
  const app = await start();
  const session = await startTurn(irene, app);
  const delays = await app.page.evaluateHandle(() => {
    const seen = { keydown: [], click: [] };
    for (const type of Object.keys(seen)) {
      addEventListener(type, ({ timeStamp }) =>
        requestAnimationFrame(() => setTimeout(() => seen[type].push(performance.now() - timeStamp))),
      );
    }
    return seen;
  });
  const box = await app.button('Stop').boundingBox();
  const streaming = stream(session, REPLIES['3,000 lines of code']);
  const typed = 'x'.repeat(30);
  await sleep(DURATION_MS / 2);
  await app.page.keyboard.type(typed, { delay: 100 });
  const clicked = performance.now();
  await app.page.mouse.click(box.x + 5, box.y + 5);
  while (session.running) await sleep(1);
  const stopMs = performance.now() - clicked;
  await streaming;
  await expect(app.field).toHaveValue(typed);
  const { keydown, click } = await delays.jsonValue();
  const row = (measure, ours) => ({ measure, unit: 'ms', ours, target: '100 ms', met: ours <= 100 });
  report('Irene: input during a stream', [
    row('Key to painted, worst of 30', Math.max(...keydown)),
    row('Stop to painted', click[0]),
    row('Stop to the server', stopMs),
  ]);
});

test('/resume and /stop answer with eight conversations live', async ({ irene, start }) => {
  const sessions = Array.from({ length: 8 }, () => irene.addSession());
  const app = await start();
  for (const { id } of sessions) await app.call('irene.send', { agentId: app.agentId, sessionId: id, text: 'Go' });
  const chatter = setInterval(() => {
    for (const session of sessions) if (session.running) session.emit('content', { text: 'More. ' });
  }, 20);

  /** From the click until the page shows what the server made of it. */
  const timeClick = (name, outcome) =>
    app.button(name).evaluate(async (button, text) => {
      const begun = performance.now();
      button.click();
      while (!document.querySelector('[role=log]').textContent.includes(text)) await new Promise(requestAnimationFrame);
      return performance.now() - begun;
    }, outcome);

  const samples = { '/resume': [], '/stop': [] };
  try {
    for (const session of sessions) {
      await app.open(session);
      session.emit('paused', { tool_call_id: 'call', name: 'write_file', args: { path: session.id } });
      await expect(app.log).toContainText(session.id);
      await expect.poll(() => sessions.map(({ readers }) => readers.size)).toEqual(Array(8).fill(1));
      samples['/resume'].push(await timeClick('Allow', 'Allowed'));
      samples['/stop'].push(await timeClick('Stop', 'Stopped'));
      await expect(app.button('Stop')).toBeHidden();
      await app.send('Go on');
    }
  } finally {
    clearInterval(chatter);
  }
  report(
    'Irene: eight live conversations over HTTP/1.1',
    Object.entries(samples).map(([path, times]) => {
      const ours = Math.max(...times);
      return {
        measure: `${path}, click to shown, worst of 8`,
        unit: 'ms',
        ours,
        target: '1,000 ms',
        met: ours <= 1000,
      };
    }),
  );
});

test('a cached session opens', async ({ irene, start }) => {
  const sizes = [50, 5000, 50_000];
  const sessions = sizes.map((records) => {
    const session = irene.addSession(`${records} records`);
    addHistory(session, records / 5);
    return session;
  });
  const caching = await start();
  const cachedCount = () =>
    caching.page.evaluate(async () => {
      const done = (request) =>
        new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
      const database = await done(indexedDB.open('irene'));
      return done(database.transaction('transcripts').objectStore('transcripts').count()).finally(() =>
        database.close(),
      );
    });
  await expect(caching.page.getByRole('link', { name: '50 records' })).toBeVisible();
  await expect.poll(cachedCount, { timeout: 60_000 }).toBe(sizes.length);
  await caching.quit();
  irene.goOffline();

  const app = await start();
  async function timeOpening(index) {
    await app.open();
    await expect(app.page.getByRole('link', { name: '50 records' })).toBeVisible();
    await sleep(500);
    return app.page.evaluate(
      async ([hash, last]) => {
        const begun = performance.now();
        location.hash = hash;
        while (!document.querySelector('[role=log]')?.textContent.includes(last))
          await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve));
        return performance.now() - begun;
      },
      [`/irene/${app.agentId}/${sessions[index].id}`, `Answer ${sizes[index] / 5 - 1}.`],
    );
  }
  await sleep(3000);
  const first = await timeOpening(1);
  const rows = [
    { measure: '5,000 records, first after launch', unit: 'ms', ours: first, target: '100 ms', met: first <= 100 },
  ];
  for (const [index, records] of sizes.entries()) {
    const samples = [];
    for (let run = 0; run < 5; run++) samples.push(await timeOpening(index));
    const ours = median(samples);
    rows.push({
      measure: `${records.toLocaleString('en')} records, median of 5`,
      unit: 'ms',
      ours,
      ...(records === 5000 && { target: '100 ms', met: ours <= 100 }),
    });
  }
  report('Irene: a cached session, opened offline until painted', rows);
});
