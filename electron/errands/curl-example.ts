import { BUILT_IN_AGENT, BUILT_IN_PROMPTS } from '#shared/agents/built-in.ts';
import type { ErrandRequest } from '#shared/worklyn/errand.ts';

export interface LocalAddress {
  url: string;
  appId: string;
  tokenFile: string;
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Shell lines that start an errand and follow it. The token reaches curl on stdin, so no process list shows it. */
export function curlExample({ url, appId, tokenFile }: LocalAddress, device: string, folder: string): string {
  const request: ErrandRequest = {
    prompt: BUILT_IN_PROMPTS[0],
    where: 'local',
    agent: BUILT_IN_AGENT.id,
    device,
    folder,
  };
  return [
    `worklyn() { sed 's/^/Authorization: Bearer /' ${quoted(tokenFile)} |`,
    `  curl -sSN --noproxy '*' -H @- -H ${quoted(`X-App-Id: ${appId}`)} "$@"; }`,
    `run=$(worklyn ${quoted(`${url}/errand`)} -H 'Content-Type: application/json' \\`,
    `  -d ${quoted(JSON.stringify(request))})`,
    `id=$(printf '%s\\n' "$run" | sed -n 's/.*"id":"\\([^"]*\\)".*/\\1/p')`,
    `if [ -n "$id" ]; then worklyn ${quoted(`${url}/errand/`)}"$id"; else printf '%s\\n' "$run"; fi`,
  ].join('\n');
}
