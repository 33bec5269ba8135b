import type { DueDate } from '#shared/worklyn/atom.ts';
import type { Edit } from '../atoms/write.ts';

export interface SampleContent {
  own: Edit[];
  /** Written by another account. The first is shared with the user. */
  shared: Edit[];
  file: { id: string; text: string };
}

const GUIDE = `This workspace lives on your computer, and works with no account and no network.

## Things to try
1. Press **Ctrl+K** (**Cmd+K** on a Mac) and type \`launch\`.
2. Open **Today**, and tick off a task.
3. Start an errand, and watch an agent work in a folder.

Everything that came with the sample can be removed in Settings. What you add or rewrite stays.`;

const PLAN = `## Goal
Publish the new site with the spring catalogue, without breaking any old link.

| Step | Who | State |
|---|---|---|
| Page designs | Designer | Done |
| Redirects | You | In progress |
| Announcement | You | Drafting |

## Open questions
- Do we keep the old blog, or fold it into *News*?
- Who answers the contact form on launch day?

> Launch on a weekday morning, when everyone is around.`;

const REDIRECTS = 'old,new\n/about-us.html,/about\n/shop/index.php,/catalogue\n/blog,/news\n';

/** `idOf` turns a short name into an id of this one copy of the sample. Parents and containers come first. */
export function sampleContent(now: number, idOf: (name: string) => string): SampleContent {
  const dueIn = (days: number): { 'metadata.dueDate': DueDate } => {
    const day = new Date(now);
    day.setDate(day.getDate() + days);
    return { 'metadata.dueDate': { year: day.getFullYear(), month: day.getMonth() + 1, day: day.getDate() } };
  };
  const item = (name: string, type: string, set: Edit['set'], container?: string): Edit => ({
    id: idOf(name),
    type,
    set,
    join: container === undefined ? [] : [idOf(container)],
  });
  const under = (name: string): { parent: string } => ({ parent: idOf(name) });
  const message = (thread: string, minutesAgo: number, content: string, author?: string): Edit =>
    item(`${thread}-${minutesAgo}`, 'message', {
      ...under(thread),
      content,
      created: new Date(now - minutesAgo * 60_000).toISOString(),
      ...(author && { 'refs.author': idOf(author) }),
    });

  const own = [
    item('site', 'project', { name: 'Website launch (sample)', content: 'The new site and the spring catalogue.' }),
    item('designer', 'person', { name: 'Designer (sample)', content: 'Draws the pages and picks the photos.' }, 'site'),
    item('email', 'contact', { ...under('designer'), name: 'designer@example.com', 'metadata.kind': 'email' }),
    item('phone', 'contact', { ...under('designer'), name: '+1 202 555 0142', 'metadata.kind': 'phone' }),
    item('plan', 'note', { name: 'Launch plan', content: PLAN }, 'site'),
    item('designs', 'task', { name: 'Approve the page designs', status: 'done', ...dueIn(-4) }, 'site'),
    item('domain', 'task', { name: 'Renew the domain', status: 'todo', ...dueIn(-1) }, 'site'),
    item('post', 'task', { name: 'Write the launch announcement', status: 'todo', ...dueIn(2) }, 'site'),
    item('photos', 'task', { name: 'Book the catalogue photo shoot', status: 'todo', ...dueIn(6) }),
    item(
      'links',
      'task',
      {
        name: 'Redirect the old links',
        content: 'Every address of the old site should lead to its new page, with a permanent redirect.',
        status: 'doing',
        'refs.about': idOf('plan'),
        ...dueIn(0),
      },
      'site',
    ),
    item('list', 'task', { ...under('links'), name: 'List the most visited pages', status: 'done' }),
    item('rules', 'task', { ...under('links'), name: 'Write the redirect rules', status: 'todo', ...dueIn(0) }),
    item('check', 'task', { ...under('links'), name: 'Check each link on the test site', status: 'todo' }),
    item('table', 'file', {
      ...under('links'),
      name: 'redirects.csv',
      'metadata.mimeType': 'text/csv',
      'metadata.size': REDIRECTS.length,
      'metadata.stored': true,
    }),
    message('links', 190, 'The printed flyers point at `/shop/index.php`, so that one matters most.', 'designer'),
    message('links', 175, 'Good catch. It is in the table now, and leads to the catalogue.'),
    item('room', 'room', { name: 'Design chat (sample)', 'refs.with': idOf('designer') }),
    message('room', 95, 'The home page is ready. I went with the lighter header.', 'designer'),
    message('room', 80, 'It reads much better. Does it hold up on a small phone?'),
    message('room', 62, 'Yes, down to 320 px. The menu folds away below 600.', 'designer'),
    item('guide', 'note', { name: 'About this sample', content: GUIDE }),
  ];
  const shared = [
    item('handbook', 'project', { name: 'Team handbook (sample)', content: 'Shared with you to read.' }),
    item('style', 'note', {
      ...under('handbook'),
      name: 'How we write',
      content: '- Say the main thing first.\n- Prefer short words.\n- Give dates in full.',
    }),
  ];
  return { own, shared, file: { id: idOf('table'), text: REDIRECTS } };
}
