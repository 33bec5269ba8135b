import { omit } from 'es-toolkit';
import type { ReactNode } from 'react';
import type { ShownAtom } from '#renderer/replica/api.ts';
import { formatDate } from '#renderer/ui/format.ts';
import { ExternalLink } from '#renderer/ui/markdown/links.tsx';
import { MERGE_METADATA } from '#shared/outbox/text-writes.ts';
import { inWords } from '../model/title.ts';
import styles from './detail.module.css';
import { Property } from './properties.tsx';

const SHOWN_ELSEWHERE = ['name', 'content', 'status', 'parent', 'parents', 'refs', 'isPending', 'isMasked'] as const;

function Value({ of }: { of: unknown }): ReactNode {
  if (typeof of === 'string') return <ExternalLink href={of}>{of}</ExternalLink>;
  return <code>{JSON.stringify(of, null, 2)}</code>;
}

/** Everything else that the atom holds, known to this app or not. */
export function AllFields({ atom, isOpen }: { atom: ShownAtom; isOpen: boolean }): ReactNode {
  const { type, created, updated, expiresAt, ownerId, src, metadata = {}, ...others } = omit(atom, SHOWN_ELSEWHERE);
  const fields = [
    ...Object.entries({
      type: inWords(type),
      created: formatDate(created),
      updated: formatDate(updated),
      expires: expiresAt && formatDate(expiresAt),
      owner: ownerId,
      source: src,
    }),
    ...Object.entries(omit(metadata, MERGE_METADATA)),
    ...Object.entries(others),
  ].filter(([, value]) => value !== undefined);
  return (
    <details className={styles.allFields} open={isOpen}>
      <summary>All fields</summary>
      <dl className={styles.properties}>
        {fields.map(([name, value], position) => (
          <Property key={position} name={inWords(name)}>
            <Value of={value} />
          </Property>
        ))}
      </dl>
    </details>
  );
}
