import { formats } from "../../../base/formats.ts";

export const CHANNEL = "countersign";

/**
 * Held from before a position is chosen until its commit is visible, so positions have no gaps and
 * no entry appears behind a reader. A sequence would give neither. The number is "counters" in ASCII.
 */
export const WRITE_LOCK = "pg_advisory_xact_lock(7165074649429406323)";

// Writes run inside the database. Each takes one round trip, and no client can stall with the lock.

const BEGIN_WRITE = `
  CREATE FUNCTION countersign.begin_write(known_format integer) RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM ${WRITE_LOCK};
    IF (SELECT version FROM countersign.format) > known_format THEN RAISE 'newer format'; END IF;
  END $$;
`;

/** The first call of every write. */
export const beginWrite = `countersign.begin_write(${formats.postgres.current})`;

// Each template's number, in the order given. One that was stored for a refused batch harms nothing.
const STORE_TEMPLATES = `
  CREATE FUNCTION countersign.store_templates(texts text[]) RETURNS integer[] LANGUAGE plpgsql AS $$
  DECLARE
    numbers integer[] := '{}';
    sent text COLLATE "C";
    stored integer;
  BEGIN
    FOREACH sent IN ARRAY texts LOOP
      SELECT number INTO stored FROM countersign.templates WHERE text = sent;
      IF NOT FOUND THEN
        INSERT INTO countersign.templates
          SELECT coalesce(max(number), 0) + 1, sent FROM countersign.templates
          RETURNING number INTO stored;
      END IF;
      numbers := numbers || stored;
    END LOOP;
    RETURN numbers;
  END $$;
`;

const template = (part: string) => `templates[(item->'${part}'->0)::int]`;
const digits = (part: string) => `decode(item->'${part}'->>1, 'hex')`;

