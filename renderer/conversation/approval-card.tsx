import { ChevronDown, ShieldCheck, ShieldQuestion, ShieldX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { Form, Input } from '#renderer/ui/fields.tsx';
import { Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { Menu } from '#renderer/ui/menu.tsx';
import { Badge, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { Decision } from '#shared/conversation/events.ts';
import type { ApprovalRow } from '#shared/conversation/reducer.ts';
import { decisionText } from '#shared/conversation/wording.ts';
import styles from './cards.module.css';
import { Fold } from './fold.tsx';
import type { RowActions } from './row-actions.ts';
import { unmask } from './unmask.ts';
import { Arguments, Diffs } from './value.tsx';

interface CardProps {
  request: ApprovalRow;
  /** Without it, the request is only listed. */
  onDecide: RowActions['decide'];
  /** For now, no single click can allow it. */
  isGuarded?: boolean;
}

export function ApprovalCard({ request, onDecide, isGuarded }: CardProps): ReactNode {
  if (request.waiting && onDecide)
    return <WaitingCard key={request.id} request={request} onDecide={onDecide} isGuarded={isGuarded} />;
  const wentAhead = request.decision !== undefined && request.decision !== 'deny';
  return (
    <div className={styles.card}>
      <Fold
        icon={wentAhead ? <ShieldCheck size={14} /> : <ShieldX size={14} />}
        title={request.question || request.title || `Approval for ${request.tool}`}
        detail={request.remark}
        trailing={<Badge tone={wentAhead ? 'success' : 'neutral'}>{decisionText(request)}</Badge>}
      >
        <WhatIsAsked request={request} />
        {request.remark && <Muted>{request.remark}</Muted>}
      </Fold>
    </div>
  );
}

function WhatIsAsked({ request: { title, question, input, diffs, unconfined } }: { request: ApprovalRow }): ReactNode {
  return (
    <>
      {title && <p className={styles.question}>{unmask(title)}</p>}
      {question && <p className={styles.question}>{question}</p>}
      <Arguments input={input} />
      <Diffs diffs={diffs} />
      {unconfined && (
        <Notice tone="warning">If allowed, this runs unconfined: with your own rights, and outside any limit.</Notice>
      )}
    </>
  );
}

function WaitingCard({ request, onDecide, isGuarded }: CardProps): ReactNode {
  const { question, choices = [], offers } = request;
  const [typed, setTyped] = useState('');
  const text = typed.trim();
  const name = unmask(request.tool);
  const canAnswer = offers.includes('answer');
  const decide = useAction(async (decision: Decision, remark: string = text) => onDecide?.(request, decision, remark));

  async function allowEverywhere(): Promise<void> {
    const detail = `The agent will run ${name} without asking, for everyone and on every channel. Only its owner can choose this.`;
    if (await confirm({ title: `Allow ${name} everywhere?`, detail, action: 'Allow everywhere' }))
      await decide.run('allow_everywhere');
  }

  const lasting = [
    offers.includes('allow_for_session') && {
      label: 'Allow for this session',
      run: () => decide.run('allow_for_session'),
    },
    offers.includes('allow_everywhere') && {
      label: 'Allow everywhere…',
      detail: 'For the agent’s owner',
      run: allowEverywhere,
    },
  ].filter((item) => item !== false);
  const hint = canAnswer ? 'A note, a reason or an answer (optional)' : 'A reason, if you deny it (optional)';

  return (
    <section aria-label={`Approval: ${name}`} className={styles.waiting}>
      <Row>
        <ShieldQuestion />
        <h2>{question ? 'The agent asks' : 'The agent wants to run'}</h2>
        <code>{name}</code>
      </Row>
      <WhatIsAsked request={request} />
      {canAnswer && choices.length > 0 && (
        <Row className={styles.choices}>
          {choices.map((choice) => (
            <Button key={choice} disabled={isGuarded} onClick={() => decide.run('answer', choice)}>
              {choice}
            </Button>
          ))}
        </Row>
      )}
      {/* Enter can answer a question, but never allows a tool. */}
      <Form onSubmit={() => canAnswer && question && text && decide.run('answer')}>
        <Input
          aria-label="Note, reason or answer"
          placeholder={canAnswer && question ? 'Your answer' : hint}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Form>
      {decide.failed && <Notice tone="danger">{decide.failed.error}</Notice>}
      <Row className={styles.choices}>
        {offers.includes('allow') && (
          <Button
            variant={question ? 'secondary' : 'primary'}
            busy={decide.busy}
            disabled={isGuarded}
            onClick={() => decide.run('allow')}
          >
            {offers.includes('allow_for_conversation') ? 'Allow once' : 'Allow'}
          </Button>
        )}
        {offers.includes('allow_for_conversation') && (
          <Button disabled={isGuarded} onClick={() => decide.run('allow_for_conversation')}>
            Allow for this conversation
          </Button>
        )}
        {offers.includes('deny') && <Button onClick={() => decide.run('deny')}>Deny</Button>}
        {canAnswer && (
          <Button variant={question ? 'primary' : 'secondary'} disabled={!text} onClick={() => decide.run('answer')}>
            Answer
          </Button>
        )}
        <Grow />
        {lasting.length > 0 && (
          <Menu
            trigger={
              <Button variant="ghost">
                Always allow <ChevronDown size={14} />
              </Button>
            }
            items={lasting}
          />
        )}
      </Row>
    </section>
  );
}
