import { z } from 'zod';
import type { Result } from '../result.ts';
import { method } from './method.ts';

export const BACKUP_REASONS = ['automatic', 'manual', 'migration', 'restore'] as const;

export interface BackupSummary {
  id: string;
  at: number;
  /** `migration` and `restore` name what was about to happen. */
  reason: (typeof BACKUP_REASONS)[number];
  items: number;
  files: number;
}

export interface BackupList {
  /** Newest first. */
  all: BackupSummary[];
  /** What they take on disk together. */
  bytes: number;
}

/** Damage that was found in a store, and that the user has not dismissed. */
export interface DamageNotice {
  /** Where the damaged data was set aside. */
  folder: string;
  text: string;
}

export const storageMethods = {
  'backups.create': method(z.void()).returns<Result>(),
  'backups.restore': method(z.string()).returns<Result>(),
  'backups.showFolder': method(z.void()).returns(),
  'damage.show': method(z.string()).returns(),
  'damage.dismiss': method(z.string()).returns(),
};

export type StorageStates = {
  /** `problem` is why the last automatic backup failed. */
  backups: BackupList & { problem?: string };
  damage: DamageNotice[];
};
