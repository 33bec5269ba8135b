import type { ReactNode } from 'react';
import { AttachButton } from '#renderer/files/attach-zone.tsx';
import { FileView } from '#renderer/files/file-view.tsx';
import type { AtomDetail, ShownAtom } from '#renderer/replica/api.ts';
import { CodeBlock } from '#renderer/ui/markdown/code-block.tsx';
import { ExternalLink } from '#renderer/ui/markdown/links.tsx';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { ContentField, TitleField } from '../edit/text-fields.tsx';
import { TickBox } from '../list/tick-box.tsx';
import { iconOf } from '../model/icons.ts';
import { contactKindOf, textAt } from '../model/metadata.ts';
import { inWords, titleOf } from '../model/title.ts';
import { CONVERSATION_TYPES, CREATABLE_TYPES, FILE_TYPES } from '../model/types.ts';
import { TextHistory } from '../outbox/text-history.tsx';
import { abilitiesOf } from './abilities.ts';
import { AllFields } from './all-fields.tsx';
import { Thread } from './conversation.tsx';
import styles from './detail.module.css';
import { Properties } from './properties.tsx';
import { Related } from './related.tsx';
import { Sections } from './sections.tsx';

/** Types with a view of their own. Any other shows all of its fields at once. */
const DESIGNED_TYPES: readonly string[] = [
  ...CREATABLE_TYPES,
  ...CONVERSATION_TYPES,
  ...FILE_TYPES,
  'message',
  'contact',
];

function Heading({ atom }: { atom: ShownAtom }): ReactNode {
  const Icon = iconOf(atom.type);
  const title = atom.type === 'message' && !atom.name ? inWords(atom.type) : titleOf(atom);
  return (
    <div className={styles.heading}>
      <span>{atom.type === 'task' ? <TickBox task={atom} /> : <Icon size={20} strokeWidth={1.7} />}</span>
      {abilitiesOf(atom).rename ? <TitleField atom={atom} /> : <h2>{title}</h2>}
    </div>
  );
}

function Content({ atom }: { atom: ShownAtom }): ReactNode {
  const { type, name = '', content } = atom;
  if (atom.isMasked) return <Notice>•••••••• This is a secret. It is never shown, searched or exported here.</Notice>;
  if (abilitiesOf(atom).editContent)
    return <ContentField atom={atom} label={type === 'note' ? 'Text' : 'Description'} />;
  if (type === 'code' && content) return <CodeBlock code={content} language={textAt(atom, 'language')} />;
  return (
    <>
      {type === 'contact' && contactKindOf(name) === 'email' && (
        <ExternalLink href={`mailto:${encodeURIComponent(name).replace('%40', '@')}`}>Write to {name}</ExternalLink>
      )}
      {content && <Markdown text={content} breaks />}
      {FILE_TYPES.includes(type) && <FileView atom={atom} />}
    </>
  );
}

export function DetailBody({ detail }: { detail: AtomDetail }): ReactNode {
  const { atom } = detail;
  const can = abilitiesOf(atom);
  return (
    <>
      <div className={styles.summary}>
        <Heading atom={atom} />
        <Properties detail={detail} />
      </div>
      <Content atom={atom} />
      {(can.attach || can.rename) && (
        <div className={styles.tools}>
          {can.attach && <AttachButton parentId={atom.id} />}
          {can.rename && <TextHistory atom={atom} />}
        </div>
      )}
      <Sections atom={atom} />
      <Related title="Referenced by" of={atom} by="referrers" limit={10} />
      <Thread of={atom} isOpen={can.write && (atom.type === 'task' || atom.type === 'note')} />
      <AllFields atom={atom} isOpen={!DESIGNED_TYPES.includes(atom.type)} />
    </>
  );
}
