import { ChevronDown, ShieldCheck, ShieldQuestion, ShieldX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { Form, Input } from '#renderer/ui/fields.tsx';
import { Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { Menu } from '#renderer/ui/menu.tsx';
import { Badge, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import { answerPayload } from '#shared/irene/guesses.ts';
import type { ApprovalItem } from '#shared/irene/reducer.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import type { ResumeRequest } from '#shared/irene/wire.ts';
import { decisionText } from '#shared/irene/wording.ts';
import { clientFor } from '../data/client.ts';
import styles from './cards.module.css';
import { Fold } from './fold.tsx';
import { Arguments, unmask } from './value.tsx';

interface CardProps {
  session: SessionRef;
  item: ApprovalItem;
}
type Decision = ResumeRequest['decision'];

export function ApprovalCard({ session, item }: CardProps): ReactNode {
  if (item.waiting) return <WaitingCard key={item.id} session={session} item={item} />;
  const wentAhead = item.decision !== undefined && item.decision !== 'deny';
  return (
    <div className={styles.card}>
      <Fold
        icon={wentAhead ? <ShieldCheck size={14} /> : <ShieldX size={14} />}
        title={item.question || `Approval for ${item.name}`}
        detail={item.remark}
        trailing={<Badge tone={wentAhead ? 'success' : 'neutral'}>{decisionText(item)}</Badge>}
      >
        {item.question && <p className={styles.question}>{item.question}</p>}
        <Arguments args={item.args} />
        {item.remark && <Muted>{item.remark}</Muted>}
      </Fold>
    </div>
  );
}

function fieldsFor(decision: Decision, tool: string, text: string): Partial<ResumeRequest> {
  if (decision === 'answer') return { payload: answerPayload(text) };
  if (decision === 'deny') return { reason: text || undefined };
  return { note: text || undefined, tool: decision === 'allow_everywhere' ? tool : undefined };
}

function WaitingCard({ session: { agentId, sessionId }, item }: CardProps): ReactNode {
  const [typed, setTyped] = useState('');
  const text = typed.trim();
  const name = unmask(item.name);
  const decide = useAction(async (decision: Decision, remark: string = text) => {
    const fields = fieldsFor(decision, item.name, remark);
    const decided = await clientFor(agentId).resume({
      session_id: sessionId,
      tool_call_id: item.id,
      decision,
      ...fields,
    });
    // The card may be from the cache, with no stream open to tell what comes next.
    void call('irene.open', { agentId, sessionId });
    return decided;
  });

  async function allowEverywhere(): Promise<void> {
    const detail = `The agent will run ${name} without asking, for everyone and on every channel. Only its owner can choose this.`;
    if (await confirm({ title: `Allow ${name} everywhere?`, detail, action: 'Allow everywhere' }))
      await decide.run('allow_everywhere');
  }

  return (
    <section aria-label={`Approval: ${name}`} className={styles.waiting}>
      <Row>
        <ShieldQuestion />
        <h2>{item.question ? 'The agent asks' : 'The agent wants to run'}</h2>
        <code>{name}</code>
      </Row>
      {item.question && <p className={styles.question}>{item.question}</p>}
      <Arguments args={item.args} />
      {item.choices.length > 0 && (
        <Row className={styles.choices}>
          {item.choices.map((choice) => (
            <Button key={choice} onClick={() => decide.run('answer', choice)}>
              {choice}
            </Button>
          ))}
        </Row>
      )}
      {/* Enter can answer a question, but never allows a tool. */}
      <Form onSubmit={() => item.question && text && decide.run('answer')}>
        <Input
          aria-label="Note, reason or answer"
          placeholder={item.question ? 'Your answer' : 'A note, a reason or an answer (optional)'}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Form>
      {decide.failed && <Notice tone="danger">{decide.failed.error}</Notice>}
      <Row className={styles.choices}>
        <Button
          variant={item.question ? 'secondary' : 'primary'}
          busy={decide.busy}
          onClick={() => decide.run('allow')}
        >
          Allow
        </Button>
        <Button onClick={() => decide.run('deny')}>Deny</Button>
        <Button variant={item.question ? 'primary' : 'secondary'} disabled={!text} onClick={() => decide.run('answer')}>
          Answer
        </Button>
        <Grow />
        <Menu
          trigger={
            <Button variant="ghost">
              Always allow <ChevronDown size={14} />
            </Button>
          }
          items={[
            { label: 'Allow for this session', run: () => decide.run('allow_for_session') },
            { label: 'Allow everywhere…', detail: 'For the agent’s owner', run: allowEverywhere },
          ]}
        />
      </Row>
    </section>
  );
}
