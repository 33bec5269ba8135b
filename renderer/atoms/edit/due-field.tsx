import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { Input } from '#renderer/ui/fields.tsx';
import type { DueDate } from '#shared/worklyn/atom.ts';
import styles from './edit.module.css';

const pad = (value: number, digits = 2): string => String(value).padStart(digits, '0');

interface PartProps {
  type: 'date' | 'time';
  label: string;
  value: string;
  /** Gives the numbers of a whole value, or none once the field has been emptied. */
  onChange(numbers: number[]): void;
}

/** Keeps its own text while it has the focus, since a half-typed date must be neither saved nor put right. */
function Part({ type, label, value, onChange }: PartProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  return (
    <Input
      type={type}
      aria-label={label}
      min={type === 'date' ? '1000-01-01' : undefined}
      max={type === 'date' ? '9999-12-31' : undefined}
      value={typed ?? value}
      onChange={({ target }) => {
        setTyped(target.value);
        const { badInput, rangeUnderflow } = target.validity;
        if (!badInput && !rangeUnderflow) onChange(target.value.match(/\d+/g)?.map(Number) ?? []);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}

interface DueFieldProps {
  value: DueDate | undefined;
  onChange(value: DueDate | undefined): void;
}

export function DueField({ value, onChange }: DueFieldProps): ReactNode {
  return (
    <div className={styles.due}>
      <Part
        type="date"
        label="Due date"
        value={value ? `${pad(value.year, 4)}-${pad(value.month)}-${pad(value.day)}` : ''}
        onChange={([year, month, day]) => onChange(year && month && day ? { ...value, year, month, day } : undefined)}
      />
      {value && (
        <>
          <Part
            type="time"
            label="Due time"
            value={value.hour === undefined ? '' : `${pad(value.hour)}:${pad(value.minute ?? 0)}`}
            onChange={([hour, minute]) => {
              const { year, month, day } = value;
              onChange({ year, month, day, ...(hour !== undefined && { hour, minute }) });
            }}
          />
          <IconButton small icon={X} label="Remove the due date" onClick={() => onChange(undefined)} />
        </>
      )}
    </div>
  );
}
