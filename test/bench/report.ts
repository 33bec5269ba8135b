/** The value below which `fraction` of the samples lie. */
export function percentile(samples, fraction) {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(fraction * samples.length))];
}

export const median = (samples) => percentile(samples, 0.5);

const show = (value) => (typeof value === 'number' ? Number(value.toPrecision(3)).toLocaleString('en') : (value ?? ''));

/**
 * Prints a Markdown table. Each row is `{ measure, unit, ours, peer?, target?, met? }`.
 * A missed target is reported, never failed: a benchmark is not a timed test.
 */
export function report(title, rows) {
  const lines = rows.map(({ measure, unit = '', ours, peer, target, met }) => {
    const amount = (value) => (value === undefined ? '' : `${show(value)} ${unit}`);
    const ratio = typeof peer === 'number' ? `${show(peer / ours)}x` : '';
    const verdict = met === undefined ? '' : met ? 'met' : 'MISSED';
    return `| ${[measure, amount(ours), amount(peer), ratio, show(target), verdict].join(' | ')} |`;
  });
  console.log(
    [
      `\n### ${title}`,
      '| Measure | Ours | Peer | Peer / ours | Target | |',
      '|---|---|---|---|---|---|',
      ...lines,
    ].join('\n'),
  );
}
