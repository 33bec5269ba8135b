import { lazy } from 'react';
import type { Feature } from '#renderer/app/feature.ts';

export const feature: Feature = { Settings: lazy(() => import('./cache-section.tsx')) };
