import { Download, Pin, PinOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { formatBytes } from '#renderer/ui/format.ts';
import { Grow, Muted, Row, Stack } from '#renderer/ui/layout.tsx';
import { Badge, Loading, Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { useLoaded } from '#renderer/ui/use-loaded.ts';
import { relayTransport } from '#shared/http/relay.ts';
import { call } from '#shared/ipc/client.ts';
import { bytesPath, type CachedFile, type FileSource, filesRelayId } from '#shared/outbox/files.ts';
import { FilePreview, MAX_PREVIEW_BYTES } from './file-preview.tsx';
import { TransferBar } from './progress-bar.tsx';

interface StoredFileProps {
  file: FileSource;
  name: string;
  type?: string;
  size?: number;
}

/** A file too large to preview is downloaded only when the user saves or pins it. */
async function load(
  workspaceId: string,
  { file, size = 0 }: StoredFileProps,
): Promise<{ local?: CachedFile; bytes?: Blob }> {
  if (size > MAX_PREVIEW_BYTES) return { local: await call('files.cached', { workspaceId, id: file.id }) };
  const opened = await call('files.open', { workspaceId, file });
  if (!opened.ok) throw new Error(opened.error);
  if (opened.value.size > MAX_PREVIEW_BYTES) return { local: opened.value };
  const response = await relayTransport(filesRelayId(workspaceId))(bytesPath(file.id));
  if (!response.ok) throw new Error('The file left the cache while it was being opened.');
  return { local: opened.value, bytes: await response.blob() };
}

/** A file of the account: its preview and progress, and the buttons that save and pin it. */
export function StoredFile(props: StoredFileProps): ReactNode {
  const { file, name, type } = props;
  const { id: workspaceId } = useWorkspace();
  const [loads, setLoads] = useState(0);
  const reload = (): void => setLoads((count) => count + 1);
  const { value, error } = useLoaded(() => load(workspaceId, props), [file.id, file.version, loads]);
  const { local, bytes } = value ?? {};
  const size = local?.size ?? props.size;

  const pin = useAction(() => call('files.pin', { workspaceId, file, isPinned: !local?.isPinned }).finally(reload));
  const save = useAction(async () => {
    const saved = await call('files.save', { workspaceId, file, name });
    if (saved.ok && saved.value) toast(`Saved ${name}.`);
    return saved;
  });
  const failed = pin.failed ?? save.failed;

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
            onClick={pin.run}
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
        <Notice
          tone="warning"
          action={
            <Button small onClick={reload}>
              Try again
            </Button>
          }
        >
          {error}
        </Notice>
      )}
      {!value && !error && <Loading />}
      {bytes && <FilePreview name={name} type={type} bytes={bytes} />}
      {value && !bytes && (
        <Muted>Files over {formatBytes(MAX_PREVIEW_BYTES)} have no preview. Save it to open it.</Muted>
      )}
    </Stack>
  );
}
