import { afterAll, beforeAll, describe, test } from "vitest";
import { lacksPostgres, startPostgres, straightAt } from "../../../../test/support/postgres.js";
import { open } from "../../../../test/support/postgres-log.js";
import { bundleSource } from "../../../../test/support/source.js";
import { conformanceCases } from "../../log/conformance/suite.ts";

const TAMPERING = {
  update: "UPDATE countersign.entries SET body_digits = 'forged' WHERE position = $1",
  delete: "DELETE FROM countersign.entries WHERE position = $1",
  replace: `INSERT INTO countersign.entries SELECT * FROM countersign.entries WHERE position = $1
    ON CONFLICT (position) DO UPDATE SET body_digits = 'forged'`,
};

// Each row is a step when it is written, and another when it is committed. A sequence counts
// them, since no rollback undoes it.
const FAULTS = `
  CREATE SCHEMA faults;
  CREATE SEQUENCE faults.steps;
  CREATE FUNCTION faults.strike() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF nextval('faults.steps') = TG_ARGV[0]::int THEN RAISE 'injected fault'; END IF;
    RETURN NEW;
  END $$;`;
const faultsIn = (table, step) => `
  CREATE TRIGGER on_write BEFORE INSERT ON countersign.${table}
    FOR EACH ROW EXECUTE FUNCTION faults.strike(${step});
  CREATE CONSTRAINT TRIGGER on_commit AFTER INSERT ON countersign.${table} INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION faults.strike(${step});`;

let server;
let databases;
const engine = {
  open,
  moduleUrl: await bundleSource("test/support/postgres-log.js"),

  // Emptying a database is far quicker than making one, and no case needs more than two.
  async newPlace() {
    const [place] = databases.reverse();
    await straightAt(place, "DROP SCHEMA IF EXISTS countersign CASCADE");
    return place;
  },

  tamper: (place, how, position) =>
    straightAt(place, TAMPERING[how], [position]).then(
      () => false,
      (error) => error.message.includes("append-only") || Promise.reject(error),
    ),

  async failAtStep(place, step, write) {
    const tables = ["entries", "templates", "contents", "tags", "cursors"];
    await straightAt(place, FAULTS + tables.map((table) => faultsIn(table, step)).join(""));
    await write();
    const [{ steps }] = await straightAt(place, "SELECT last_value AS steps FROM faults.steps");
    await straightAt(place, "DROP SCHEMA faults CASCADE");
    return steps >= step;
  },
};
const seed = Number(process.env.CONFORMANCE_SEED ?? 1);

describe.skipIf(lacksPostgres)(`the PostgreSQL engine, with seed ${seed}`, () => {
  beforeAll(async () => {
    server = await startPostgres();
    databases = [await server.newDatabase(), await server.newDatabase()];
  });
  afterAll(() => server?.remove());

  for (const { name, skip, run } of conformanceCases(engine, { seed }))
    test.skipIf(skip)(name, run);
});
