import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { uniq } from 'es-toolkit';
import { ancestry, isWithin } from '../../storage/paths.ts';
import { type Environment, splitPath } from '../environment.ts';
import { assignsCredential, mentionsCredential } from './credentials.ts';
import { entriesOf, readSmallFile } from './files.ts';
import { existing } from './reach.ts';

interface Manager {
  /** Where it usually is, below home. */
  homes: string[];
  /** Names another place. */
  variable?: string;
  /** Its programs and caches. The rest is left hidden, since settings and credentials lie there. */
  parts: string[];
  /** The part that holds one installation for each version; `*` stands for each entry. */
  versions?: string;
}

const dataHomes = (name: string): string[] => [`.local/share/${name}`, `Library/Application Support/${name}`];

const MANAGERS: Manager[] = [
  { homes: ['.nvm'], variable: 'NVM_DIR', parts: ['versions', 'alias', 'nvm.sh'], versions: 'versions/node/*' },
  { homes: dataHomes('fnm'), variable: 'FNM_DIR', parts: ['node-versions'], versions: 'node-versions/*/installation' },
  { homes: ['.volta'], variable: 'VOLTA_HOME', parts: ['bin', 'tools', 'layout.v4'], versions: 'tools/image/node/*' },
  { homes: ['.bun'], variable: 'BUN_INSTALL', parts: ['bin', 'install/global/node_modules'] },
  { homes: ['.deno'], parts: ['bin'] },
  { homes: ['.local/share/pnpm', 'Library/pnpm'], variable: 'PNPM_HOME', parts: ['pnpm', '.tools', 'global'] },
  { homes: ['.npm-global', '.npm-packages'], parts: ['bin', 'lib'] },
  {
    homes: ['.pyenv'],
    variable: 'PYENV_ROOT',
    parts: ['bin', 'libexec', 'shims', 'plugins', 'pyenv.d', 'version', 'versions'],
    versions: 'versions/*',
  },
  { homes: ['.local/share/uv'], parts: ['python', 'tools'], versions: 'python/*' },
  {
    homes: ['.local/pipx', ...dataHomes('pipx')],
    variable: 'PIPX_HOME',
    parts: ['venvs', 'shared'],
    versions: 'venvs/*',
  },
  { homes: ['.local'], parts: ['bin', 'lib'] },
  // Rustup fails if it has to create one of its folders.
  {
    homes: ['.rustup'],
    variable: 'RUSTUP_HOME',
    parts: ['toolchains', 'settings.toml', 'update-hashes', 'downloads', 'tmp'],
  },
  { homes: ['.cargo'], variable: 'CARGO_HOME', parts: ['bin', 'registry', 'git'] },
  { homes: ['go'], variable: 'GOPATH', parts: ['bin', 'pkg/mod'] },
  {
    homes: ['.asdf'],
    variable: 'ASDF_DATA_DIR',
    parts: ['bin', 'lib', 'shims', 'plugins', 'installs'],
    versions: 'installs/*/*',
  },
  { homes: ['.local/share/mise'], variable: 'MISE_DATA_DIR', parts: ['shims', 'installs'], versions: 'installs/*/*' },
  { homes: ['.local/state/mise'], parts: ['trusted-configs'] },
  { homes: ['.rbenv'], variable: 'RBENV_ROOT', parts: ['bin', 'libexec', 'shims', 'rbenv.d', 'version', 'versions'] },
  { homes: ['.sdkman'], variable: 'SDKMAN_DIR', parts: ['candidates'], versions: 'candidates/maven/*' },
  { homes: ['.m2'], parts: ['repository', 'wrapper'] },
  { homes: ['.gradle'], variable: 'GRADLE_USER_HOME', parts: ['caches/modules-2', 'wrapper', 'jdks'] },
  { homes: [], variable: 'HOMEBREW_PREFIX', parts: ['bin', 'sbin', 'lib', 'include', 'share', 'opt', 'Cellar'] },
  { homes: ['.cache', 'Library/Caches'], parts: ['ms-playwright', 'node-gyp', 'node/corepack'] },
];

