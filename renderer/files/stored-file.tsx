import { Download, Pin, PinOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button, RetryButton } from '#renderer/ui/button.tsx';
import { formatBytes } from '#renderer/ui/format.ts';
import { Grow, Muted, Row, Stack } from '#renderer/ui/layout.tsx';
import { Badge, Loading, Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { relayTransport } from '#shared/http/relay.ts';
import { call } from '#shared/ipc/client.ts';
import { bytesPath, type FileSource, filesRelayId } from '#shared/outbox/files.ts';
import { FilePreview, MAX_PREVIEW_BYTES } from './file-preview.tsx';
import { TransferBar } from './progress-bar.tsx';

interface StoredFileProps {
  file: FileSource;
  name: string;
  type?: string;
  size?: number;
}

/** A file too large to preview is downloaded only when the user saves or pins it. */
async function loadPreview(workspaceId: string, { file, size = 0 }: StoredFileProps): Promise<Blob | 'tooLarge'> {
  if (size > MAX_PREVIEW_BYTES) return 'tooLarge';
  const opened = await call('files.open', { workspaceId, file });
  if (!opened.ok) throw new Error(opened.error);
  if (opened.value.size > MAX_PREVIEW_BYTES) return 'tooLarge';
  const response = await relayTransport(filesRelayId(workspaceId))(bytesPath(file.id));
  if (!response.ok) throw new Error('The file left the cache while it was being opened.');
  return response.blob();
}

/** A file of the account: its preview and progress, and the buttons that save and pin it. */
export function StoredFile(props: StoredFileProps): ReactNode {
  const { file, name, type } = props;
  const { id: workspaceId } = useWorkspace();
  const {
    value: preview,
    error,
    isCurrent,
    retry,
  } = useRead(['file-preview', file.id, file.version], () => loadPreview(workspaceId, props));
  const pin = useAction((isPinned: boolean) => call('files.pin', { workspaceId, file, isPinned }));
  const save = useAction(async () => {
    const saved = await call('files.save', { workspaceId, file, name });
    if (saved.ok && saved.value) toast(`Saved ${name}.`);
    return saved;
  });
  const failed = pin.failed ?? save.failed;
  const { value: local } = useRead(['file-cached', file.id, file.version, isCurrent, pin.busy, save.busy], () =>
    call('files.cached', { workspaceId, id: file.id }),
  );
  const size = local?.size ?? props.size;

  return (
    <Stack>
      <Row>
        {size !== undefined && <Muted>{formatBytes(size)}</Muted>}
        {local && (
          <Badge tone={local.isUnsent ? 'warning' : 'neutral'}>
            {local.isUnsent ? 'Not uploaded yet' : 'Available offline'}
          </Badge>
        )}
        <Grow />
        {!local?.isUnsent && (
          <Button
            small
            icon={local?.isPinned ? PinOff : Pin}
            busy={pin.busy}
            onClick={() => pin.run(!local?.isPinned)}
            title="A pinned file always stays on this computer"
          >
            {local?.isPinned ? 'Unpin' : 'Pin'}
          </Button>
        )}
        <Button small icon={Download} busy={save.busy} onClick={save.run}>
          Save as…
        </Button>
      </Row>
      <TransferBar id={file.id} name={name} />
      {failed && <Notice tone="danger">{failed.error}</Notice>}
      {error && (
        <Notice tone="warning" action={<RetryButton onClick={retry} />}>
          {error}
        </Notice>
      )}
      {!preview && !error && <Loading />}
      {preview instanceof Blob && <FilePreview name={name} type={type} bytes={preview} />}
      {preview === 'tooLarge' && (
        <Muted>Files over {formatBytes(MAX_PREVIEW_BYTES)} have no preview. Save it to open it.</Muted>
      )}
    </Stack>
  );
}
