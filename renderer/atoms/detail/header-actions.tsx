import { CornerLeftUp, Ellipsis, FolderInput, Globe, Info, Link2, Sparkles, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { AtomDetail } from '#renderer/replica/api.ts';
import { IconButton, LinkButton } from '#renderer/ui/button.tsx';
import { useShortcut } from '#renderer/ui/keyboard.ts';
import { Menu } from '#renderer/ui/menu.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import type { Atom } from '#shared/worklyn/atom.ts';
import { AskDialog } from '../ask/ask-dialog.tsx';
import { atomActions } from '../atom-actions.ts';
import { deleteAtom, moveAtom } from '../edit/actions.ts';
import { SaveState } from '../edit/save-state.tsx';
import { saveTyping } from '../edit/typing.ts';
import { listFor } from '../list/lists.ts';
import { isSample } from '../model/metadata.ts';
import { atomRoute } from '../model/route.ts';
import { AtomPicker } from '../search/atom-picker.tsx';
import { plain } from '../search/finder.tsx';
import { copyInviteLink, openOnTheWeb } from '../share/links.ts';
import { useReplica } from '../use-replica.ts';
import { abilitiesOf } from './abilities.ts';

const PARENT_TYPES = ['task', 'project', 'note', 'folder', 'space'];
const WEB_TYPES = ['task', 'room', 'group'];

function MovePicker({ atom, onClose }: { atom: Atom; onClose(): void }): ReactNode {
  const replica = useReplica();

  async function moveUnder(parent: Atom): Promise<void> {
    const isBelow = (await replica.detail(parent.id))?.ancestors.some(({ id }) => id === atom.id);
    if (isBelow) toast('It cannot be moved under something that is inside it.', { error: true });
    else await moveAtom(replica, atom, parent);
  }

  const toTop = { key: 'top', icon: CornerLeftUp, name: plain('The top level'), run: () => moveAtom(replica, atom) };
  return (
    <AtomPicker
      title="Move to"
      types={PARENT_TYPES}
      accepts={({ id }) => id !== atom.id && id !== atom.parent}
      other={atom.parent ? toTop : undefined}
      onPick={moveUnder}
      onClose={onClose}
    />
  );
}

export function HeaderActions({ detail, isConversation }: { detail: AtomDetail; isConversation: boolean }): ReactNode {
  const { atom, ancestors } = detail;
  const workspace = useWorkspace();
  const replica = useReplica();
  const can = abilitiesOf(atom);
  const [dialog, setDialog] = useState<'move' | 'ask'>();
  const close = (): void => setDialog(undefined);

  async function remove(): Promise<void> {
    // The server takes no text for an atom that is already deleted.
    await saveTyping();
    const parent = ancestors.at(-1);
    navigate(parent ? atomRoute(parent.id) : `/list/${listFor(atom.type).name}`, { replace: true });
    await deleteAtom(replica, atom);
  }

  useShortcut('m', () => can.file && setDialog('move'));
  useShortcut('a', () => atom.isMasked || setDialog('ask'));

  const items = [
    can.file && { label: 'Move to…', icon: FolderInput, run: () => setDialog('move') },
    can.write && { label: 'Copy an invite link', icon: Link2, run: () => copyInviteLink(workspace, atom) },
    WEB_TYPES.includes(atom.type) && {
      label: 'Open on the web',
      icon: Globe,
      run: () => openOnTheWeb(workspace, atom),
    },
    can.write && ('separator' as const),
    can.write && { label: 'Delete', icon: Trash2, danger: true, run: remove },
  ];

  return (
    <>
      {can.write ? <SaveState atom={atom} /> : <Badge>Read only</Badge>}
      {isSample(atom) && <Badge>Sample</Badge>}
      {[...atomActions].map(([name, Action]) => (
        <Action key={name} atom={atom} />
      ))}
      {isConversation && (
        <LinkButton small variant="ghost" icon={Info} href={`${atomRoute(atom.id)}/details`}>
          Details
        </LinkButton>
      )}
      {!atom.isMasked && <IconButton small icon={Sparkles} label="Ask about this" onClick={() => setDialog('ask')} />}
      {items.some(Boolean) && (
        <Menu trigger={<IconButton small icon={Ellipsis} label="More actions" />} items={items} />
      )}
      {dialog === 'move' && <MovePicker atom={atom} onClose={close} />}
      {dialog === 'ask' && <AskDialog atom={atom} onClose={close} />}
    </>
  );
}
