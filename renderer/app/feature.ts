import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';

/** What a screen folder adds to the shell. All of it but `Welcome` is rendered only once a workspace is open. */
export interface Feature {
  /** Paths are wouter patterns. Use `onDemand()` for a screen that is not needed at launch. */
  routes?: { path: string; component: ComponentType }[];
  /** Entries for each part of the sidebar. */
  sidebar?: Partial<Record<'head' | 'top' | 'agents' | 'workspace' | 'footer', ComponentType>>;
  /** Above every screen. */
  Banner?: ComponentType;
  /** Fills the window while no workspace is open. */
  Welcome?: ComponentType;
  /** Always mounted, also with the window hidden; remounted when another workspace is shown. */
  Background?: ComponentType;
  /** A `Section` of the Settings screen. */
  Settings?: ComponentType;
  /** Offered by Ctrl/Cmd+K. */
  commands?: Command[];
}

export interface Command {
  label: string;
  icon: LucideIcon;
  keywords?: string;
  run(): void;
}
