import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Atom } from '#shared/worklyn/atom.ts';
import { iconOf } from '../model/icons.ts';
import { atomRoute } from '../model/route.ts';
import { titleOf } from '../model/title.ts';
import styles from './detail.module.css';

/** A chip that opens an atom. The children are controls at its end. */
export function AtomLink({ atom, children }: { atom: Atom; children?: ReactNode }): ReactNode {
  const Icon = iconOf(atom.type);
  return (
    <span className={styles.chip}>
      <Link href={atomRoute(atom.id)}>
        <Icon size={13} />
        <span>{titleOf(atom)}</span>
      </Link>
      {children}
    </span>
  );
}
