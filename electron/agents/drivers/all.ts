import { gemini } from './acp/gemini/gemini.ts';
import { opencode } from './acp/opencode/opencode.ts';
import { claude } from './claude/claude.ts';
import { codexDriver } from './codex/codex.ts';
import type { Driver } from './driver.ts';

/** In the order in which they are offered. */
export const DRIVERS: Driver[] = [claude, codexDriver(), gemini, opencode];
