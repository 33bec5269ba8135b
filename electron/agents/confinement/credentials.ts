import { join } from 'node:path';
import type { Environment } from '../environment.ts';
import { entriesOf } from './files.ts';

export const ENV_FILE = /\.env$|\.env\.(?!example$)/i;
const SIGN_IN_FILE = /^(\.npmrc|\.netrc|\.pypirc|credentials(\.(json|toml))?|token\.json)$/i;
const MAX_SEARCHED_FOLDERS = 2000;
/** A name in capitals that is given a value as it stands, and not one that is worked out. */
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Z_][A-Z\d_]*)[ \t]*=[ \t]*["']?([^\s"'$`({[]{4,})["']?[ \t]*\r?$/gm;

const SECRET_NAME =
  /PASSW(OR)?D|PASSPHRASE|SECRET|CREDENTIAL|ASKPASS|WEBHOOK|(TOKEN|KEY|AUTH|COOKIE)S?(?![A-Z])|(^|_)(PASS|PW|PAT|DSN|JWT|CREDS?|BEARER|SESSION|AUTHORIZATION)(_|$)|_PWD$/i;
/** Each leads to a service that acts as the user, or is one of a set that makes no sense in part. */
const SERVICE_NAME = /^(XAUTHORITY|GPG_AGENT_INFO|KRB5CCNAME|DOCKER_HOST|GIT_CONFIG_(COUNT|PARAMETERS|VALUE_\d+))$/;

const SECRET_TEXT = [
  // A password in an address, or a token in the place of the user's name.
  /:\/\/[^\s/@:]*:[^\s@]+@|https?:\/\/[^\s/@]{16,}@/i,
  /^[\w.-]+:[^\s/@]+@\w/,
  /(password|passwd|pwd|secret|token|(api|access|account|private)[_-]?key|[?&](key|sig)|_auth|authorization)["']?\s*[=:]\s*\S/i,
  /\bbearer\s+\S{8}|PRIVATE KEY-----|hooks\.slack\.com\/|\/api\/webhooks\//i,
  /\b(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|npm_|pypi-|hf_|AKIA|ASIA|AIza|eyJ)[\w-]{16}/,
];
const UNBROKEN_RUN = /[A-Za-z\d+]{20,}/g;
const LIST_OF_PATHS = /^:?([/~]|[A-Za-z]:[\\/])/;

export function mentionsCredential(text: string): boolean {
  return SECRET_TEXT.some((pattern) => pattern.test(text));
}

/** Keys of no known make are long runs of letters and digits. So are the hashes in a path, which are left alone. */
function looksRandom(value: string): boolean {
  if (LIST_OF_PATHS.test(value) || value.includes('/nix/store/')) return false;
  return value.match(UNBROKEN_RUN)?.some((run) => /\d/.test(run) && /[a-z]/i.test(run)) ?? false;
}

/** The names of the variables that hold a credential, judged by name and by value. */
export function findCredentialVariables(env: Environment): string[] {
  return Object.entries(env)
    .filter(
      ([name, value]) =>
        SECRET_NAME.test(name) || SERVICE_NAME.test(name) || mentionsCredential(value) || looksRandom(value),
    )
    .map(([name]) => name);
}

/** Whether a script or a settings file sets a variable that commands would not be given. */
export function assignsCredential(text: string): boolean {
  const assigned = [...text.matchAll(ASSIGNMENT)].map(([, name = '', value = '']) => [name, value]);
  return findCredentialVariables(Object.fromEntries(assigned)).length > 0;
}

/** What is kept from commands in folders that are opened for another reason, such as the user's skills. */
export function credentialFilesIn(roots: string[]): string[] {
  const found: string[] = [];
  const queue = [...roots];
  for (const parent of queue) {
    for (const entry of entriesOf(parent)) {
      const path = join(parent, entry.name);
      const isSecret = entry.isFile()
        ? ENV_FILE.test(entry.name) || SIGN_IN_FILE.test(entry.name)
        : entry.name === '.git';
      if (isSecret && !entry.isSymbolicLink()) found.push(path);
      else if (entry.isDirectory() && entry.name !== 'node_modules' && queue.length < MAX_SEARCHED_FOLDERS)
        queue.push(path);
    }
  }
  return found;
}

export function withoutUserInfo(text: string): string {
  return text.replace(/(https?:\/\/)[^\s/]*@/gi, '$1');
}
