import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Atom } from '#shared/worklyn/atom.ts';
import { listFor } from '../list/lists.ts';
import { atomRoute } from '../model/route.ts';
import { titleOf } from '../model/title.ts';
import styles from './detail.module.css';

/** The list that the root belongs in, then `trail`, root first. `of` is the atom that they lead to. */
export function Breadcrumbs({ trail, of }: { trail: Atom[]; of?: Atom }): ReactNode {
  const { name, title } = listFor((trail[0] ?? of)?.type ?? '');
  const crumbs = [
    { href: `/list/${name}`, title },
    ...trail.map((atom) => ({ href: atomRoute(atom.id), title: titleOf(atom) })),
  ];
  return (
    <nav aria-label="Breadcrumbs" className={styles.breadcrumbs}>
      {crumbs.map((crumb) => (
        <Link key={crumb.href} href={crumb.href} title={crumb.title}>
          <span>{crumb.title}</span>
          <ChevronRight size={12} />
        </Link>
      ))}
    </nav>
  );
}
