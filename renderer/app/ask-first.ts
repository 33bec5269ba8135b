import { mirrorMainState } from './main-state.ts';

/** The main process loads its features once the page asks for their state, so this is the first thing that the page does. */
export const mainStateMirrored = mirrorMainState();
