import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListQuery } from '#renderer/replica/api.ts';
import { IconButton, LinkButton } from '#renderer/ui/button.tsx';
import { Section } from '#renderer/ui/layout.tsx';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { leaveContainer } from '../edit/actions.ts';
import { AtomRow } from '../list/atom-row.tsx';
import { atomRoute } from '../model/route.ts';
import { titleOf } from '../model/title.ts';
import { useList, useReplica } from '../use-replica.ts';
import styles from './detail.module.css';
import type { Relation } from './relations.ts';

interface RelatedProps extends Partial<Omit<ListQuery, 'source'>> {
  title: string;
  of: Atom;
  by: Relation;
  /** Shows the rows upside down, so that a new one appears beside the field that adds it. */
  isLatestLast?: boolean;
  actions?: ReactNode;
  /** A last row that adds to the section. With neither this nor `actions`, an empty section is left out. */
  children?: ReactNode;
}

/** The first rows of what is related to an atom, and a link to the rest. */
export function Related(props: RelatedProps): ReactNode {
  const { title, of, by, isLatestLast, actions, children, limit = 25, ...query } = props;
  const replica = useReplica();
  const { atoms = [], total = 0 } = useList({ ...query, source: { kind: by, id: of.id }, limit }) ?? {};
  if (total === 0 && !children && !actions) return null;

  const leaveButton = (member: Atom): ReactNode => (
    <IconButton
      small
      icon={X}
      label={`Take out ${titleOf(member)}`}
      onClick={() => leaveContainer(replica, member, of)}
    />
  );
  const canTakeOut = (atom: Atom): boolean => by === 'members' && canWrite(of.role) && canWrite(atom.role);
  const showAll = total > limit && (
    <LinkButton small variant="ghost" href={`${atomRoute(of.id)}/${by}`}>
      Show all {total.toLocaleString()}
    </LinkButton>
  );

  return (
    <Section
      title={title}
      actions={
        <>
          {showAll}
          {actions}
        </>
      }
    >
      <div className={styles.rows}>
        {(isLatestLast ? atoms.toReversed() : atoms).map((atom) => (
          <AtomRow key={atom.id} atom={atom} action={canTakeOut(atom) && leaveButton(atom)} />
        ))}
        {children}
      </div>
    </Section>
  );
}
