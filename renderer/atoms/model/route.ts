import { attempt } from 'es-toolkit';
import { route } from '#shared/http/transport.ts';

export function atomRoute(id: string): string {
  return route`/atom/${id}`;
}

/** Takes the location as it is in the hash: the router's own parameters are only half decoded. */
export function atomIdIn(location: string): string | undefined {
  const [, screen, id] = location.split('/');
  if (screen !== 'atom' || !id) return undefined;
  return attempt(() => decodeURIComponent(id))[1] ?? id;
}
