import { showLastPicture } from './app/last-picture.ts';

/** A covered window gets no frames. */
const FRAME_PATIENCE_MS = 200;

const load = (): void => void import('./main.tsx');

if (showLastPicture()) {
  requestAnimationFrame(() => setTimeout(load));
  setTimeout(load, FRAME_PATIENCE_MS);
} else load();
