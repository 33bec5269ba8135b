import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { writeFiles } from '../support/scripted-model/agent-home.ts';

export const NODE = '.nvm/versions/node/v20.0.0';
export const PYTHON = '.pyenv/versions/3';
const RUST = '.rustup/toolchains/stable';
const GO = 'sdk/go';

function copy(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
}

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** A Go module in the user's cache, put there by Go itself from a proxy on disk. */
function cacheGoModule(home: string, env: NodeJS.ProcessEnv): string {
  const proxy = join(home, 'proxy/example.com/greeting/@v');
  const mod = 'module example.com/greeting\n';
  writeFiles(proxy, {
    'v1.0.0.mod': mod,
    'v1.0.0.info': { Version: 'v1.0.0' },
    'example.com/greeting@v1.0.0/go.mod': mod,
    'example.com/greeting@v1.0.0/greeting.go': 'package greeting\nconst Text = "built-by-go"\n',
  });
  const zip = `import zipfile,glob\nwith zipfile.ZipFile('v1.0.0.zip','w') as z: [z.write(f) for f in glob.glob('example.com/*/*')]`;
  execFileSync('/usr/bin/python3', ['-c', zip], { cwd: proxy, env });
  const goEnv = { ...env, GOPROXY: `file://${home}/proxy`, GOSUMDB: 'off', GOFLAGS: '-modcacherw' };
  const download = ['mod', 'download', '-json', 'example.com/greeting@v1.0.0'];
  const { Sum, GoModSum } = JSON.parse(
    execFileSync('/usr/bin/go', download, { cwd: home, env: goEnv, encoding: 'utf8' }),
  );
  return `example.com/greeting v1.0.0 ${Sum}\nexample.com/greeting v1.0.0/go.mod ${GoModSum}\n`;
}

/**
 * Copies real programs to where nvm, pyenv, rustup and Go's installer put them, and writes a project for each into
 * `folder`. Bulky libraries are linked. Gives the folders for the PATH.
 */
export function installToolchains(home: string, folder: string, env: NodeJS.ProcessEnv): string[] {
  const at = (...names: string[]) => join(home, ...names);
  copy(which.sync('node'), at(NODE, 'bin/node'));
  const npm = dirname(dirname(realpathSync(which.sync('npm'))));
  mkdirSync(at(NODE, 'lib/node_modules'), { recursive: true });
  execFileSync('cp', ['-RL', npm, at(NODE, 'lib/node_modules/npm')]);
  link('../lib/node_modules/npm/bin/npm-cli.js', at(NODE, 'bin/npm'));

  copy('/usr/bin/python3', at(PYTHON, 'bin/python3'));
  writeFiles(home, { '.pyenv/shims/python3': `#!/bin/sh\nexec "${at(PYTHON)}/bin/python3" "$@"\n` });
  chmodSync(at('.pyenv/shims/python3'), 0o755);

  for (const name of ['cargo', 'rustc']) {
    copy(`/usr/bin/${name}`, at(RUST, 'bin', name));
    link(at(RUST, 'bin', name), at('.cargo/bin', name));
  }
  link('/usr/lib/rustlib', at(RUST, 'lib/rustlib'));
  writeFiles(at('.cargo/registry/src/local/greeting'), {
    'Cargo.toml': '[package]\nname = "greeting"\nversion = "1.0.0"\n',
    'src/lib.rs': 'pub const TEXT: &str = "built-by-rust";',
    '.cargo-checksum.json': { files: {} },
  });
  writeFiles(home, {
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "local"\n[source.local]\ndirectory = "${at('.cargo/registry/src/local')}"\n`,
  });

  const goRoot = dirname(dirname(realpathSync('/usr/bin/go')));
  copy(join(goRoot, 'bin/go'), at(GO, 'bin/go'));
  for (const name of readdirSync(goRoot).filter((each) => each !== 'bin')) link(join(goRoot, name), at(GO, name));

  writeFiles(folder, {
    'package.json': { scripts: { build: `node -p "'built-by-node ' + process.execPath"` } },
    'main.py': 'import sys\nprint("built-by-python", sys.executable)\n',
    'Cargo.toml': '[package]\nname = "app"\nversion = "1.0.0"\n[dependencies]\ngreeting = "1"\n',
    'src/main.rs': 'fn main() { println!("{}", greeting::TEXT); }',
    'go.mod': 'module app\ngo 1.19\nrequire example.com/greeting v1.0.0\n',
    'go.sum': cacheGoModule(home, env),
    'main.go': 'package main\nimport "example.com/greeting"\nfunc main() { println(greeting.Text) }\n',
  });
  return [at(NODE, 'bin'), at('.pyenv/shims'), at('.cargo/bin'), at(GO, 'bin')];
}
