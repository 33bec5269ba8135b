import { asDriver } from '../adapters/adapter.ts';
import { codex } from '../adapters/codex.ts';
import { gemini } from '../adapters/gemini.ts';
import { opencode } from '../adapters/opencode.ts';
import { claude } from './claude/claude.ts';
import type { Driver } from './driver.ts';

/** In the order in which they are offered. */
export const DRIVERS: Driver[] = [claude, asDriver(codex), asDriver(gemini), asDriver(opencode)];
