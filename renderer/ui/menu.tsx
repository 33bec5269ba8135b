import { Check, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import styles from './menu.module.css';

export interface MenuItem {
  label: string;
  detail?: string;
  icon?: LucideIcon;
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  run(): void;
}

interface MenuProps {
  /** A button. */
  trigger: ReactElement;
  /** False entries are left out, so that items can be conditional. */
  items: (MenuItem | 'separator' | false | undefined)[];
  align?: 'start' | 'end';
}

export function Menu({ trigger, items, align = 'end' }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Content className={styles.menu} align={align} sideOffset={4} collisionPadding={8} loop>
        {items.map((item, position) => {
          const key = position;
          if (!item) return null;
          if (item === 'separator') return <DropdownMenu.Separator key={key} className={styles.separator} />;
          return (
            <DropdownMenu.Item
              key={key}
              className={styles.item}
              data-danger={item.danger}
              disabled={item.disabled}
              onSelect={item.run}
            >
              {item.icon && <item.icon />}
              <span>
                {item.label}
                {item.detail && <small>{item.detail}</small>}
              </span>
              {item.checked && <Check aria-label="selected" />}
            </DropdownMenu.Item>
          );
        })}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
