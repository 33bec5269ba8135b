import { Bot } from 'lucide-react';
import { useMain } from '#renderer/app/main-state.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { useRead } from '#renderer/app/use-read.ts';
import type { Finding } from '#renderer/atoms/search/finder.tsx';

async function findTranscripts(text: string, limit: number): Promise<Finding[]> {
  const { searchTranscripts } = await import('#renderer/irene/data/search.ts');
  return (await searchTranscripts(text, limit)).map(({ route, agent, name, snippet }) => ({
    key: route,
    icon: Bot,
    name,
    snippet,
    note: agent,
    run: () => navigate(route),
  }));
}

/** The Irene sessions that mention `text`. */
export function useTranscripts(text: string, limit: number): { findings: Finding[]; isCurrent: boolean } {
  const isWanted = useMain('ireneAgents').all.length > 0 && text.trim() !== '';
  const { value = [], isCurrent } = useRead(['transcripts', isWanted && text, limit], async () =>
    isWanted ? findTranscripts(text, limit) : [],
  );
  return isWanted ? { findings: value, isCurrent } : { findings: [], isCurrent: true };
}
