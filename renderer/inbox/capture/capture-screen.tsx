import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { useDraft } from '#renderer/app/use-draft.ts';
import { Field, Input } from '#renderer/ui/fields.tsx';
import { MOD } from '#renderer/ui/keyboard.ts';
import { Muted, Page } from '#renderer/ui/layout.tsx';
import { Kbd } from '#renderer/ui/states.tsx';
import { onEvent } from '#shared/ipc/client.ts';
import { parseRecipients } from '#shared/outbox/message.ts';
import styles from './capture.module.css';
import { MessageComposer } from './composer.tsx';
import { RecentMessages } from './recent-messages.tsx';

function ShortcutHint(): ReactNode {
  const { shortcut, isRegistered } = useMain('capture');
  const keys = <Kbd>{shortcut.replace('CommandOrControl', MOD).replaceAll('+', ' ')}</Kbd>;
  return <Muted>{isRegistered ? <>{keys} from any program</> : <>{keys} is taken: use the tray</>}</Muted>;
}

/** A bare Enter would send a message whose address is half written. */
function sendOnlyOnChord(event: KeyboardEvent<HTMLInputElement>): void {
  if (event.key !== 'Enter') return;
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) event.currentTarget.form?.requestSubmit();
}

export default function CaptureScreen(): ReactNode {
  const [to, setTo] = useDraft('capture-to');
  const [subject, setSubject] = useDraft('capture-subject');
  const textRef = useRef<HTMLTextAreaElement>(null);
  useEffect(() => onEvent('capture.requested', () => textRef.current?.focus()), []);
  return (
    <Page title="Quick capture" actions={<ShortcutHint />}>
      <MessageComposer
        textRef={textRef}
        draftName="capture"
        label="Message"
        placeholder="Something to keep, to look up or to get done…"
        address={{ to: parseRecipients(to), subject: subject.trim() }}
        onQueued={() => {
          setTo('');
          setSubject('');
        }}
      >
        <div className={styles.address}>
          <Field label="Subject" hint="Starts a task. A question or an errand needs one.">
            <Input onKeyDown={sendOnlyOnChord} value={subject} onChange={({ target }) => setSubject(target.value)} />
          </Field>
          <Field label="To" hint="Emails, numbers or operator://name, with commas.">
            <Input
              onKeyDown={sendOnlyOnChord}
              placeholder="Your assistant"
              value={to}
              onChange={({ target }) => setTo(target.value)}
            />
          </Field>
        </div>
      </MessageComposer>
      <RecentMessages />
    </Page>
  );
}
