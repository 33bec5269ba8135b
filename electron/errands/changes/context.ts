import type { Environment } from '../../agents/environment.ts';
import type { Records } from './records.ts';
import type { Space } from './space.ts';

/** What recording, showing and undoing changes all work with. */
export interface ChangesContext {
  profile: string;
  /** The user's home folder. */
  home: string;
  env: Environment;
  records: Records;
  space: Space;
}
