import { formats } from "../../../base/formats.ts";
import { WRITE_FUNCTIONS, WRITE_LOCK } from "./write-functions.ts";

const appendOnly = (table: string) => `
  CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON countersign.${table}
    EXECUTE FUNCTION countersign.refuse();
  ALTER TABLE countersign.${table} ENABLE ALWAYS TRIGGER append_only;
`;

const TABLES = `
  CREATE TABLE countersign.format (version integer NOT NULL);
  INSERT INTO countersign.format VALUES (${formats.postgres.current});

  CREATE TABLE countersign.entries (
    position bigint PRIMARY KEY,
    id text COLLATE "C" NOT NULL UNIQUE,
    key text COLLATE "C" NOT NULL,
    body text NOT NULL,
    signatures jsonb NOT NULL,
    arrival text,
    recorded_at timestamptz NOT NULL,
    batch uuid NOT NULL
  );
  CREATE INDEX ON countersign.entries (key);

  CREATE TABLE countersign.later_signatures (position bigint NOT NULL, signature text NOT NULL);
  CREATE INDEX ON countersign.later_signatures (position);

  CREATE FUNCTION countersign.refuse() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE 'the log is append-only'; END $$;
  ${appendOnly("entries")}
  ${appendOnly("later_signatures")}

  CREATE TABLE countersign.contents (hash text COLLATE "C" PRIMARY KEY, bytes bytea NOT NULL);
  -- The planner's statistics would keep samples of content after its erasure.
  ALTER TABLE countersign.contents ALTER bytes SET STATISTICS 0;

  CREATE TABLE countersign.tags (tag text COLLATE "C" PRIMARY KEY, position bigint NOT NULL);
  CREATE TABLE countersign.cursors (name text COLLATE "C" PRIMARY KEY, value text NOT NULL);
  CREATE TABLE countersign.leases (
    name text COLLATE "C" PRIMARY KEY,
    holder text,
    fence bigint NOT NULL,
    expires_at timestamptz NOT NULL
  );
`;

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
