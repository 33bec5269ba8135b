import { SendHorizontal, X } from 'lucide-react';
import { type ReactNode, type Ref, useState } from 'react';
import { useDraft } from '#renderer/app/use-draft.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { DropZone, PickFilesButton } from '#renderer/files/drop-zone.tsx';
import { ProgressBar } from '#renderer/files/progress-bar.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Form, Textarea } from '#renderer/ui/fields.tsx';
import { formatBytes } from '#renderer/ui/format.ts';
import { MOD } from '#renderer/ui/keyboard.ts';
import { Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { Kbd, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { TransferProgress } from '#shared/outbox/files.ts';
import type { DraftMessage } from '#shared/outbox/message.ts';
import { MESSAGE_LIMITS } from '#shared/worklyn/message.ts';
import styles from './capture.module.css';
import { sendMessage } from './send-message.ts';

const COUNTED_FROM = 0.9 * MESSAGE_LIMITS.messageCharacters;

interface MessageComposerProps {
  /** Names the stored draft. It must not change while this is mounted. */
  draftName: string;
  address: Pick<DraftMessage, 'to' | 'subject'>;
  label: string;
  placeholder: string;
  /** Given for a message that takes the focus. */
  textRef?: Ref<HTMLTextAreaElement>;
  onQueued(): void;
  /** Fields that go between the text and the buttons. */
  children?: ReactNode;
}

export function MessageComposer({
  draftName,
  address,
  label,
  placeholder,
  textRef,
  onQueued,
  children,
}: MessageComposerProps): ReactNode {
  const workspace = useWorkspace();
  const [text, setText] = useDraft(draftName);
  const [files, setFiles] = useState<{ id: string; file: File }[]>([]);
  const [progress, setProgress] = useState<TransferProgress>();
  const add = (added: File[]): void =>
    setFiles([...files, ...added.map((file) => ({ id: crypto.randomUUID(), file }))]);
  const draft = JSON.stringify([address, text, files.map(({ id }) => id)]);
  const [triedDraft, setTriedDraft] = useState<string>();
  const send = useAction(async () => {
    setTriedDraft(draft);
    const queued = await sendMessage(
      workspace.id,
      { ...address, text },
      files.map(({ file }) => file),
      setProgress,
    );
    setProgress(undefined);
    if (!queued.ok) return queued;
    setText('');
    setFiles((now) => now.filter((each) => !files.includes(each)));
    onQueued();
    return queued;
  });

  return (
    <div>
      <DropZone onFiles={add}>
        <Form onSubmit={send.run}>
          <Textarea
            className={styles.message}
            aria-label={label}
            placeholder={placeholder}
            ref={textRef}
            autoFocus={textRef !== undefined}
            submitOn="mod-enter"
            readOnly={send.busy}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          {children}
          {files.length > 0 && (
            <ul className={styles.attachments} aria-label="Attachments">
              {files.map(({ id, file }) => (
                <li key={id}>
                  {file.name} <Muted>{formatBytes(file.size)}</Muted>
                  <IconButton
                    small
                    icon={X}
                    label={`Remove ${file.name}`}
                    onClick={() => setFiles(files.filter((each) => each.id !== id))}
                  />
                </li>
              ))}
            </ul>
          )}
          {progress && <ProgressBar label="Adding files" progress={progress} />}
          {send.failed && draft === triedDraft && <Notice tone="danger">{send.failed.error}</Notice>}
          <Row>
            <PickFilesButton onFiles={add} />
            <Grow />
            {text.length > COUNTED_FROM && (
              <Muted>
                {text.length.toLocaleString()} of {MESSAGE_LIMITS.messageCharacters.toLocaleString()}
              </Muted>
            )}
            <Muted>
              <Kbd>{MOD}</Kbd> <Kbd>Enter</Kbd>
            </Muted>
            <Button type="submit" variant="primary" icon={SendHorizontal} busy={send.busy}>
              Send
            </Button>
          </Row>
        </Form>
      </DropZone>
    </div>
  );
}
