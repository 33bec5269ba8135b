import { Command } from 'cmdk';
import { type LucideIcon, Search } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { Highlighted } from '#renderer/replica/api.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import styles from './finder.module.css';

export interface Finding {
  key: string;
  icon: LucideIcon;
  name: Highlighted;
  snippet?: Highlighted;
  /** What kind of thing it is. */
  note?: string;
  run(): void;
}

interface FinderProps {
  title: string;
  text: string;
  onText(text: string): void;
  groups: { heading: string; findings: Finding[] }[];
  /** False while the findings are still those of an earlier text. */
  isCurrent: boolean;
  /** Shown when there are no findings. */
  empty: ReactNode;
  filter?: ReactNode;
  footer?: ReactNode;
  onClose(): void;
}

export const plain = (text: string): Highlighted => ({ text, ranges: [] });

function Marked({ of: { text, ranges } }: { of: Highlighted }): ReactNode {
  const parts = ranges.flatMap(([start, end], at) => [
    text.slice(ranges[at - 1]?.[1] ?? 0, start),
    <mark key={start}>{text.slice(start, end)}</mark>,
  ]);
  return [...parts, text.slice(ranges.at(-1)?.[1] ?? 0)];
}

/** A dialog with a search field and findings to choose from. The caller does the searching. */
export function Finder(props: FinderProps): ReactNode {
  const { title, text, onText, groups, isCurrent, empty, filter, footer, onClose } = props;
  const [selectedKey, select] = useState<string>();
  const [wantsFirst, setWantsFirst] = useState(false);
  const findings = groups.flatMap((group) => group.findings);
  // cmdk trims values and puts them in selectors, so it gets each key encoded.
  const itemValue = ({ key }: Finding): string => encodeURIComponent(key.toWellFormed());
  const selected = findings.find((finding) => itemValue(finding) === selectedKey) ?? findings[0];

  function choose(finding: Finding): void {
    onClose();
    finding.run();
  }

  useEffect(() => {
    if (!isCurrent) return select(undefined);
    if (wantsFirst && findings[0]) choose(findings[0]);
    setWantsFirst(false);
  });

  return (
    <Dialog plain wide title={title} onClose={onClose}>
      <Command
        label={title}
        className={styles.finder}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={selected ? itemValue(selected) : ''}
        onValueChange={select}
      >
        <div className={styles.head}>
          <Search />
          <Command.Input
            data-autofocus
            placeholder={`${title}…`}
            value={text}
            onValueChange={(next) => {
              select(undefined);
              onText(next);
            }}
            onKeyDown={(event) => {
              // A quick Enter means the first finding for what was typed, not for what is still on screen.
              if (event.key !== 'Enter' || isCurrent) return;
              event.preventDefault();
              setWantsFirst(true);
            }}
          />
          {filter}
        </div>
        <Command.List label="Results" className={styles.list} hidden={findings.length === 0}>
          {groups
            .filter((group) => group.findings.length > 0)
            .map((group) => (
              <Command.Group key={group.heading} heading={group.heading}>
                {group.findings.map((finding) => (
                  <Command.Item key={finding.key} value={itemValue(finding)} onSelect={() => choose(finding)}>
                    <finding.icon />
                    <div className={styles.text}>
                      <div>
                        <Marked of={finding.name} />
                      </div>
                      {finding.snippet?.text && (
                        <small>
                          <Marked of={finding.snippet} />
                        </small>
                      )}
                    </div>
                    {finding.note && <small>{finding.note}</small>}
                  </Command.Item>
                ))}
              </Command.Group>
            ))}
        </Command.List>
        {findings.length === 0 && (
          <div role="status" className={styles.empty}>
            {isCurrent ? empty : 'Searching…'}
          </div>
        )}
        {footer && <div className={styles.footer}>{footer}</div>}
      </Command>
    </Dialog>
  );
}
