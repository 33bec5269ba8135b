import { Plus, Ticket } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect, useParams } from 'wouter';
import { Button } from '#renderer/ui/button.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { openDialog, startCreating } from '../dialogs.tsx';
import { AtomList } from './atom-list.tsx';
import { LISTS, type ListDefinition } from './lists.ts';

function ListAction({ list, isPrimary }: { list: ListDefinition; isPrimary?: boolean }): ReactNode {
  const look = isPrimary ? ({ variant: 'primary' } as const) : { small: true };
  if (list.name === 'shared') {
    return (
      <Button {...look} icon={Ticket} onClick={() => openDialog({ kind: 'invite' })}>
        Accept an invite
      </Button>
    );
  }
  if (!list.creates) return null;
  return (
    <Button {...look} icon={Plus} onClick={() => startCreating(list)}>
      New {list.creates}
    </Button>
  );
}

export function ListScreen(): ReactNode {
  const { name } = useParams();
  const list = LISTS.find((each) => each.name === name);
  if (!list) return <Redirect to="/list/all" replace />;
  return (
    <Page fill title={list.title} actions={<ListAction list={list} />}>
      <AtomList key={list.name} list={list} emptyAction={<ListAction list={list} isPrimary />} />
    </Page>
  );
}
