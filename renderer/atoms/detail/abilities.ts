import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { CONVERSATION_TYPES, CREATABLE_TYPES, FILE_TYPES } from '../model/types.ts';

/** What the screens offer for an atom. Types that other programs own are left as they wrote them. */
export interface Abilities {
  /** Delete it, share it, and write under it. */
  write: boolean;
  rename: boolean;
  editContent: boolean;
  /** Move it, and put it in containers. */
  file: boolean;
  attach: boolean;
}

export function abilitiesOf({ type, role }: Atom): Abilities {
  const write = canWrite(role);
  const isOneOf = (...types: string[]): boolean => write && types.includes(type);
  return {
    write,
    rename: isOneOf(...CREATABLE_TYPES, ...FILE_TYPES, ...CONVERSATION_TYPES, 'contact'),
    editContent: isOneOf(...CREATABLE_TYPES),
    file: write && type !== 'message' && type !== 'contact',
    attach: isOneOf('task', 'note', 'project', 'folder', ...CONVERSATION_TYPES),
  };
}
