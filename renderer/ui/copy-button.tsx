import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '#shared/ipc/client.ts';
import { IconButton } from './button.tsx';

/** Copies through the main process, since the page has no clipboard permission. */
export function CopyButton({
  text,
  label = 'Copy',
  className,
}: {
  text: string;
  label?: string;
  className?: string;
}): ReactNode {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      small
      className={className}
      icon={copied ? Check : Copy}
      label={copied ? 'Copied' : label}
      onClick={() => call('app.copy', text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
      onPointerLeave={() => setCopied(false)}
    />
  );
}
