import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { MOD, useShortcut } from '#renderer/ui/keyboard.ts';
import { HeldTyping, onDemand, preloadOnFirstUse } from '#renderer/ui/on-demand.tsx';
import { SidebarButton } from '#renderer/ui/sidebar.tsx';
import { Kbd } from '#renderer/ui/states.tsx';

const Palette = onDemand(() => import('./palette.tsx'), <HeldTyping />);
preloadOnFirstUse(Palette);

function SearchEntry(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useShortcut('mod+k', () => setOpen(!isOpen));
  return (
    <>
      <SidebarButton icon={Search} label="Search" trailing={<Kbd>{MOD} K</Kbd>} onClick={() => setOpen(true)} />
      {isOpen && <Palette onClose={() => setOpen(false)} />}
    </>
  );
}

export const feature: Feature = { sidebar: { top: SearchEntry } };
