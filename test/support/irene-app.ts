import { test as base, expect } from './app.ts';
import { ScriptedIrene, type ScriptedSession } from './scripted-irene.ts';

/** `irene` is a scripted agent, and `start` launches the app connected to it, on the page of `session` if one is given. */
export const test = base.extend({
  irene: async ({}, use) => {
    const irene = await new ScriptedIrene('key').listen();
    await use(irene);
    irene.goOffline();
  },
  start: async ({ launch, irene }, use) => {
    await use(async (session?: ScriptedSession) => {
      const app = await launch({ args: ['--local'], env: { IRENE_URL: irene.url, IRENE_KEY: ScriptedIrene.KEY } });
      const { page } = app;
      const agentId = (await app.state('ireneAgents')).all.find(({ source }) => source === 'environment').id;
      const open = (shown?: ScriptedSession) => app.go(`/irene/${agentId}${shown ? `/${shown.id}` : ''}`);
      await expect(page.getByRole('navigation', { name: 'Sidebar' })).toBeVisible();
      await open(session);
      const field = page.getByRole('textbox', { name: 'Message' });
      return {
        ...app,
        agentId,
        open,
        field,
        log: page.getByRole('log'),
        button: (name: string) => page.getByRole('button', { name, exact: true }),
        async send(text: string) {
          await field.fill(text);
          await field.press('Enter');
          await expect(field).toHaveValue('');
        },
      };
    });
  },
});

/** Fills a session with turns of five records each: a question, a tool call, its result, a reply and the end. */
export function addHistory(session: ScriptedSession, turns: number): void {
  for (let turn = 0; turn < turns; turn++) {
    const call = { tool_call_id: `call-${turn}`, name: 'read_file' };
    session.record('user', { text: `Question ${turn}: what changed in the report?` });
    session.record('tool', { ...call, args: { path: `reports/${turn}.md` } });
    session.record('tool_result', { ...call, result: { ok: true, text: 'A line of the report.\n'.repeat(20) } });
    session.record('assistant', {
      text: `Answer ${turn}. **Three** things changed:\n\n- the totals\n- the \`owner\` column\n- the dates\n\n\`\`\`js\nconst total = rows.length;\n\`\`\``,
    });
    session.record('done', { termination_reason: 'completed', usage: { input: 900, output: 40 } });
  }
}
