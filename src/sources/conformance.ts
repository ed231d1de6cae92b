import assert from "node:assert/strict";
import { sha256 } from "../base/hash.ts";
import { danglingReferences, moduleDeclaration, type PackReferences } from "./declaration.ts";
import type { Connection, Page, SourceModule } from "./module.ts";
import { concealed } from "./settings.ts";
import { checkedEvent } from "./store.ts";

/** A source that a module's author sets up afresh for each case, with something in it. */
export interface SampleSource {
  place: string;
  options?: Record<string, string>;
  /** Makes one more change there. */
  change(): unknown;
  /** Puts it out of reach. */
  cut(): unknown;
}

export interface SourceConformanceCase {
  name: string;
  run(): Promise<void>;
}

/** The cases that every module must pass, for any test runner to run one at a time. */
export function sourceConformanceCases(
  module: SourceModule,
  makeSample: () => SampleSource | Promise<SampleSource>,
  { packs = [], others = [] }: { packs?: PackReferences[]; others?: SourceModule[] } = {},
): SourceConformanceCase[] {
  const onSample =
    (attempt: (connection: Connection, sample: SampleSource) => Promise<void>) => async () => {
      const sample = await makeSample();
      const given = { place: sample.place, options: sample.options ?? {} };
      const setting = (await module.configure?.({ ...given, cwd: process.cwd() })) ?? given;
      const { signal } = new AbortController();
      await attempt({ ...setting, name: "sample", signal, report() {} }, sample);
    };
  const read = (connection: Connection, cursor?: string) => readAll(module, connection, cursor);

  const cases = {
    "its declaration is valid, and it and the packs name only what exists": async () => {
      const declarations = [module, ...others].map((each) =>
        moduleDeclaration.parse(each.declaration),
      );
      assert.deepEqual(danglingReferences(declarations, packs), []);
    },
    "preflight passes; once the source is out of reach, it and a pull fail": onSample(
      async (connection, sample) => {
        assert.equal(typeof (await module.preflight(connection)), "string");
        await sample.cut();
        await assert.rejects(async () => module.preflight(connection), "Preflight still passed.");
        await assert.rejects(read(connection), "A pull still passed.");
      },
    ),
    "two readers find the very same events": onSample(async (connection) => {
      const [first, second] = [await read(connection), await read(connection)];
      assert.ok(first.keys.length > 0, "It found nothing in the sample.");
      assert.deepEqual([second.keys, eventsIn(second.pages)], [first.keys, eventsIn(first.pages)]);
    }),
    "from its last cursor it finds nothing new, until there is a change": onSample(
      async (connection, sample) => {
        const { keys, pages } = await read(connection);
        const last = pages.findLast(({ cursor }) => cursor !== undefined)?.cursor;
        const news = async () =>
          (await read(connection, last)).keys.filter((key) => !keys.includes(key));
        assert.deepEqual(await news(), []);
        await sample.change();
        assert.ok((await news()).length > 0, "The change was missed.");
      },
    ),
    "a pull that stops after any page loses nothing": onSample(async (connection) => {
      const { keys, pages } = await read(connection);
      for (const [index, { cursor }] of pages.entries()) {
        if (cursor === undefined) continue;
        const rest = await read(connection, cursor);
        const found = new Set([...keysIn(pages.slice(0, index + 1)), ...rest.keys]);
        const lost = keys.filter((key) => !found.has(key));
        assert.deepEqual(lost, []);
      }
    }),
    "no page holds a secret, and a webhook with no signature is refused": onSample(
      async (connection) => {
        const text = JSON.stringify((await read(connection)).pages);
        assert.ok(concealed(text, connection) === text, "A page holds a secret.");
        const unsigned = { headers: new Headers(), body: Buffer.from("{}") };
        assert.ok(!module.webhook?.verify(unsigned, "secret"), "An unsigned webhook passed.");
      },
    ),
  };
  return Object.entries(cases).map(([name, run]) => ({ name, run }));
}

async function readAll(module: SourceModule, connection: Connection, cursor?: string) {
  const pages: Page[] = [];
  for await (const page of module.pull?.(connection, cursor) ?? []) pages.push(page);
  const keys = keysIn(pages);
  for await (const document of module.documents?.(connection) ?? []) {
    keys.push(`${document.path} ${sha256((await document.read())?.bytes ?? "")}`);
  }
  return { pages, keys };
}

function eventsIn(pages: Page[]) {
  return pages.flatMap(({ events }) => events.map(checkedEvent));
}

function keysIn(pages: Page[]): string[] {
  return eventsIn(pages).map(({ idempotency }) => idempotency.key);
}
