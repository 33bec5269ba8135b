import type { DatabaseSync } from 'node:sqlite';

export type ApprovalStatus = 'pending' | 'allowed' | 'denied';

/** Standing decisions about tools, and the approvals that `/run` has parked for the owner. */
export interface Permissions {
  /** With no session, these two mean everywhere. */
  isAllowed(tool: string, session?: string): boolean;
  allow(tool: string, session?: string): void;
  listAllowed(): object[];
  /** Forgets every standing decision about the tool, or about all tools. Gives how many there were. */
  revoke(tool?: string): number;
  park(tool: string, session: string): void;
  /** No call settles a parked approval, so the next decision about that tool in that session does. */
  settle(tool: string, session: string, status: ApprovalStatus): void;
  listParked(status: ApprovalStatus | 'all'): object[];
}

export function openPermissions(database: DatabaseSync): Permissions {
  const run = (sql: string, ...values: (string | null)[]): void => void database.prepare(sql).run(...values);
  const findAllowed = database.prepare(
    'SELECT 1 FROM allowedTools WHERE tool = ? AND (session IS NULL OR session = ?)',
  );
  const deleteAllowed = database.prepare('DELETE FROM allowedTools WHERE :tool IS NULL OR lower(tool) = lower(:tool)');
  const findParked = database.prepare(`
    SELECT tool AS tool_name, status, session AS session_id, createdAt AS created_at
    FROM approvals WHERE ? IN (status, 'all') ORDER BY createdAt`);

  return {
    isAllowed: (tool, session) => findAllowed.get(tool, session ?? null) !== undefined,
    allow: (tool, session) => run('INSERT INTO allowedTools VALUES (?, ?)', tool, session ?? null),
    listAllowed: () =>
      database.prepare('SELECT DISTINCT tool AS tool_name, session AS session_id FROM allowedTools').all(),
    revoke: (tool) => Number(deleteAllowed.run({ tool: tool ?? null }).changes),
    park: (tool, session) =>
      run("INSERT INTO approvals VALUES (?, ?, 'pending', ?)", session, tool, new Date().toISOString()),
    settle: (tool, session, status) =>
      run(
        "UPDATE approvals SET status = ? WHERE tool = ? AND session = ? AND status = 'pending'",
        status,
        tool,
        session,
      ),
    listParked: (status) => findParked.all(status),
  };
}
