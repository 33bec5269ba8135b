import { Ban, Check, CircleX, Wrench } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { Muted } from '#renderer/ui/layout.tsx';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { Loading } from '#renderer/ui/states.tsx';
import type { Run, Step } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import styles from './run-steps.module.css';
import { useSteps } from './use-runs.ts';

function ToolStep({ kind, tool, text, result }: Step): ReactNode {
  const ended = result?.isError ? <CircleX aria-label="Failed" /> : <Check />;
  return (
    <details className={styles.tool} data-failed={kind === 'denial' || result?.isError}>
      <summary>
        {kind === 'denial' ? <Ban aria-label="Denied" /> : result ? ended : <Wrench />}
        <strong>{tool}</strong> <code>{text}</code>
      </summary>
      <pre>{kind === 'denial' ? 'This was not allowed.' : result?.output || 'No output.'}</pre>
    </details>
  );
}

const StepView = memo(
  function StepView(step: Step): ReactNode {
    if (step.kind === 'text') return <Markdown text={step.text} />;
    if (step.kind === 'output') return <pre>{step.text}</pre>;
    if (step.kind !== 'reasoning') return <ToolStep {...step} />;
    return (
      <details className={styles.tool}>
        <summary>Reasoning</summary>
        <pre>{step.text}</pre>
      </details>
    );
  },
  (before, after) => before.text === after.text && Boolean(before.result) === Boolean(after.result),
);

/** What the agent said and did on the way. It is open while the run lasts, and folded once there is an answer. */
export function RunSteps({ run }: { run: Run }): ReactNode {
  const all = useSteps(run.id) ?? [];
  const last = all.at(-1);
  const endsWithAnswer = last?.kind === 'text' && last.text.trim() === run.answer?.trim();
  const steps = endsWithAnswer ? all.slice(0, -1) : all;
  if (steps.length === 0) return run.status === 'running' && <Loading>The agent is starting…</Loading>;
  return (
    <details className={styles.activity} open={!isOver(run.status) || !run.answer}>
      <summary>Activity</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className={styles.scroller} aria-label="Activity" tabIndex={0}>
        <div className={styles.steps}>
          {steps[0]?.number !== 0 && <Muted>Earlier activity was not kept.</Muted>}
          {steps.map((step) => (
            <StepView key={step.number} {...step} />
          ))}
        </div>
      </section>
    </details>
  );
}
