import type { Feature } from '#renderer/app/feature.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';

export const feature: Feature = { Settings: onDemand(() => import('./cache-section.tsx')) };
