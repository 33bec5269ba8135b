import { join } from 'node:path';
import { type Database, openDatabase } from '../../storage/database.ts';

const SCHEMA = `
CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  endUser TEXT NOT NULL,
  name TEXT NOT NULL DEFAULT '',
  updatedAt REAL NOT NULL,
  agent TEXT NOT NULL DEFAULT '',
  resume TEXT NOT NULL DEFAULT '',
  summary TEXT NOT NULL DEFAULT '',
  contextCharacters INTEGER NOT NULL DEFAULT 0,
  inTurn INTEGER NOT NULL DEFAULT 0,
  process TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE records (
  position INTEGER PRIMARY KEY,
  session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  json TEXT NOT NULL
) STRICT;
CREATE INDEX recordsBySession ON records (session);

CREATE TABLE approvals (
  session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  tool TEXT NOT NULL,
  status TEXT NOT NULL,
  createdAt TEXT NOT NULL
) STRICT;

-- With no session, the tool is allowed everywhere.
CREATE TABLE allowedTools (tool TEXT NOT NULL, session TEXT REFERENCES sessions ON DELETE CASCADE) STRICT;
`;

export const IRENE_MIGRATIONS = [SCHEMA];

export function openIreneDatabase(folder: string): Database {
  const database = openDatabase(join(folder, 'irene.sqlite'), IRENE_MIGRATIONS);
  database.exec('PRAGMA secure_delete = ON');
  return database;
}