// Every refusal comes before the first change, so a refused batch can share a transaction.
const APPEND_BATCH = `
  CREATE FUNCTION countersign.append_batch(sent jsonb, templates integer[], sent_data bytea)
  RETURNS jsonb LANGUAGE plpgsql AS $$
  DECLARE
    token uuid := sent->>'token';
    -- Taken out once, since -> copies what it gives.
    sent_entries jsonb := sent->'entries';
    sent_contents jsonb := sent->'contents';
    guarded jsonb := coalesce(sent#>'{guard,tags}', '[]');
    size integer := jsonb_array_length(sent_entries);
    places bigint[] := '{}';
    created boolean[] := '{}';
    is_replay boolean := size > 0;
    is_conflict boolean := sent->'reusesKey';
    was_committed boolean := false;
    stored record;
    item jsonb;
    head bigint;
  BEGIN
    FOR n IN 1..size LOOP
      item := sent_entries->(n - 1);
      SELECT position, batch, id = decode(item->>'id', 'hex') AS is_same INTO stored
        FROM countersign.entries WHERE key = decode(item->>'key', 'hex') ORDER BY is_same DESC LIMIT 1;
      places[n] := CASE WHEN stored.is_same THEN stored.position END;
      created[n] := places[n] IS NULL OR stored.batch = token;
      is_replay := is_replay AND places[n] IS NOT NULL;
      is_conflict := is_conflict OR stored.is_same IS FALSE;
      was_committed := was_committed OR (stored.batch = token) IS TRUE;
    END LOOP;
    -- The connection dropped before the first answer arrived. This gives that answer again.
    IF was_committed THEN RETURN jsonb_build_object('positions', places, 'created', created); END IF;

    IF sent ? 'lease' THEN
      PERFORM FROM countersign.leases WHERE name = sent#>>'{lease,name}'
        AND holder = sent#>>'{lease,holder}' AND fence = (sent#>'{lease,fence}')::bigint;
      IF NOT FOUND THEN RETURN '"leaseLost"'; END IF;
    END IF;
    IF is_conflict AND NOT (sent->'keepConflicts')::boolean THEN RETURN '"keyConflict"'; END IF;

    -- A replay passes its guard, and must not bring back content that was erased since.
    IF NOT is_replay THEN
      FOR n IN 1..jsonb_array_length(guarded) LOOP
        PERFORM FROM countersign.tags WHERE tag = decode(guarded->>(n - 1), 'hex')
          AND position > (sent#>'{guard,after}')::bigint;
        IF FOUND THEN RETURN '"guardFailed"'; END IF;
      END LOOP;
      FOR n IN 1..jsonb_array_length(sent_contents) LOOP
        item := sent_contents->(n - 1);
        INSERT INTO countersign.contents
          VALUES (decode(item->>'hash', 'hex'), (item->'shortened')::boolean,
            substr(sent_data, (item->'offset')::int + 1, (item->'length')::int))
          ON CONFLICT DO NOTHING;
      END LOOP;
    END IF;
    IF sent ? 'cursor' THEN
      INSERT INTO countersign.cursors VALUES (sent#>>'{cursor,name}', sent#>>'{cursor,value}')
        ON CONFLICT (name) DO UPDATE SET value = excluded.value;
    END IF;

    SELECT coalesce(max(position), 0) INTO head FROM countersign.entries;
    FOR n IN 1..size LOOP
      item := sent_entries->(n - 1);
      IF created[n] THEN
        head := head + 1;
        places[n] := head;
        INSERT INTO countersign.entries VALUES (head, clock_timestamp(), token,
          ${template("body")}, ${template("signed")},
          decode(item->>'id', 'hex'), decode(item->>'key', 'hex'),
          ${digits("body")}, ${digits("signed")}, item->>'arrival');
      ELSE
        -- A list that differs is kept whole. Readers leave out what it repeats.
        INSERT INTO countersign.later_signatures
          SELECT position, added
          FROM countersign.entries, jsonb_array_elements_text(item->'signatures') AS added
          WHERE position = places[n]
            AND (body_template, body_digits) = (${template("body")}, ${digits("body")})
            AND (signatures_template, signatures_digits) <> (${template("signed")}, ${digits("signed")})
          EXCEPT SELECT position, signature FROM countersign.later_signatures
          WHERE position = places[n];
      END IF;
    END LOOP;
    -- From the last entry back, so that a tag is rewritten once however many entries carry it.
    FOR n IN REVERSE size..1 LOOP
      CONTINUE WHEN NOT created[n];
      item := sent_entries->(n - 1)->'tags';
      FOR t IN 1..jsonb_array_length(item) LOOP
        INSERT INTO countersign.tags VALUES (decode(item->>(t - 1), 'hex'), places[n])
          ON CONFLICT (tag) DO UPDATE SET position = excluded.position
          WHERE tags.position < excluded.position;
      END LOOP;
    END LOOP;
    RETURN jsonb_build_object('positions', places, 'created', created);
  END $$;
`;

const APPEND = `
  CREATE FUNCTION countersign.append(known_format integer, batches jsonb, texts text[], data bytea)
  RETURNS jsonb LANGUAGE plpgsql AS $$
  DECLARE
    outcomes jsonb[] := '{}';
    templates integer[];
  BEGIN
    PERFORM countersign.begin_write(known_format);
    templates := countersign.store_templates(texts);
    FOR n IN 1..jsonb_array_length(batches) LOOP
      outcomes[n] := countersign.append_batch(batches->(n - 1), templates, data);
    END LOOP;
    NOTIFY ${CHANNEL};
    RETURN to_jsonb(outcomes);
  END $$;
`;

// DELETE leaves the bytes in the table's file, and so does VACUUM FULL while any older transaction
// is open. TRUNCATE gives the file up.
const DROP_CONTENT = `
  CREATE FUNCTION countersign.drop_content(hashes bytea[]) RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    IF NOT EXISTS (SELECT FROM countersign.contents WHERE hash = ANY (hashes)) THEN RETURN; END IF;
    CREATE TEMPORARY TABLE kept ON COMMIT DROP AS SELECT * FROM countersign.contents
      WHERE NOT EXISTS (SELECT FROM unnest(hashes) AS dropped WHERE dropped = hash);
    TRUNCATE countersign.contents;
    INSERT INTO countersign.contents SELECT * FROM kept;
  END $$;
`;

export const WRITE_FUNCTIONS = [
  BEGIN_WRITE,
  STORE_TEMPLATES,
  APPEND_BATCH,
  APPEND,
  DROP_CONTENT,
].join("");
