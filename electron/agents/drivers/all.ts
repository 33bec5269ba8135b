import { asDriver } from '../adapters/adapter.ts';
import { codex } from '../adapters/codex.ts';
import { gemini } from './acp/gemini/gemini.ts';
import { opencode } from './acp/opencode/opencode.ts';
import { claude } from './claude/claude.ts';
import type { Driver } from './driver.ts';

/** In the order in which they are offered. */
export const DRIVERS: Driver[] = [claude, asDriver(codex), gemini, opencode];
