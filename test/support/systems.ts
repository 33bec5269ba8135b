// Vitest loads this before each file, to skip what cannot run on this system.
import { beforeEach } from 'vitest';

const NEEDS = [
  {
    isMet: process.platform === 'linux',
    files: /agents\/windows\.test/,
    reason: 'Its stand-ins for cmd.exe and PowerShell read /proc.',
  },
  {
    isMet: process.platform === 'linux',
    files: /agents\/discovery\.test/,
    reason: 'It uses sh as the login shell, and would find the agents that Homebrew has installed.',
  },
  {
    isMet: process.platform !== 'win32',
    files: /unit\/(agents|errands|local-irene)\/|local\/host\.test|secrets\.test/,
    reason: 'It needs #! scripts, signals, symbolic links or file modes.',
  },
];

beforeEach(({ task, skip }) => {
  for (const { isMet, files, reason } of NEEDS) skip(!isMet && files.test(task.file.filepath), reason);
});
