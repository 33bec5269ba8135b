import { type ReactNode, useEffect, useState } from 'react';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { call } from '#shared/ipc/client.ts';

/** `undefined` until the main process has answered. */
function useHasKeyring(): boolean | undefined {
  const [hasKeyring, setHasKeyring] = useState<boolean>();
  useEffect(() => void call('workspaces.hasKeyring').then(setHasKeyring), []);
  return hasKeyring;
}

/** Shown only on a computer with no keyring. */
export function PrivateFileChoice(props: { checked: boolean; onChange(checked: boolean): void }): ReactNode {
  if (useHasKeyring() !== false) return null;
  return (
    <Checkbox
      label="Remember it in a private file"
      hint="This computer has no keyring. The file is not encrypted, so programs that you run could read it. Otherwise you sign in again after each start."
      {...props}
    />
  );
}
