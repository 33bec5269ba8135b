import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { call } from '#shared/ipc/client.ts';

/** Shown only on a computer with no keyring. */
export function PrivateFileChoice(props: { checked: boolean; onChange(checked: boolean): void }): ReactNode {
  const { value: hasKeyring } = useRead(['has-keyring'], () => call('workspaces.hasKeyring'));
  if (hasKeyring !== false) return null;
  return (
    <Checkbox
      label="Remember it in a private file"
      hint="This computer has no keyring. The file is not encrypted, so programs that you run could read it. Otherwise you sign in again after each start."
      {...props}
    />
  );
}
