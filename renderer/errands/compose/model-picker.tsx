import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { Input } from '#renderer/ui/fields.tsx';
import { Menu } from '#renderer/ui/menu.tsx';
import styles from './compose.module.css';

const DEFAULT = { id: '', label: 'Default model' };

interface ModelPickerProps {
  /** Empty for the agent's default. */
  model: string;
  models: { id: string; label: string }[] | undefined;
  /** For the composer, where it has no label or box of its own. */
  small?: boolean;
  onChange(model: string): void;
}

/** Lists the models that the agent names. Any other can be typed. */
export function ModelPicker({ model, models = [], small, onChange }: ModelPickerProps): ReactNode {
  const items = [DEFAULT, ...models].map(({ id, label }) => ({
    label,
    detail: id === label.toLowerCase() ? undefined : id,
    checked: id === model.trim(),
    run: () => onChange(id),
  }));
  return (
    <div className={styles.model} data-small={small || undefined}>
      <Input
        bare={small}
        aria-label={small ? 'Model' : undefined}
        value={model}
        placeholder={DEFAULT.label}
        spellCheck={false}
        // In the composer, Enter here would send the message.
        onKeyDown={(event) => small && event.key === 'Enter' && event.preventDefault()}
        onChange={({ target }) => onChange(target.value)}
      />
      {models.length > 0 && (
        <Menu trigger={<IconButton small icon={ChevronDown} label="Pick from the list" />} items={items} />
      )}
    </div>
  );
}
