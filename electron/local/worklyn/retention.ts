import type { Backend } from './backend.ts';

/** Frees the space of what is past its time. Reads check ages themselves, so it does not matter when this runs. */
export function discardOld({ database, limits, now }: Backend): void {
  database.transaction(() => {
    database.run('DELETE FROM feed WHERE written < ?', now() - limits.feedKeptMs);
    database.run('DELETE FROM runs WHERE changed < ?', now() - limits.runKeptMs);
    database.run('DELETE FROM devices WHERE seen < ?', now() - limits.deviceKeptMs);
    database.run('DELETE FROM invites WHERE acceptedBy IS NULL AND created < ?', now() - limits.inviteKeptMs);
    // An opId is never forgotten, however late its retry; only the copy of the atom's text goes.
    database.run(
      `UPDATE answers SET written = NULL, answer = json_remove(answer, '$.atom.content', '$.atom.metadata')
       WHERE written < ?`,
      now() - limits.feedKeptMs,
    );
  });
}
