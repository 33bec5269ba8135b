const STRENGTH = { viewer: 1, editor: 2, owner: 3 };

/** Who can read what, worked out from the writes alone. It shares no code with the server or the replica. */
export function createModel(me) {
  const atoms = new Map();
  const grants = new Map();
  const isBuried = (atom) => atom !== undefined && (atom.deleted || isBuried(atoms.get(atom.parent)));

  /** Passes roles down parents and memberships until nothing changes, through the atoms that `passes` allows. */
  function rolesThrough(passes) {
    const roles = new Map();
    const living = [...atoms.values()].filter((atom) => !isBuried(atom) && passes(atom));
    for (let isChanging = true; isChanging; ) {
      isChanging = false;
      for (const { id, owner, parent, parents } of living) {
        const given = [parent, ...parents]
          .map((above) => roles.get(above))
          .map((role) => (role === 'owner' ? 'editor' : role));
        const offers = [owner === me ? 'owner' : grants.get(id), ...given].filter(Boolean);
        const best = offers.sort((a, b) => STRENGTH[b] - STRENGTH[a])[0];
        isChanging ||= best !== roles.get(id);
        if (best) roles.set(id, best);
      }
    }
    return roles;
  }

  return {
    atoms,
    share: (id, role) => grants.set(id, role),
    write({ id, type, set = {}, unset = [], join = [], leave = [] }, writer) {
      const atom = atoms.get(id) ?? { id, type, owner: atoms.get(set.parent)?.owner ?? writer, parents: [] };
      Object.assign(atom, set, Object.fromEntries(unset.map((field) => [field, undefined])));
      atom.parents = [...new Set([...atom.parents, ...join])].filter((container) => !leave.includes(container));
      atoms.set(id, atom);
    },
    /** `isFindable` is false for an atom that is read only through an expired one: no listing leads to it. */
    readable() {
      const findable = rolesThrough((atom) => !atom.expiresAt);
      return [...rolesThrough(() => true)]
        .filter(([id]) => !atoms.get(id).expiresAt)
        .map(([id, role]) => ({
          ...atoms.get(id),
          role,
          isFindable: findable.has(id),
          isShared: grants.get(id) !== undefined,
        }));
    },
  };
}
