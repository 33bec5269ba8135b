import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SAMPLE_FILES = {
  'README.md': `# Sample folder

Worklyn Companion made this folder so that you can try an errand without risk.
An agent may read and change what is in it. Delete it whenever you like.
`,
  'plan.md': `# Spring workshop

- [x] Choose a date
- [ ] Book a room
- [ ] Send the invitations
`,
  'budget.csv': 'item,cost\nroom,240\nlunch,180\nprinting,35\n',
};

/** Makes `folder` with a few files to try the built-in agent on. A folder that exists is left as it is. */
export function makeSampleFolder(folder: string): void {
  const wasMade = mkdirSync(folder, { recursive: true }) !== undefined;
  if (!wasMade) return;
  for (const [name, content] of Object.entries(SAMPLE_FILES)) writeFileSync(join(folder, name), content);
}
