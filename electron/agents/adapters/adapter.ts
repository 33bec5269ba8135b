import { z } from 'zod';
import type { Environment } from '../discovery/environment.ts';
import { asPlainPrompt } from '../drivers/common.ts';
import type { Driver, Installation, Verdict } from '../drivers/driver.ts';
import type { AgentSetup } from '../turn.ts';
import type { TurnReport } from '../turn-report.ts';

export { ancestry } from '../../storage/paths.ts';
export { findInOrAbove, misreadsAsUrl, option, toolInputSchema } from '../drivers/common.ts';
export type { Installation };

export interface Progress extends TurnReport {
  succeed(): void;
  fail(error: string): void;
  goOn(): void;
}

export interface Launch {
  args: string[];
  env?: Environment;
  input: string;
  outlivesResults?: boolean;
  read(line: string, progress: Progress): void;
  readLog?(line: string, progress: Progress): void;
}

/** An agent that is started for one prompt, and exits. */
export interface Adapter extends Omit<Driver, 'launch'> {
  launch(turn: AgentSetup & { prompt: string; resume?: string }, installation: Installation): Launch;
}

export const tokensSchema = z
  .object({ input_tokens: z.number(), output_tokens: z.number() })
  .transform(({ input_tokens, output_tokens }) => ({ input: input_tokens, output: output_tokens }))
  .catch({ input: 0, output: 0 });

export function asDriver(adapter: Adapter): Driver {
  return {
    ...adapter,
    async launch(request) {
      const { args, env, read, readLog, outlivesResults } = adapter.launch(
        { ...request, prompt: '' },
        request.installation,
      );
      return {
        args,
        env,
        connect(link) {
          const verdict = Promise.withResolvers<Verdict>();
          let grace: NodeJS.Timeout | undefined;
          const progress = (): Progress => ({
            ...link.report,
            succeed: () => {
              if (outlivesResults) grace = setTimeout(verdict.resolve, 1500, { ok: true });
              else verdict.resolve({ ok: true });
            },
            fail: (error) => verdict.resolve({ ok: false, error }),
            goOn: () => clearTimeout(grace),
          });
          return {
            read: (line) => read(line, progress()),
            readLog: (line) => readLog?.(line, progress()),
            async open() {},
            prompt({ text }) {
              (link as unknown as { sendLast(text: string): void }).sendLast(asPlainPrompt(text));
              return verdict.promise;
            },
          };
        },
      };
    },
  };
}