/** A folder on the PATH with one of these belongs to a toolchain, wherever it was unpacked. */
const PROGRAMS = ['node', 'python3', 'python', 'go', 'cargo', 'java', 'ruby', 'git', 'cc'].map((name) =>
  process.platform === 'win32' ? `${name}.exe` : name,
);
const INSTALLATION_PARTS = [
  'bin',
  'lib',
  'lib64',
  'libexec',
  'include',
  'share',
  'conf',
  'pyvenv.cfg',
  'ssl/cacert.pem',
];
const GO_PARTS = ['pkg', 'src', 'api', 'misc', 'go.env', 'VERSION'];
/** What an installation may keep its credentials in. */
const CREDENTIAL_FILES = ['etc/npmrc', 'pip.conf', '.condarc', 'conf/settings.xml'];
const SYSTEM_CREDENTIAL_FILES = ['/etc/npmrc', '/etc/pip.conf', '/usr/local/etc/npmrc', '/opt/homebrew/etc/npmrc'];

function expand(folder: string, [name, ...rest]: string[]): string[] {
  if (name === undefined) return [folder];
  const names = name === '*' ? entriesOf(folder).map((entry) => entry.name) : [name];
  return names.flatMap((each) => expand(join(folder, each), rest));
}

const below = (folders: string[], names: string[]): string[] =>
  folders.flatMap((folder) => names.map((name) => join(folder, name)));

/** An agent starts its sandbox's helpers from its own installation. */
function installationOf(command: string): string[] {
  return existing([command]).map((path) => ancestry(path).findLast((up) => basename(up) === 'node_modules') ?? path);
}

export interface Toolchains {
  readable: string[];
  credentialFiles: string[];
  /** Leads to them by their real paths, since a link in a hidden place cannot be followed. */
  env: Environment;
}

/** `folder` is the errand's: what an agent can write there must not decide what the next one reads. */
export function findToolchains(
  folder: string,
  { path: agent, home, env }: { path: string; home: string; env: Environment },
): Toolchains {
  const managers = MANAGERS.map((manager) => {
    const { homes, variable = '' } = manager;
    const named = splitPath(env[variable]);
    return { ...manager, variable, named, roots: existing(named.length > 0 ? named : below([home], homes)) };
  });
  const onPath = splitPath(env.PATH).map((entry) =>
    isWithin(entry, folder) ? entry : (existing([entry])[0] ?? entry),
  );
  const found = below(
    onPath.filter((entry) => !isWithin(entry, folder)),
    PROGRAMS,
  ).filter((path) => existsSync(path));
  const programs = existing(found);
  const bins = uniq([...found, ...programs].map(dirname)).filter((path) => basename(path) === 'bin');
  // `~/lib` and `~/.local/share` are no part of a program in the `bin` beside them.
  const installations = bins.map(dirname).filter((prefix) => !isWithin(join(home, '.local'), prefix));
  const goRoots = installations.filter((prefix) => programs.includes(join(prefix, 'bin', 'go')));
  const versions = managers.flatMap(({ roots, versions }) =>
    versions ? roots.flatMap((root) => expand(root, versions.split('/'))) : [],
  );

  const settings = existing([
    ...below([env.CARGO_HOME ?? join(home, '.cargo')], ['config.toml', 'config']),
    ...below([home], ['.tool-versions', '.config/mise/config.toml', '.cargo/env']),
  ]);
  const systemSettings = existing([...SYSTEM_CREDENTIAL_FILES, '/etc/gitconfig', '/etc/environment']);
  const holdsCredential = (file: string): boolean =>
    [mentionsCredential, assignsCredential].some((test) => test(readSmallFile(file)));
  // The user's own scripts lie among the programs, and so does a Python environment's `activate`.
  const scripts = existing([
    join(home, '.local/bin'),
    ...bins.filter((bin) => isWithin(bin, home) && !isWithin(bin, folder)),
  ])
    .flatMap(entriesOf)
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
  const moved = managers.flatMap(({ variable, named, homes, roots: [root] }) => {
    const isUsual = named.length > 0 || below([home], homes).includes(root ?? '');
    return variable && root && !isUsual ? [[variable, root]] : [];
  });

  return {
    readable: [
      ...programs,
      ...bins,
      ...installationOf(agent),
      ...settings.filter((file) => !holdsCredential(file)),
      ...existing([
        ...managers.flatMap(({ roots, parts }) => below(roots, parts)),
        ...below(installations, INSTALLATION_PARTS),
        ...below(goRoots, GO_PARTS),
        ...[env.GOMODCACHE, env.SSL_CERT_FILE, env.NODE_EXTRA_CA_CERTS, env.REQUESTS_CA_BUNDLE],
      ]),
    ],
    credentialFiles: [
      ...existing(below([...versions, ...installations], CREDENTIAL_FILES)),
      ...systemSettings.filter(holdsCredential),
      ...scripts.filter((file) => assignsCredential(readSmallFile(file))),
    ],
    env: { ...Object.fromEntries(moved), PATH: onPath.join(delimiter) },
  };
}
