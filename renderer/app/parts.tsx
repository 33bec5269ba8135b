import { type ComponentType, createElement, Fragment, type ReactNode, use } from 'react';
import type { Feature } from './feature.ts';
import { FeaturesContext } from './features-context.ts';

/** Renders one part of every feature that has it. */
export function Parts({ of }: { of(feature: Feature): ComponentType | undefined }): ReactNode {
  const parts = use(FeaturesContext).flatMap((feature) => of(feature) ?? []);
  return createElement(Fragment, null, ...parts.map((part) => createElement(part)));
}
