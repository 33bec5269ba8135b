import type { Atom } from '#shared/worklyn/atom.ts';

/** The contract names no metadata but `dueDate`, so any other key may be absent or hold anything. */
export function textAt({ metadata }: Atom, key: string): string | undefined {
  const value = metadata?.[key];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function isSample({ metadata }: Atom): boolean {
  return metadata?.sample === true;
}

export function contactKindOf(address: string): 'email' | 'phone' | undefined {
  if (/^[^\s@]+@[^\s@]+$/.test(address)) return 'email';
  return /^\+?[\d\s().-]{3,}$/.test(address) ? 'phone' : undefined;
}
