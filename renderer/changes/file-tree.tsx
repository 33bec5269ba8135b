import { Check, ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import { useLongScroll } from '#renderer/ui/use-long-scroll.ts';
import { type ShownFile, statusOf } from '#shared/ipc/changes.ts';
import styles from './changes.module.css';
import { LineCounts } from './line-counts.tsx';
import type { Seen } from './use-changes.ts';

const ROW_HEIGHT = 28;
const SPARE_ROWS = 8;
const LETTERS = { added: 'A', deleted: 'D', renamed: 'R', changed: 'M' };

interface TreeRow {
  path: string;
  name: string;
  depth: number;
  /** A row without one is a folder. */
  file?: ShownFile;
}

/** Folders come before files. A folder that holds only one other shares its row. */
function rowsOf(files: ShownFile[], prefix = '', depth = 0): TreeRow[] {
  const folderOf = ({ path }: ShownFile): string => path.slice(0, path.indexOf('/', prefix.length) + 1);
  const groups = Map.groupBy(files, folderOf);
  const inFolders = [...groups].flatMap(([path, inside]) => {
    if (!path) return [];
    let end = path;
    for (;;) {
      const next = inside[0]?.path.slice(0, inside[0].path.indexOf('/', end.length) + 1);
      if (!next || !inside.every((file) => file.path.startsWith(next))) break;
      end = next;
    }
    return [{ path: end, name: end.slice(prefix.length, -1), depth }, ...rowsOf(inside, end, depth + 1)];
  });
  const here = (groups.get('') ?? []).map((file) => ({
    path: file.path,
    name: file.path.slice(prefix.length),
    depth,
    file,
  }));
  return [...inFolders, ...here];
}

/** The rows of the tree, and its files in the same order. */
export function useTree(files: ShownFile[]): { rows: TreeRow[]; ordered: ShownFile[] } {
  return useMemo(() => {
    const rows = rowsOf(files);
    return { rows, ordered: rows.flatMap(({ file }) => file ?? []) };
  }, [files]);
}

interface FileTreeProps {
  rows: TreeRow[];
  selected: string;
  seen: Seen;
  onSelect(path: string): void;
}

export function FileTree({ rows: all, selected, seen, onSelect }: FileTreeProps): ReactNode {
  const scroller = useRef<HTMLElement & HTMLDivElement>(null);
  const [closed, setClosed] = useState<string[]>([]);
  const rows = useMemo(
    () => all.filter(({ path }) => !closed.some((folder) => path !== folder && path.startsWith(folder))),
    [all, closed],
  );
  const { top, viewHeight, elementHeight, shift, reveal, onScroll } = useLongScroll(
    scroller,
    rows.length * ROW_HEIGHT,
    0,
  );
  const start = Math.max(0, Math.floor(top / ROW_HEIGHT) - SPARE_ROWS);
  const shown = rows.slice(start, Math.ceil((top + viewHeight) / ROW_HEIGHT) + SPARE_ROWS);

  const show = useEffectEvent((path: string) => {
    const index = rows.findIndex((row) => row.path === path);
    if (index < 0) setClosed(closed.filter((folder) => !path.startsWith(folder)));
    else if (viewHeight > 0) reveal(index * ROW_HEIGHT, (index + 1) * ROW_HEIGHT);
  });
  useEffect(() => show(selected), [selected]);
  const toggle = (path: string): void =>
    setClosed(closed.includes(path) ? closed.filter((folder) => folder !== path) : [...closed, path]);

  return (
    <nav ref={scroller} className={styles.tree} aria-label="Changed files" onScroll={onScroll}>
      <div style={{ height: elementHeight }}>
        {shown.map(({ path, name, depth, file }, index) => (
          <button
            key={path}
            type="button"
            title={path}
            aria-current={path === selected || undefined}
            aria-expanded={file ? undefined : !closed.includes(path)}
            data-undone={file?.isUndone || undefined}
            style={{ top: (start + index) * ROW_HEIGHT + shift, paddingLeft: 10 + depth * 12 }}
            onClick={() => (file ? onSelect(path) : toggle(path))}
          >
            {file ? (
              <abbr title={statusOf(file)}>{LETTERS[statusOf(file)]}</abbr>
            ) : closed.includes(path) ? (
              <ChevronRight />
            ) : (
              <ChevronDown />
            )}
            <span className={styles.name}>{name}</span>
            {file &&
              (seen.has(file) ? (
                <Check role="img" aria-hidden={false} aria-label="Seen" />
              ) : (
                <LineCounts lines={file.lines} />
              ))}
          </button>
        ))}
      </div>
    </nav>
  );
}
