import { ArrowUp, Folder, FolderPlus } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Button, IconButton, RetryButton } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Form, Input } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Actions, Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { relayTransport } from '#shared/http/relay.ts';
import type { Directory } from '#shared/worklyn/errand.ts';
import { browseDirectories, makeDirectory } from '#shared/worklyn/errand-client.ts';
import { parseFolderName } from '#shared/worklyn/folder-name.ts';
import styles from './folder-picker.module.css';

const MAX_SHOWN = 200;

interface FolderPickerProps {
  workspaceId: string;
  device: string;
  /** The computer's home folder, where browsing starts. */
  home: string;
  onChoose(path: string): void;
  onClose(): void;
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('input, li button')];
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
}

function FolderList({ folders, onOpen }: { folders: Directory[]; onOpen(path: string): void }): ReactNode {
  return (
    <>
      <ul aria-label="Folders">
        {folders.slice(0, MAX_SHOWN).map(({ name, path }) => (
          <li key={path}>
            <button type="button" onClick={() => onOpen(path)}>
              <Folder />
              <span>{name}</span>
            </button>
          </li>
        ))}
      </ul>
      {folders.length === 0 && <Muted>No folders to show. Type a name to make one.</Muted>}
      {folders.length > MAX_SHOWN && (
        <Muted>Type to find among {plural(folders.length - MAX_SHOWN, 'more folder')}.</Muted>
      )}
    </>
  );
}

/** Browses and makes folders through the server, so it works for any of the account's computers. */
export function FolderPicker({ workspaceId, device, home, onChoose, onClose }: FolderPickerProps): ReactNode {
  // Visits are counted, so that opening the same path again asks again.
  const [place, setPlace] = useState({ path: home, visit: 0 });
  const [typed, setTyped] = useState('');
  const field = useRef<HTMLInputElement>(null);
  const read = useRead(['directories', workspaceId, device, place], (signal) =>
    browseDirectories(relayTransport(workspaceId), device, place.path, signal),
  );
  const listing = read.isCurrent ? read.value : undefined;
  const { parent, directories = [] } = listing?.ok ? listing.value : {};
  const wanted = typed.trim().toLowerCase();
  const matches = directories.filter(({ name }) => name.toLowerCase().includes(wanted));

  function open(path: string): void {
    setPlace({ path, visit: place.visit + 1 });
    setTyped('');
    field.current?.focus();
  }
  const make = useAction(async () => {
    const name = parseFolderName(typed);
    if (!name.ok) return name;
    const made = await makeDirectory(relayTransport(workspaceId), device, { parent: place.path, name: name.value });
    if (made.ok) open(made.value.path);
    return made;
  });

  return (
    <Dialog title="Choose a folder" onClose={onClose}>
      <Row>
        <IconButton
          icon={ArrowUp}
          label="Up one folder"
          repeats
          busy={!listing}
          disabled={!parent && place.path === home}
          onClick={() => open(parent ?? home)}
        />
        <Grow>
          <code>{place.path}</code>
        </Grow>
      </Row>
      <Form onSubmit={() => wanted && matches[0] && open(matches[0].path)} onKeyDown={moveFocus}>
        <Row>
          <Input
            ref={field}
            data-autofocus
            aria-label="Folder name"
            placeholder="Find a folder, or name a new one"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          <Button icon={FolderPlus} busy={make.busy} onClick={() => make.run()}>
            Make folder
          </Button>
        </Row>
        <div className={styles.folders}>
          {!listing && <Loading>Asking the computer…</Loading>}
          {listing?.ok && <FolderList folders={matches} onOpen={open} />}
          {listing?.ok === false && (
            <Notice tone="danger" action={<RetryButton onClick={() => open(place.path)} />}>
              {listing.error}
            </Notice>
          )}
        </div>
      </Form>
      {make.failed && <Notice tone="danger">{make.failed.error}</Notice>}
      <Actions>
        {place.path === home && <Muted>Open a folder inside home.</Muted>}
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          disabled={place.path === home}
          onClick={() => {
            onChoose(place.path);
            onClose();
          }}
        >
          Choose this folder
        </Button>
      </Actions>
    </Dialog>
  );
}
