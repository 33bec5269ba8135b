import { createContext } from 'react';
import type { Feature } from './feature.ts';

/** Every feature, for the screens that gather them: Settings and the palette. */
export const FeaturesContext = createContext<readonly Feature[]>([]);
