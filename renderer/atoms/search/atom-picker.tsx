import { type ReactNode, useState } from 'react';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { Finder, type Finding } from './finder.tsx';
import { findingOf, useSearch } from './use-search.ts';

const CANDIDATES = 50;

interface AtomPickerProps {
  title: string;
  types: readonly string[];
  accepts(atom: Atom): boolean;
  /** Offered first, while nothing is typed. */
  other?: Finding;
  onPick(atom: Atom): void;
  onClose(): void;
}

/** Picks one of the atoms that the user may change. */
export function AtomPicker({ title, types, accepts, other, onPick, onClose }: AtomPickerProps): ReactNode {
  const [text, setText] = useState('');
  const { hits, isCurrent } = useSearch({ text, types, limit: CANDIDATES });
  const findings = hits
    .filter(({ atom }) => canWrite(atom.role) && accepts(atom))
    .map((hit) => findingOf(hit, () => onPick(hit.atom)));
  return (
    <Finder
      title={title}
      text={text}
      onText={setText}
      groups={[{ heading: title, findings: other && !text ? [other, ...findings] : findings }]}
      isCurrent={isCurrent}
      empty="Nothing that you can edit matches."
      onClose={onClose}
    />
  );
}
