import { randomUUID } from 'node:crypto';
import type { Attachment } from '#shared/conversation/events.ts';
import type { AttachedFile } from '../../agents/turn.ts';
import type { Database } from '../../storage/database.ts';

/** The files that the user gave a run. They leave the journal with it. */
export interface Attachments {
  /** Throws when the disk refuses them. */
  add(run: string, files: AttachedFile[]): Attachment[];
  read(attachment: Attachment): AttachedFile | undefined;
}

export function openAttachments(database: Database): Attachments {
  return {
    add: (run, files) =>
      files.map(({ name, mimeType, bytes }) => {
        const source = randomUUID();
        database.run('INSERT INTO attachments VALUES (?, ?, ?)', source, run, bytes);
        return { name, mimeType, source };
      }),
    read({ name, mimeType = '', source = '' }) {
      const row = database.get<Pick<AttachedFile, 'bytes'>>('SELECT bytes FROM attachments WHERE id = ?', source);
      return row && { name, mimeType, bytes: row.bytes };
    },
  };
}
