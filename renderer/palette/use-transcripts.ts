import { Bot } from 'lucide-react';
import { useEffect, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { navigate } from '#renderer/app/navigation.ts';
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
  const [found, setFound] = useState({ text: '', findings: [] as Finding[] });
  const isWanted = useMain('ireneAgents').all.length > 0 && text.trim() !== '';
  useEffect(() => {
    let isLatest = true;
    if (isWanted) void findTranscripts(text, limit).then((findings) => isLatest && setFound({ text, findings }));
    return () => {
      isLatest = false;
    };
  }, [text, limit, isWanted]);
  return isWanted ? { findings: found.findings, isCurrent: found.text === text } : { findings: [], isCurrent: true };
}
