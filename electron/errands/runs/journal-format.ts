const VERSION_1 = `
  CREATE TABLE runs (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
    open INTEGER NOT NULL, spared INTEGER NOT NULL, summary TEXT NOT NULL, record TEXT NOT NULL
  );
  CREATE INDEX open_runs ON runs (position) WHERE open;
  CREATE TABLE activities (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE sessions (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE makes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
`;

/** A run's separate flags become its phase. `json_patch` leaves out the keys whose value is null. */
const FLAGS_TO_PHASE = `
  UPDATE runs SET record = json_set(
    json_remove(record, '$.status', '$.waitingFor', '$.expiresAt', '$.delivery', '$.closedAs',
      '$.approved', '$.claimed', '$.started', '$.process'),
    '$.phase', json_patch('{}', CASE
      WHEN record ->> 'delivery' = 'pending' THEN json_object('name', 'reporting', 'status', record ->> 'status',
        'didRun', json(coalesce(record -> 'started', 'false')), 'closedAs', record ->> 'closedAs')
      WHEN record ->> 'status' NOT IN ('waiting', 'running') THEN json_object('name', 'ended',
        'status', record ->> 'status', 'delivery', record ->> 'delivery', 'closedAs', record ->> 'closedAs')
      WHEN record ->> 'place' != 'here' THEN json_object('name', 'elsewhere')
      WHEN record ->> 'status' = 'running' THEN json_object('name', 'running', 'closedAs', record ->> 'closedAs')
      ELSE json_object('name', iif(record ->> 'waitingFor' IN ('resume', 'approval'), 'held', 'waiting'),
        'reason', record ->> 'waitingFor', 'expiresAt', record ->> 'expiresAt',
        'isAllowed', record -> 'approved', 'isClaimed', record -> 'claimed')
    END)
  ) WHERE json_valid(record);
  UPDATE runs SET summary = json_set(summary, '$.denialCount', json_array_length(record, '$.denials'))
  WHERE json_valid(record) AND json_valid(summary) AND record -> 'denials' IS NOT NULL;
`;

/** A run's latest steps become events. A tool's step held its command or path, and its result. */
const STEPS_TO_EVENTS = `
  CREATE TABLE events (position INTEGER PRIMARY KEY, run TEXT NOT NULL, nextLine INTEGER, event TEXT NOT NULL);
  CREATE INDEX events_of_run ON events (run);
  WITH steps AS (
    SELECT activities.key AS run, activities.value ->> 'nextLine' AS nextLine, each.key AS number, each.value AS step
    FROM activities, json_each(activities.value, '$.steps') AS each WHERE json_valid(activities.value)
  ), converted AS (
    SELECT run, nextLine, number, 0 AS part, CASE step ->> 'kind'
      WHEN 'tool' THEN json_object('type', 'toolCall', 'id', step ->> 'callId', 'name', step ->> 'tool',
        'title', step ->> 'text', 'input', json('{}'))
      WHEN 'denial' THEN json_object('type', 'denial', 'tool', step ->> 'tool', 'detail', step ->> 'text')
      ELSE json_object('type', step ->> 'kind', 'text', step ->> 'text')
    END AS event FROM steps
    UNION ALL
    SELECT run, nextLine, number, 1, json_object('type', 'toolResult', 'id', step ->> 'callId',
      'output', step ->> '$.result.output', 'failed', step -> '$.result.isError')
    FROM steps WHERE step -> 'result' IS NOT NULL
  )
  INSERT INTO events SELECT sum(length(event)) OVER (ORDER BY run, number, part), run, nextLine, event FROM converted;
  DROP TABLE activities;
`;

const NEW_TABLES = `
  CREATE TABLE startChoices (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE attachments (id TEXT PRIMARY KEY, run TEXT NOT NULL, bytes BLOB NOT NULL);
  CREATE INDEX attachments_of_run ON attachments (run);
  CREATE TRIGGER forget_with_run AFTER DELETE ON runs BEGIN
    DELETE FROM events WHERE run = old.id;
    DELETE FROM attachments WHERE run = old.id;
  END;
`;

const ERASED_RUNS = 'CREATE TABLE erased (key TEXT PRIMARY KEY, value TEXT NOT NULL);';

export const JOURNAL_MIGRATIONS = [VERSION_1, FLAGS_TO_PHASE + STEPS_TO_EVENTS + NEW_TABLES, ERASED_RUNS];
