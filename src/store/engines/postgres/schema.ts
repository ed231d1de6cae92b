import { formats } from "../../../base/formats.ts";
import { WRITE_FUNCTIONS, WRITE_LOCK } from "./write-functions.ts";

const appendOnly = (table: string) => `
  CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON countersign.${table}
    EXECUTE FUNCTION countersign.refuse();
  ALTER TABLE countersign.${table} ENABLE ALWAYS TRIGGER append_only;
`;

export const EVIDENCE_TABLES = `
  CREATE TABLE countersign.templates (number integer PRIMARY KEY, text text COLLATE "C" NOT NULL);
  CREATE INDEX ON countersign.templates USING hash (text);
  ${appendOnly("templates")}

  CREATE TABLE countersign.entries (
    position bigint PRIMARY KEY,
    recorded_at timestamptz NOT NULL,
    batch uuid NOT NULL,
    body_template integer NOT NULL,
    signatures_template integer NOT NULL,
    id bytea NOT NULL UNIQUE,
    key bytea NOT NULL,
    body_digits bytea NOT NULL,
    signatures_digits bytea NOT NULL,
    arrival text
  );
  CREATE INDEX ON countersign.entries (key);
  ${appendOnly("entries")}

  CREATE TABLE countersign.contents (
    hash bytea PRIMARY KEY,
    shortened boolean NOT NULL,
    data bytea NOT NULL
  );
  -- The planner's statistics would keep samples of content after its erasure.
  ALTER TABLE countersign.contents ALTER data SET STATISTICS 0;

  CREATE TABLE countersign.tags (tag bytea PRIMARY KEY, position bigint NOT NULL);
`;

const TABLES = `
  CREATE TABLE countersign.format (version integer NOT NULL);
  INSERT INTO countersign.format VALUES (${formats.postgres.current});

  CREATE FUNCTION countersign.refuse() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE 'the log is append-only'; END $$;
  ${EVIDENCE_TABLES}

  CREATE TABLE countersign.later_signatures (position bigint NOT NULL, signature text NOT NULL);
  CREATE INDEX ON countersign.later_signatures (position);
  ${appendOnly("later_signatures")}

  CREATE TABLE countersign.cursors (name text COLLATE "C" PRIMARY KEY, value text NOT NULL);
  CREATE TABLE countersign.leases (
    name text COLLATE "C" PRIMARY KEY,
    holder text,
    fence bigint NOT NULL,
    expires_at timestamptz NOT NULL
  );
`;

export const VERSION = "SELECT version FROM countersign.format";

const EXISTS =
  "EXISTS (SELECT FROM pg_tables WHERE schemaname = 'countersign' AND tablename = 'format')";

/** When several processes create the schema at once, the lock picks one. */
export const CREATE_IF_MISSING = `DO $create$ BEGIN
  IF ${EXISTS} THEN RETURN; END IF;
  PERFORM ${WRITE_LOCK};
  IF ${EXISTS} THEN RETURN; END IF;
  -- IF NOT EXISTS would ask for the right to create a schema even where one was prepared.
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'countersign') THEN
    CREATE SCHEMA countersign;
  END IF;
  ${TABLES}
  ${WRITE_FUNCTIONS}
END $create$`;
