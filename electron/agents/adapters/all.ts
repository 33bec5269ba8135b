import type { Adapter } from './adapter.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

/** In the order in which they are offered. */
export const ADAPTERS: Adapter[] = [claude, codex, gemini, opencode];
