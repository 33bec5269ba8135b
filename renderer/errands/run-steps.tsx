import { Ban, Check, CircleX, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { Loading } from '#renderer/ui/states.tsx';
import { detailOf } from '#shared/conversation/events.ts';
import type { Row } from '#shared/conversation/reducer.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import styles from './run-steps.module.css';
import { useSteps } from './use-runs.ts';

function StepView({ step }: { step: Row }): ReactNode {
  if (step.type === 'text') return <Markdown text={step.text} />;
  if (step.type !== 'toolCall') return 'text' in step && <pre>{step.text}</pre>;
  const ended = step.result?.failed ? <CircleX aria-label="Failed" /> : <Check />;
  return (
    <details className={styles.tool} data-failed={step.denied || step.result?.failed}>
      <summary>
        {step.denied ? <Ban aria-label="Denied" /> : step.result ? ended : <Wrench />}
        <strong>{step.name}</strong> <code>{step.title ?? detailOf(step.input)}</code>
      </summary>
      <pre>{String(step.result?.output || 'No output.')}</pre>
    </details>
  );
}

/** What the agent said and did on the way. It is open while the run lasts, and folded once there is an answer. */
export function RunSteps({ run }: { run: Run }): ReactNode {
  const all = useSteps(run.id) ?? [];
  const last = all.at(-1);
  const endsWithAnswer = last?.type === 'text' && last.text.trim() === run.answer?.trim();
  const steps = endsWithAnswer ? all.slice(0, -1) : all;
  if (steps.length === 0) return run.status === 'running' && <Loading>The agent is starting…</Loading>;
  return (
    <details className={styles.activity} open={!isOver(run.status) || !run.answer}>
      <summary>Activity</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className={styles.scroller} aria-label="Activity" tabIndex={0}>
        <div className={styles.steps}>
          {steps.map((step, index) => (
            <StepView key={index} step={step} />
          ))}
        </div>
      </section>
    </details>
  );
}
