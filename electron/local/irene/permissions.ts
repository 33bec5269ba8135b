import type { Database } from '../../storage/database.ts';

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

export function openPermissions(database: Database): Permissions {
  return {
    isAllowed: (tool, session) =>
      database.get(
        'SELECT 1 FROM allowedTools WHERE tool = ? AND (session IS NULL OR session = ?)',
        tool,
        session ?? null,
      ) !== undefined,
    allow: (tool, session) => void database.run('INSERT INTO allowedTools VALUES (?, ?)', tool, session ?? null),
    listAllowed: () => database.all('SELECT DISTINCT tool AS tool_name, session AS session_id FROM allowedTools'),
    revoke: (tool) =>
      database.run('DELETE FROM allowedTools WHERE ?1 IS NULL OR lower(tool) = lower(?1)', tool ?? null),
    park: (tool, session) =>
      void database.run("INSERT INTO approvals VALUES (?, ?, 'pending', ?)", session, tool, new Date().toISOString()),
    settle: (tool, session, status) =>
      void database.run(
        "UPDATE approvals SET status = ? WHERE tool = ? AND session = ? AND status = 'pending'",
        status,
        tool,
        session,
      ),
    listParked: (status) =>
      database.all(
        `SELECT tool AS tool_name, status, session AS session_id, createdAt AS created_at
        FROM approvals WHERE ? IN (status, 'all') ORDER BY createdAt`,
        status,
      ),
  };
}
