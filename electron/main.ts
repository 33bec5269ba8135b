import { app } from 'electron';
import { failure, messageOf, success } from '#shared/result.ts';
import { type Command, type Outcome, sendCommand, serveCommands } from './control/socket.ts';
import { startFeatures, startForCommand } from './features.ts';
import { HELP, type LaunchOptions, takeLaunchOptions } from './launch-options.ts';
import { defaultProfile, enterProfile, offerRecovery } from './platform/profile.ts';
import { registerScheme } from './platform/protocol.ts';
import { createShell } from './platform/shell.ts';

/** Prints an outcome, and gives the exit code that goes with it. */
function print(outcome: Outcome): number {
  const text = outcome.ok ? outcome.value : outcome.error;
  const isReport = outcome.ok || outcome.code === 'unhealthy';
  if (text) (isReport ? console.log : console.error)(text);
  return outcome.ok ? 0 : 1;
}

function commandOf({ status, doctor, exportFile }: LaunchOptions): Command | undefined {
  if (status) return { name: 'status' };
  if (doctor) return { name: 'doctor' };
  return exportFile ? { name: 'export', file: exportFile } : undefined;
}

async function start(profile: string, options: LaunchOptions, command: Command | undefined): Promise<void> {
  const shell = createShell(profile);
  if (!command) {
    shell.lifecycle.onQuit(serveCommands(profile, shell.control.run));
    return startFeatures(shell, options);
  }
  // This instance holds the profile, so an ordinary launch meanwhile has to wait for it.
  app.once('second-instance', (_event, _argv, _folder, args) => app.relaunch({ args: args as string[] }));
  startForCommand(shell, options, command);
  shell.quitNow(print(await shell.control.run(command)));
}

/** Gives an outcome when this launch has nothing more to do. All of it happens before Chromium needs a display. */
async function launch(): Promise<Outcome | undefined> {
  const args = process.argv.slice(1);
  const parsed = takeLaunchOptions(args, process.env);
  if (!parsed.ok) return parsed;
  const options = parsed.value;
  if (options.help) return success(HELP);
  if (options.version) return success(app.getVersion());

  const folder = options.profile ?? defaultProfile();
  const command = commandOf(options);
  const answer = command && (await sendCommand(folder, command));
  if (answer) return answer;
  if (options.status) return failure('notRunning', `No instance is running on the profile ${folder}.`);

  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    return failure('noDisplay', 'There is no display. Start the app on a desktop, or under xvfb-run.');
  }

  const profile = enterProfile(folder);
  if (!app.requestSingleInstanceLock(args)) {
    return command ? failure('busy', 'Another launch is using this profile. Try again.') : success('');
  }
  registerScheme();
  app
    .whenReady()
    .then(() => start(profile, options, command))
    .catch(async (thrown) => {
      console.error(messageOf(thrown));
      if (!command && !options.headless) await offerRecovery(thrown);
      app.exit(1);
    });
  return undefined;
}

// Node would warn on every launch that its SQLite is experimental.
process.removeAllListeners('warning');

const outcome = await launch().catch((thrown) => failure('failed', messageOf(thrown)));
if (outcome) app.exit(print(outcome));
