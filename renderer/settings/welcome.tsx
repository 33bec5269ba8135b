import { Cloud, Laptop, type LucideIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import logo from '#renderer/app/logo.png';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { Muted, Row } from '#renderer/ui/layout.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import styles from './settings.module.css';
import { SignInForm } from './sign-in-form.tsx';

function Choice({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }): ReactNode {
  return (
    <section className={styles.choice}>
      <Row>
        <Icon />
        <h2>{title}</h2>
      </Row>
      {children}
    </section>
  );
}

export default function Welcome(): ReactNode {
  const { all, connecting } = useMain('workspaces');
  const [signingIn, setSigningIn] = useState(false);
  const [sample, setSample] = useState(true);
  const openLocal = useAction(() => call('workspaces.openLocal', { sample }));

  if (connecting && !connecting.error) return <Loading>Connecting to {connecting.url}…</Loading>;
  return (
    <main className={styles.welcome}>
      <div>
        <header>
          <img src={logo} alt="" width={48} height={48} />
          <h1>Worklyn Companion</h1>
          <Muted>Run errands on this computer from anywhere, and keep all your work with you offline.</Muted>
        </header>
        {connecting && (
          <Notice tone="danger">
            {connecting.url}: {connecting.error}
          </Notice>
        )}
        {all
          .filter(({ kind }) => kind === 'server')
          .map(({ id, label }) => (
            <Button key={id} onClick={() => call('workspaces.show', id)}>
              Open {label}
            </Button>
          ))}
        {signingIn ? (
          <Choice icon={Cloud} title="Sign in to a Worklyn server">
            <SignInForm onCancel={() => setSigningIn(false)} />
          </Choice>
        ) : (
          <>
            <Choice icon={Laptop} title="Work on this computer">
              <Muted>No account needed. Your work is stored here.</Muted>
              <Checkbox label="Start with a small sample" checked={sample} onChange={setSample} />
              {openLocal.failed && <Notice tone="danger">{openLocal.failed.error}</Notice>}
              <Button autoFocus variant="primary" busy={openLocal.busy} onClick={() => openLocal.run()}>
                Open the local workspace
              </Button>
            </Choice>
            <Choice icon={Cloud} title="Use a Worklyn account">
              <Muted>Sync your tasks, notes and messages, and let this computer take errands.</Muted>
              <Button onClick={() => setSigningIn(true)}>Sign in to a server</Button>
            </Choice>
          </>
        )}
        <Button small variant="ghost" className={styles.quit} onClick={() => call('app.quit')}>
          Quit
        </Button>
      </div>
    </main>
  );
}
