import { type Database, openDatabase } from '../../storage/database.ts';

/** Times are milliseconds since 1970. */
const SCHEMA = `
  CREATE TABLE accounts (id TEXT PRIMARY KEY, tokenDigest TEXT NOT NULL UNIQUE, head INTEGER NOT NULL DEFAULT 0);

  -- body is the atom as JSON; the other columns repeat what is searched. buried: deleted, or inside a deleted tree.
  CREATE TABLE atoms (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, type TEXT NOT NULL, owner TEXT NOT NULL, parent TEXT, src TEXT,
    created INTEGER NOT NULL, updated INTEGER NOT NULL, expires INTEGER,
    deleted INTEGER NOT NULL, buried INTEGER NOT NULL, body TEXT NOT NULL
  );
  CREATE INDEX atomsByOwner ON atoms (owner, updated);
  CREATE INDEX atomsByType ON atoms (owner, type, updated);
  CREATE INDEX atomsByParent ON atoms (parent, created) WHERE parent IS NOT NULL;
  CREATE UNIQUE INDEX atomsBySrc ON atoms (owner, src) WHERE src IS NOT NULL;
  CREATE INDEX threadsByPartner ON atoms (body ->> '$.refs.with') WHERE type IN ('room', 'task');

  CREATE TABLE members (container TEXT, member TEXT, PRIMARY KEY (container, member)) WITHOUT ROWID;
  CREATE INDEX membersByMember ON members (member);
  CREATE TABLE grants (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, atom TEXT NOT NULL, account TEXT NOT NULL, role TEXT NOT NULL,
    UNIQUE (atom, account)
  );
  CREATE INDEX grantsByAccount ON grants (account);
  CREATE TABLE invites (tokenDigest TEXT PRIMARY KEY, atom TEXT NOT NULL, created INTEGER NOT NULL, acceptedBy TEXT);

  CREATE TABLE feed (
    account TEXT, cursor INTEGER, atom TEXT NOT NULL, device TEXT, written INTEGER NOT NULL,
    PRIMARY KEY (account, cursor)
  ) WITHOUT ROWID;
  -- written is null once the answer has been stripped of its content and metadata.
  CREATE TABLE answers (account TEXT, opId TEXT, written INTEGER, answer TEXT NOT NULL, PRIMARY KEY (account, opId));
  CREATE INDEX answersByAge ON answers (written) WHERE written IS NOT NULL;

  CREATE TABLE devices (id TEXT PRIMARY KEY, account TEXT NOT NULL, seen INTEGER NOT NULL, body TEXT NOT NULL);
  CREATE TABLE runs (
    id TEXT PRIMARY KEY, account TEXT NOT NULL, device TEXT NOT NULL, status TEXT NOT NULL, changed INTEGER NOT NULL,
    stopAsked INTEGER NOT NULL DEFAULT 0, body TEXT NOT NULL
  );
  CREATE INDEX runsByStatus ON runs (status, device);

  -- text is the name and content as the sample wrote them.
  CREATE TABLE sample (atom TEXT PRIMARY KEY, text TEXT NOT NULL);
`;

export const WORKLYN_MIGRATIONS = [SCHEMA];

/** Damage is not repaired here, but from a backup before the server starts. */
export const openWorklynDatabase = (file: string): Database =>
  openDatabase(file, WORKLYN_MIGRATIONS, { repairs: false });
