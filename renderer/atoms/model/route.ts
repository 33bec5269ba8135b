import { attempt } from 'es-toolkit';
import { route } from '#shared/http/transport.ts';

/** A URL cannot hold a lone surrogate, so such an id goes as JSON, after a mark that encoding never leaves bare. */
export function atomRoute(id: string): string {
  return id.isWellFormed() ? route`/atom/${id}` : route`/atom/;${JSON.stringify(id)}`;
}

/** Takes the location as it is in the hash: the router's own parameters are only half decoded. */
export function atomIdIn(location: string): string | undefined {
  const [, screen, id] = location.split('/');
  if (screen !== 'atom' || !id) return undefined;
  const decode = (): string =>
    id.startsWith(';') ? String(JSON.parse(decodeURIComponent(id.slice(1)))) : decodeURIComponent(id);
  return attempt(decode)[1] ?? id;
}
