import { useEffect, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { openReplica } from '#renderer/replica/open.ts';
import { useLoaded } from '#renderer/ui/use-loaded.ts';

/** Moves whenever the replica's answers may have changed. */
export function useReplicaRevision(): number {
  const { id } = useWorkspace();
  const [revision, setRevision] = useState(0);
  useEffect(() => openReplica(id).onChange(() => setRevision((last) => last + 1)), [id]);
  return revision;
}

/** Has no entry for an atom that cannot be opened. */
export function useAtomNames(ids: string[]): Map<string, string> {
  const { id } = useWorkspace();
  const { value: atoms = [] } = useLoaded(() => openReplica(id).getMany(ids), [ids.join(), useReplicaRevision()]);
  return new Map(atoms.flatMap((atom) => (atom ? [[atom.id, atom.name || 'Open']] : [])));
}
