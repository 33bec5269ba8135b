import { Columns2, Rows2, SquareArrowOutUpRight, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { toastFailure } from '#renderer/errands/actions.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { useShortcut } from '#renderer/ui/keyboard.ts';
import { Badge, Kbd } from '#renderer/ui/states.tsx';
import type { ChangesScope, ChangesView, ShownFile } from '#shared/ipc/changes.ts';
import { call } from '#shared/ipc/client.ts';
import styles from './changes.module.css';
import { CommentPanel, useComments } from './comments.tsx';
import { FileContent } from './file-content.tsx';
import { FileTree, useTree } from './file-tree.tsx';
import { LineCounts } from './line-counts.tsx';
import { useSeen } from './use-changes.ts';
import type { Undo } from './use-undo.tsx';

const SPLIT_KEY = 'changes-split-v1';

/** The tree of changed files beside one file's diff. `view` has at least one file. */
export function Review({ scope, view, undo }: { scope: ChangesScope; view: ChangesView; undo: Undo }): ReactNode {
  const { rows, ordered } = useTree(view.files);
  const [chosen, setChosen] = useState<string>();
  const [isSplit, setSplit] = useState(() => localStorage.getItem(SPLIT_KEY) === 'true');
  const seen = useSeen(scope);
  const comments = useComments(scope.conversation);
  const index = Math.max(
    0,
    ordered.findIndex(({ path }) => path === chosen),
  );
  const file = ordered[index] as ShownFile;
  const { path, oldPath, isUndone } = file;

  const move = (step: number): void => setChosen((ordered[index + step] ?? file).path);
  const open = (): Promise<void> => toastFailure(call('changes.open', { ...scope, path }));
  function toggleSplit(): void {
    localStorage.setItem(SPLIT_KEY, String(!isSplit));
    setSplit(!isSplit);
  }
  useShortcut('j', () => move(1));
  useShortcut('k', () => move(-1));
  useShortcut('s', toggleSplit);
  useShortcut('o', open);
  useShortcut('v', () => {
    seen.set(file, !seen.has(file));
    if (!seen.has(file)) move(1);
  });

  return (
    <div className={styles.review}>
      <aside>
        <FileTree rows={rows} selected={path} seen={seen} onSelect={setChosen} />
        <footer>
          <span>
            {ordered.filter(seen.has).length.toLocaleString()} of {ordered.length.toLocaleString()} seen
          </span>
          <span>
            <Kbd>J</Kbd> <Kbd>K</Kbd> move <Kbd>V</Kbd> seen
          </span>
          <span>Click a line’s number to comment.</span>
        </footer>
      </aside>
      <section aria-label="Diff">
        <header>
          <h2 className={styles.name} title={path}>
            {path}
          </h2>
          {isUndone ? <Badge>Undone</Badge> : <LineCounts lines={file.lines} />}
          <Checkbox label="Seen" checked={seen.has(file)} onChange={(isSeen) => seen.set(file, isSeen)} />
          <IconButton
            small
            icon={isSplit ? Rows2 : Columns2}
            label={isSplit ? 'Show unified (S)' : 'Show side by side (S)'}
            onClick={toggleSplit}
          />
          <IconButton small icon={SquareArrowOutUpRight} label="Open in your editor (O)" onClick={open} />
          <IconButton
            small
            icon={Undo2}
            label="Undo this file"
            disabled={isUndone || !view.canUndo}
            onClick={() =>
              undo.run({ paths: oldPath ? [path, oldPath] : [path], done: `Undid the changes to ${path}.` })
            }
          />
        </header>
        <FileContent
          key={path}
          {...{ scope, file, isSplit }}
          onComment={(place) => comments.start({ ...place, path })}
        />
        <CommentPanel comments={comments} runId={view.runIds.at(-1) ?? ''} />
      </section>
    </div>
  );
}
