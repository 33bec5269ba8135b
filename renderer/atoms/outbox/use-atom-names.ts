import { useReplicaQuery } from '../use-replica.ts';

/** Has no entry for an atom that cannot be opened. */
export function useAtomNames(ids: string[]): Map<string, string> {
  const atoms = useReplicaQuery(ids.join(), (replica) => replica.getMany(ids)) ?? [];
  return new Map(atoms.flatMap((atom) => (atom ? [[atom.id, atom.name || 'Open']] : [])));
}
