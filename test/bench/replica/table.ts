import { median, percentile, report } from '../report.ts';

const FRAME_MS = 1000 / 60;
const p95 = (samples) => samples && percentile(samples, 0.95);
const seconds = (ms) => ms && ms / 1000;
const medians = (rounds) =>
  ['ours', 'peer', 'limit'].map((side) => rounds?.[0][side] && median(rounds.flatMap((each) => each[side] ?? [])));

function faster(measure, unit, ours, peer, times) {
  return { measure, unit, ours, peer, target: `${times}x`, met: peer ? peer / ours >= times : undefined };
}

function atMost(measure, unit, ours, limit) {
  return { measure, unit, ours, target: `${Number(limit.toPrecision(3))} ${unit}`, met: ours <= limit };
}

/** `tenth` is the result at a tenth of this size, if that was run. The targets are those set for 100,000 atoms. */
export function reportSize(size, result, tenth) {
  const { dexie, search, launches, edits, lists, changeCount } = result;
  const [browsableMs, dexieMs, limitMs] = medians(result.firstSyncs);
  const [catchUpMs, dexieCatchUpMs, catchUpLimitMs] = medians(result.catchUps);
  const withCompaction = catchUpMs && catchUpMs + result.compactionMs * changeCount;
  const empty = median(launches.empty);
  const launch = (measure, samples) => ({
    measure,
    unit: 'ms',
    ours: median(samples),
    peer: empty,
    target: 'within 1.6x',
    met: median(samples) <= 1.6 * empty,
  });
  const limit = 'Its limit: the same requests, answers thrown away';
  const rows = [
    faster('First sync until browsable, beside plain Dexie', 's', seconds(browsableMs), seconds(dexieMs), 5),
    { measure: limit, unit: 's', ours: seconds(limitMs), peer: seconds(dexieMs) },
    faster('The same with 50 ms a request', 's', seconds(result.slowBrowsableMs), seconds(result.slowDexieMs), 3),
    {
      measure: 'The same on loopback, beside RxDB',
      unit: 's',
      ours: result.rxDbMs && seconds(browsableMs),
      peer: seconds(result.rxDbMs),
    },
    faster(
      'Until searchable, beside Dexie and MiniSearch',
      's',
      seconds(result.searchableMs),
      dexie && seconds(dexieMs + dexie.miniSearchMs),
      2,
    ),
    { measure: 'Background crawl, from browsable to live', unit: 's', ours: seconds(result.crawlMs) },
    { measure: 'Requests of the crawl', ours: result.crawlRequests },
    faster(`Catch-up of ${changeCount} changes, beside plain Dexie`, 'ms', catchUpMs, dexieCatchUpMs, 5),
    { measure: limit, unit: 'ms', ours: catchUpLimitMs, peer: dexieCatchUpMs },
    faster('The same with its share of a compaction', 'ms', withCompaction, dexieCatchUpMs, 2),
    launch('Offline launch until the list takes input, beside an empty window', launches.afterQuit),
    launch('The same after a crash', launches.afterCrash),
    { measure: 'Launch until the replica answers', unit: 'ms', ours: median(launches.answered) },
    faster('Search p95, beside MiniSearch', 'ms', p95(search.samples), p95(dexie?.search.samples), 2),
    { measure: 'Search median', unit: 'ms', ours: median(search.samples), peer: dexie && median(dexie.search.samples) },
    faster('Index reload', 'ms', search.reloadMs, dexie?.search.reloadMs, 2),
    faster('Index memory', 'MB', search.megabytes, dexie?.search.megabytes, 2),
    atMost('Change written to painted, p95', 'ms', p95(result.changes), 50),
    atMost('List opened to painted, p95', 'ms', p95([...lists.first, ...lists.later]), 50),
    { measure: 'The slowest first opening, straight after launch', unit: 'ms', ours: Math.max(...lists.first) },
    atMost('The longest that a list is held up', 'ms', result.heldUpMs, 100),
    atMost('UI tasks over 50 ms in the first sync', 'tasks', result.longTasks.length, 0),
    atMost('Edit under pending ones: work until painted, p95', 'ms', p95(edits.map(({ work }) => work)), FRAME_MS),
    { measure: 'The same with the wait for the display', unit: 'ms', ours: p95(edits.map(({ painted }) => painted)) },
    { measure: 'Disk, store and search index', unit: 'MB', ours: result.megabytes },
    ...(tenth
      ? [
          atMost(
            'Time until browsable, against a tenth of the atoms',
            'x',
            browsableMs / medians(tenth.firstSyncs)[0],
            12,
          ),
          atMost('Time until searchable, likewise', 'x', result.searchableMs / tenth.searchableMs, 12),
          atMost('Disk, likewise', 'x', result.megabytes / tenth.megabytes, 12),
        ]
      : []),
  ];
  report(
    `Replica of ${size.toLocaleString('en')} atoms`,
    rows.filter(({ ours }) => ours !== undefined),
  );
}
