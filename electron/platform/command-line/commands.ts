import type { Check } from '#shared/ipc/app.ts';
import { failure, messageOf, success } from '#shared/result.ts';
import type { Control, Say } from '../../services.ts';
import type { Outcome } from './outcome.ts';
import type { Command } from './socket.ts';

export interface Commands extends Control {
  run(command: Command, say: Say): Promise<Outcome>;
  runChecks(): Promise<Check[]>;
}

function describe({ name, ok, detail, remedy }: Check): string {
  return `${ok ? 'ok  ' : 'FAIL'}  ${name}: ${detail}${!ok && remedy ? `\n      ${remedy}` : ''}`;
}

/** Collects what each feature adds to `--status`, `--export` and `--doctor`. */
export function createCommands(): Commands {
  const statusParts: Parameters<Control['addStatus']>[0][] = [];
  const checkers: Parameters<Control['addChecks']>[0][] = [];
  const exporter = Promise.withResolvers<(file: string, say: Say) => Promise<void>>();

  const runChecks = async (): Promise<Check[]> => (await Promise.all(checkers.map((check) => check()))).flat();

  async function run(command: Command, say: Say): Promise<Outcome> {
    switch (command.name) {
      case 'status':
        return success(JSON.stringify(Object.assign({}, ...statusParts.map((part) => part()))));
      case 'export':
        await (await exporter.promise)(command.file, say);
        return success('');
      case 'doctor': {
        const checks = await runChecks();
        const report = checks.map(describe).join('\n');
        return checks.every(({ ok }) => ok) ? success(report) : failure('unhealthy', report);
      }
    }
  }

  return {
    addStatus: (part) => statusParts.push(part),
    addChecks: (checker) => checkers.push(checker),
    onExport: exporter.resolve,
    runChecks,
    run: (command, say) => run(command, say).catch((thrown) => failure('failed', messageOf(thrown))),
  };
}
