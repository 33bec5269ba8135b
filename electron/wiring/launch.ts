import { hash } from 'node:crypto';
import { app, Menu } from 'electron';
import { failure, messageOf, success } from '#shared/result.ts';
import type { LaunchOptions } from '../launch-options.ts';
import { type Outcome, print } from '../platform/command-line/outcome.ts';
import type { Command } from '../platform/command-line/socket.ts';
import { keepNetworkInProcess } from '../platform/network.ts';
import { enterProfile, offerRecovery } from '../platform/profile.ts';
import { registerScheme } from '../platform/protocol.ts';
import { createShell, type Shell } from '../platform/shell.ts';

function commandOf({ status, doctor, exportFile }: LaunchOptions): Command | undefined {
  if (status) return { name: 'status' };
  if (doctor) return { name: 'doctor' };
  return exportFile ? { name: 'export', file: exportFile } : undefined;
}

/** Launches of one kind show the same workspaces. It is too short to tell anything about a token. */
function kindOf({ local, worklyn }: LaunchOptions): string {
  return hash('sha256', JSON.stringify([local, worklyn])).slice(0, 8);
}

async function runAlone(shell: Shell, options: LaunchOptions, command: Command): Promise<void> {
  // This instance holds the profile, so an ordinary launch meanwhile has to wait for it.
  app.once('second-instance', (_event, _argv, _folder, args) => app.relaunch({ args: args as string[] }));
  const { startForCommand } = await import('./one-command.ts');
  startForCommand(shell, options, command);
  shell.quitNow(print(await shell.control.run(command, console.error)));
}

async function runApp(shell: Shell, options: LaunchOptions): Promise<void> {
  // This thread serves and presents the page, so a window comes before the rest is loaded. With none, errands do.
  if (!options.hidden) await shell.openEarly();
  const { startApp } = await import('./app.ts');
  await startApp(shell, options);
}

async function start(profile: string, options: LaunchOptions, command: Command | undefined): Promise<void> {
  await app.whenReady();
  let shell: Shell | undefined;
  try {
    shell = createShell(profile, kindOf(options));
    await (command ? runAlone(shell, options, command) : runApp(shell, options));
  } catch (thrown) {
    console.error(messageOf(thrown));
    shell?.withdraw(thrown);
    if (!command && !options.headless) await offerRecovery(thrown);
    if (shell) shell.quitNow(1);
    else app.exit(1);
  }
}

/** Hands over to the instance that runs on the profile, or becomes it. Gives an outcome when nothing is left to do. */
export async function launch(folder: string, options: LaunchOptions): Promise<Outcome | undefined> {
  const command = commandOf(options);
  const answer =
    command && (await (await import('../platform/command-line/socket.ts')).sendCommand(folder, command, console.error));
  if (answer) return answer;
  if (options.status) return failure('notRunning', `No instance is running on the profile ${folder}.`);
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    return failure('noDisplay', 'There is no display. Start the app on a desktop, or under xvfb-run.');
  }

  const profile = enterProfile(folder);
  if (!app.requestSingleInstanceLock(process.argv.slice(1))) {
    return command ? failure('busy', 'Another launch is using this profile. Try again.') : success('');
  }
  registerScheme();
  keepNetworkInProcess();
  // Or Electron would first build a menu of its own.
  Menu.setApplicationMenu(null);
  void start(profile, options, command);
  return undefined;
}
