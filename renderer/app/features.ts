import type { Feature } from './feature.ts';

/** The order of the sidebar and of Settings. The first route of the first feature is where the app starts. */
const ORDER = [
  'home',
  'palette',
  'inbox/capture',
  'inbox',
  'errands',
  'changes',
  'irene',
  'atoms',
  'handoff',
  'files',
  'atoms/outbox',
  'atoms/offline-copy',
  'settings',
];

const found = import.meta.glob<Feature>('../**/feature.tsx', { eager: true, import: 'feature' });

export const features: readonly Feature[] = ORDER.flatMap((name) => found[`../${name}/feature.tsx`] ?? []);
