import { expect, test } from 'vitest';
import { findFolderCycles } from '../../../build/folder-order.mjs';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { write } from '../changes/folders.ts';

function cyclesIn(files) {
  const root = scratchFolder();
  write(root, { 'electron/main.ts': '', 'renderer/main.tsx': '', 'shared/result.ts': '', ...files });
  return findFolderCycles(root);
}

test.each([
  "import { a } from '../../inbox/read.ts';",
  "import type { A } from '#renderer/inbox/read.ts';",
  "const read = () => import('../../inbox/read.ts');",
])('names two folders that import each other through different files: %s', (line) => {
  const files = { 'renderer/inbox/screen.tsx': "import '../atoms/title.ts';", 'renderer/atoms/list/row.ts': line };
  expect(cyclesIn(files)).toEqual([
    `renderer/atoms and renderer/inbox import each other:
  renderer/atoms/list/row.ts imports renderer/inbox/read.ts
  renderer/inbox/screen.tsx imports renderer/atoms/title.ts`,
  ]);
});

test('lets imports run one way, and both ways between a folder and its parts', () => {
  const files = {
    'renderer/inbox/screen.tsx': "import '../atoms/title.ts';",
    'renderer/atoms/feature.tsx': "import './list/row.ts';",
    'renderer/atoms/list/row.ts': "import '../title.ts';",
  };
  expect(cyclesIn(files)).toEqual([]);
});
