import { dirname, join } from 'node:path';
import which from 'which';
import type { Consent, GitProgram, PullRequest, PushPlan } from '#shared/ipc/ship.ts';
import { failure, type Result, success } from '#shared/result.ts';
import { withoutUserInfo } from '../../../agents/confinement/credentials.ts';
import { splitPath } from '../../../agents/environment.ts';
import { branchOf, type Checkout, commitOf, settingOf } from '../checkout.ts';
import { CHANGED_SINCE, listPrograms, runAsUser, usersGit } from './users-git.ts';

const HOOKS = ['pre-push', 'reference-transaction'];
const LISTED_COMMITS = 20;
/** `https://host/path` or `user@host:path`. Git takes any other address for a folder, or for a helper program. */
const ON_A_HOST = /^((https?|ssh|git):\/\/|[\w.@-]{2,}:(?!:|\/\/))/;

/** As `git push` chooses it, but only among the remotes that the settings name. */
function remoteFor(checkout: Checkout, branch: string): string | undefined {
  const all = checkout.settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const chosen = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`];
  return [...chosen.map((key) => settingOf(checkout, key)), 'origin', all[0]].find(
    (name) => name && all.includes(name),
  );
}

async function findGh({ env }: Checkout): Promise<string | undefined> {
  const found = await Promise.all(splitPath(env.PATH).map((folder) => which(join(folder, 'gh'), { nothrow: true })));
  return found.find((path) => path !== null);
}

export async function planPush(checkout: Checkout): Promise<Result<PushPlan>> {
  const { ask } = checkout;
  const [branch, tip] = await Promise.all([branchOf(checkout), commitOf(checkout, 'HEAD')]);
  if (!branch) return failure('noBranch', 'No branch is checked out, so there is none to push.');
  if (!tip) return failure('noBranch', `The branch ${branch} has no commit yet.`);
  const remote = remoteFor(checkout, branch);
  if (!remote) return failure('noRemote', 'This repository has no remote to push to.');

  const addresses = (await usersGit(checkout, ['remote', 'get-url', '--push', '--all', '--', remote])).split('\n');
  const unpushed = [tip, '--not', `--remotes=${remote}`, '--'];
  const [{ programs, digest }, subjects, count, itsDefault, last, gh] = await Promise.all([
    listPrograms(checkout, HOOKS, [branch, tip, remote, addresses]),
    ask('log', `--max-count=${LISTED_COMMITS}`, '--format=%s', ...unpushed),
    ask('rev-list', '--count', ...unpushed),
    ask('symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`),
    ask('log', '--max-count=1', '--format=%s%x00%b', tip, '--'),
    findGh(checkout),
  ]);
  // A push to a folder runs that repository's hooks on this computer.
  const folders = addresses
    .filter((address) => !ON_A_HOST.test(address))
    .map((address): GitProgram => ({ kind: 'remote', name: remote, detail: withoutUserInfo(address) }));
  const [title = '', body = ''] = last.split('\0');
  const offersPullRequest = gh && itsDefault !== `refs/remotes/${remote}/${branch}`;
  return success({
    ...{ branch, remote, digest, programs: [...programs, ...folders] },
    addresses: addresses.map(withoutUserInfo),
    commits: subjects.split('\n').filter(Boolean),
    commitCount: Number(count),
    pullRequest: offersPullRequest ? { title, body } : undefined,
  });
}

async function planAsShown(checkout: Checkout, digest: string): Promise<Result<PushPlan>> {
  const plan = await planPush(checkout);
  return plan.ok && plan.value.digest !== digest ? CHANGED_SINCE : plan;
}

/** Pushes the branch under its own name, and never by force. */
export async function push(
  checkout: Checkout,
  consent: Consent,
  isAgentAt: (folder: string) => boolean,
): Promise<Result> {
  const plan = await planAsShown(checkout, consent.digest);
  if (!plan.ok) return plan;
  const { branch, remote } = plan.value;
  // Git replaces its settings file to note an upstream, which would free that file from a running agent's sandbox.
  const notesUpstream =
    !settingOf(checkout, `branch.${branch}.remote`) && !isAgentAt(dirname(checkout.repository.common));
  const options = ['--recurse-submodules=no', ...(notesUpstream ? ['--set-upstream'] : [])];
  await usersGit(checkout, ['push', ...options, '--', remote, `refs/heads/${branch}:refs/heads/${branch}`], {
    consent,
  });
  return success();
}

/** Gives the address of the new pull request. */
export async function openPullRequest(
  checkout: Checkout,
  { title, body, digest }: PullRequest,
): Promise<Result<string>> {
  if (!title.trim()) return failure('invalid', 'Write a title for the pull request.');
  const [plan, gh] = await Promise.all([planAsShown(checkout, digest), findGh(checkout)]);
  if (!plan.ok) return plan;
  if (!gh) return failure('missing', 'The GitHub CLI, gh, is not installed on this computer.');
  const { branch, addresses } = plan.value;
  const args = [`--repo=${addresses[0]}`, `--head=${branch}`, `--title=${title.trim()}`, '--body-file=-'];
  // Inside the repository, gh would run `git status`, and with it the repository's filters and fsmonitor.
  const printed = await runAsUser(gh, ['pr', 'create', ...args], {
    cwd: dirname(gh),
    env: { ...checkout.env, GH_PROMPT_DISABLED: '1' },
    input: body,
  });
  return success(printed.trim().split('\n').at(-1) ?? '');
}
