import { z } from 'zod';
import { openDatabase } from '../storage/database.ts';
import { processIdentitySchema } from './processes/process-tree.ts';

const KEPT_APPROVALS = 5000;

const SCHEMA = `
  CREATE TABLE processes (scratch TEXT PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE approvals (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, digest TEXT NOT NULL, gist TEXT NOT NULL, decision TEXT
  );
`;

const processRecordSchema = z.object({ identity: processIdentitySchema, folder: z.string(), scratch: z.string() });
export type ProcessRecord = z.infer<typeof processRecordSchema>;

/** What the agent host has to know after a crash. It holds digests of requests, and none of their text. */
export interface HostJournal {
  processes(): ProcessRecord[];
  addProcess(record: ProcessRecord): void;
  removeProcess(scratch: string): void;
  /** `gist` is the same for all requests that one standing allow covers. */
  addRequest(request: { id: string; digest: string; gist: string }): void;
  addDecision(id: string, decision: 'allow' | 'standing' | 'deny'): void;
  hasStandingAllow(gist: string): boolean;
  close(): void;
}

/** Every write throws when the disk refuses it. */
export function openHostJournal(file: string): HostJournal {
  const database = openDatabase(file, [SCHEMA]);
  // A power cut ends the processes too, and leaves no request to be answered.
  const writeLightly = (sql: string, ...values: string[]): void =>
    void database.transaction(() => database.run(sql, ...values), 'light');
  return {
    processes: () => database.json({ table: 'processes', column: 'record', schema: processRecordSchema }, ''),
    addProcess: (record) => writeLightly('INSERT INTO processes VALUES (?, ?)', record.scratch, JSON.stringify(record)),
    removeProcess: (scratch) => writeLightly('DELETE FROM processes WHERE scratch = ?', scratch),
    addRequest({ id, digest, gist }) {
      writeLightly('INSERT INTO approvals VALUES (NULL, ?, ?, ?, NULL)', id, digest, gist);
      writeLightly(`DELETE FROM approvals WHERE position <= (SELECT max(position) FROM approvals) - ${KEPT_APPROVALS}`);
    },
    addDecision: (id, decision) => void database.run('UPDATE approvals SET decision = ? WHERE id = ?', decision, id),
    hasStandingAllow: (gist) =>
      database.get("SELECT 1 FROM approvals WHERE gist = ? AND decision = 'standing'", gist) !== undefined,
    close: () => database.close(),
  };
}
