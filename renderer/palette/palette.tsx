import { type ReactNode, use, useState } from 'react';
import { FeaturesContext } from '#renderer/app/features-context.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { atomRoute } from '#renderer/atoms/model/route.ts';
import { inWords } from '#renderer/atoms/model/title.ts';
import { Finder } from '#renderer/atoms/search/finder.tsx';
import { findingOf, useSearch } from '#renderer/atoms/search/use-search.ts';
import { useList } from '#renderer/atoms/use-replica.ts';
import { Select } from '#renderer/ui/fields.tsx';
import { Grow } from '#renderer/ui/layout.tsx';
import { Kbd } from '#renderer/ui/states.tsx';
import { findCommands } from './commands.ts';
import { useTranscripts } from './use-transcripts.ts';

const MAX_HITS = 30;
/** For a group that must leave room for the others. */
const FEW = 5;

const TYPE = 'type:';
type Scope = 'everything' | 'commands' | 'irene' | `${typeof TYPE}${string}`;

function ScopeFilter({ scope, onChange }: { scope: Scope; onChange(scope: Scope): void }): ReactNode {
  const held = useList({ source: { kind: 'all' }, limit: 0 })?.typeCounts ?? {};
  const types = Object.keys(held).filter((type) => type !== 'secret');
  return (
    <Select<Scope>
      small
      aria-label="Search in"
      value={scope}
      options={[
        { value: 'everything', label: 'Everything' },
        { value: 'commands', label: 'Commands' },
        { value: 'irene', label: 'Irene sessions' },
        ...types.sort().map((type) => ({ value: `${TYPE}${type}` as const, label: inWords(type) })),
      ]}
      onChange={onChange}
      // Or the list of findings would take the arrow keys.
      onKeyDown={(event) => event.key.startsWith('Arrow') && event.stopPropagation()}
    />
  );
}

export default function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [text, setText] = useState('');
  const [scope, setScope] = useState<Scope>('everything');
  const isTyped = text.trim() !== '';
  const isWide = scope === 'everything';

  const types = isWide ? undefined : scope.startsWith(TYPE) ? [scope.slice(TYPE.length)] : [];
  const atoms = useSearch({ text, types, limit: isWide && !isTyped ? FEW : MAX_HITS });
  const transcripts = useTranscripts(isWide || scope === 'irene' ? text : '', isWide ? FEW : MAX_HITS);
  const allCommands = use(FeaturesContext).flatMap((feature) => feature.commands ?? []);
  const commands = isWide || scope === 'commands' ? findCommands(allCommands, text) : [];

  const atomGroup = {
    heading: isTyped ? 'Workspace' : 'Recently updated',
    findings: atoms.hits.map((hit) => findingOf(hit, () => navigate(atomRoute(hit.atom.id)))),
  };
  const commandGroup = { heading: 'Commands', findings: isWide && isTyped ? commands.slice(0, FEW) : commands };
  const ireneGroup = { heading: 'Irene sessions', findings: transcripts.findings };
  // A command that is called what was typed leads; one that only has it as a keyword yields to the user's own things.
  const isCommandNamed = (commands[0]?.name.ranges.length ?? 0) > 0;

  return (
    <Finder
      title="Search or run a command"
      text={text}
      onText={setText}
      groups={isCommandNamed ? [commandGroup, atomGroup, ireneGroup] : [atomGroup, ireneGroup, commandGroup]}
      isCurrent={isCommandNamed || (atoms.isCurrent && transcripts.isCurrent)}
      empty={isTyped ? 'Nothing matches. Try fewer or shorter words.' : 'Type to search.'}
      filter={<ScopeFilter scope={scope} onChange={setScope} />}
      footer={
        <>
          <Kbd>↑ ↓</Kbd> Choose <Kbd>Enter</Kbd> Open <Kbd>Tab</Kbd> Filter
          <Grow />
          {!atoms.isComplete && 'Still indexing: more may follow'}
        </>
      }
      onClose={onClose}
    />
  );
}
