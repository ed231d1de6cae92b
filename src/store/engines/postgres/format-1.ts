import type pg from "pg";
import { progress, type Report } from "../../../base/progress.ts";
import type { Content, Entry } from "../../log/port.ts";
import { asHash, packContent, SHORTENED_BYTES } from "../packing.ts";
import { entryPacker, hashOfTag } from "./rows.ts";
import { EVIDENCE_TABLES } from "./schema.ts";
import { WRITE_FUNCTIONS } from "./write-functions.ts";

// Format 1 kept everything as text.

const PAGE_ROWS = 1_000;

// The old indexes go, so that the new ones get their names.
const SET_ASIDE = `
  ALTER TABLE countersign.entries DROP CONSTRAINT entries_pkey, DROP CONSTRAINT entries_id_key;
  DROP INDEX countersign.entries_key_idx;
  ALTER TABLE countersign.contents DROP CONSTRAINT contents_pkey;
  ALTER TABLE countersign.tags DROP CONSTRAINT tags_pkey;
  ALTER TABLE countersign.entries RENAME TO old_entries;
  ALTER TABLE countersign.contents RENAME TO old_contents;
  ALTER TABLE countersign.tags RENAME TO old_tags;
  DROP FUNCTION countersign.append, countersign.append_batch, countersign.begin_write,
    countersign.drop_content;
`;

// Each role keeps the rights that it had, and has those on templates that it has on entries.
const COPY_GRANTS = `DO $$ DECLARE granting text; BEGIN
  FOR granting IN
    SELECT format('GRANT %s ON countersign.%I TO %s %s', privilege_type, heir,
      CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
      CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM (VALUES ('entries', 'entries'), ('entries', 'templates'), ('contents', 'contents'),
      ('tags', 'tags')) AS heirs (name, heir)
    JOIN pg_class ON oid = ('countersign.old_' || name)::regclass, aclexplode(relacl)
  LOOP EXECUTE granting; END LOOP;
END $$;`;

const INSERT_ENTRIES = `
  INSERT INTO countersign.entries
  SELECT position, recorded_at, batch, numbers[(body->0)::int], numbers[(signed->0)::int],
    decode(id, 'hex'), decode(key, 'hex'), decode(body->>1, 'hex'), decode(signed->>1, 'hex'), arrival
  FROM countersign.store_templates($2) AS numbers, jsonb_to_recordset($1) AS sent (position bigint,
    recorded_at timestamptz, batch uuid, id text, key text, body jsonb, signed jsonb, arrival text)`;

const INSERT_SMALL_CONTENTS = `
  INSERT INTO countersign.contents SELECT decode(hash, 'hex'), shortened, data
  FROM unnest($1::text[], $2::boolean[], $3::bytea[]) AS sent (hash, shortened, data)`;

const INSERT_LARGE_CONTENTS = `
  INSERT INTO countersign.contents SELECT decode(hash, 'hex'), false, bytes
  FROM countersign.old_contents WHERE length(bytes) > ${SHORTENED_BYTES};`;

const INSERT_TAGS = `
  INSERT INTO countersign.tags SELECT decode(tag, 'hex'), position
  FROM unnest($1::text[], $2::bigint[]) AS sent (tag, position)`;

export async function upgradeFormat1(client: pg.ClientBase, report: Report): Promise<void> {
  async function copy<Row>(
    select: string,
    unit: string,
    insert: string,
    valuesOf: (rows: Row[]) => unknown[],
  ) {
    const [{ total }] = (await client.query(`SELECT count(*) AS total FROM (${select}) AS old`))
      .rows;
    const copied = progress(report, "Upgrading the database", unit);
    await client.query(`DECLARE old NO SCROLL CURSOR FOR ${select}`);
    for (let done = 0; done < total; done += PAGE_ROWS) {
      copied(done, total);
      await client.query(insert, valuesOf((await client.query(`FETCH ${PAGE_ROWS} old`)).rows));
    }
    await client.query("CLOSE old");
  }

  await client.query(SET_ASIDE + EVIDENCE_TABLES + WRITE_FUNCTIONS + COPY_GRANTS);
  await copy<{ entry: Omit<Entry, "tags"> }>(
    "SELECT to_json(old_entries) AS entry FROM countersign.old_entries",
    "events",
    INSERT_ENTRIES,
    (rows) => {
      const { pack, templates } = entryPacker();
      const sent = rows.map(({ entry }) => ({
        ...entry,
        ...pack({ ...entry, id: asHash(entry.id), key: asHash(entry.key) }),
      }));
      return [JSON.stringify(sent), templates()];
    },
  );
  await copy<Content>(
    `SELECT hash, bytes FROM countersign.old_contents WHERE length(bytes) <= ${SHORTENED_BYTES}`,
    "pieces of content",
    INSERT_SMALL_CONTENTS,
    (rows) => {
      const packed = rows.map(({ bytes }) => packContent(bytes));
      const hashes = rows.map(({ hash }) => asHash(hash));
      return [hashes, packed.map(({ shortened }) => shortened), packed.map(({ data }) => data)];
    },
  );
  await copy<{ tag: string; position: number }>(
    "SELECT tag, position FROM countersign.old_tags",
    "subjects",
    INSERT_TAGS,
    (rows) => [rows.map(({ tag }) => hashOfTag(tag)), rows.map(({ position }) => position)],
  );
  await client.query(`${INSERT_LARGE_CONTENTS}
    DROP TABLE countersign.old_entries, countersign.old_contents, countersign.old_tags`);
}
