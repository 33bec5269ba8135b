import type { ComponentType } from 'react';
import type { Atom } from '#shared/worklyn/atom.ts';

/** Other screens add a button here as they load. Each is drawn in the header of an atom's page, and may render nothing. */
export const atomActions = new Map<string, ComponentType<{ atom: Atom }>>();
