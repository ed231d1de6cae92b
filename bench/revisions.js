import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { changedRepository, writeVersion } from "./support/change.js";
import { cli } from "./support/processes.js";

const FILES = 1_000;
const REVISIONS = 50;

export default async function ({ folder }) {
  const cwd = changedRepository(join(folder, "repository"), FILES);
  const store = join(folder, "store");
  const env = {
    ...process.env,
    COUNTERSIGN_HOME: join(folder, "home"),
    COUNTERSIGN_STORE: store,
    COUNTERSIGN_ACTOR: "agent:builder",
  };
  const run = (...args) =>
    JSON.parse(
      execFileSync(process.execPath, [cli, "--json", ...args], { cwd, env, maxBuffer: Infinity }),
    );

  /** Every file in the store's folder: the ledger, the views with their search index, any WAL. */
  function bytesAt({ proposalId, revisionNumber }, expected) {
    if (revisionNumber !== expected) throw new Error(`This is not revision ${expected}.`);
    for (const read of [["inbox"], ["show", proposalId], ["search", "compute"]]) run(...read);
    const sizes = readdirSync(store).map((name) => [name, statSync(join(store, name)).size]);
    const sum = (prefix) =>
      sizes.reduce((all, [name, size]) => all + (name.startsWith(prefix) ? size : 0), 0);
    return { all: sum(""), ledger: sum("ledger") };
  }

  let proposed = run("propose");
  const one = bytesAt(proposed, 1);
  for (let revision = 2; revision <= REVISIONS; revision++) {
    writeVersion(cwd, (revision * 37) % FILES, 100 + revision);
    proposed = run("propose");
  }
  const many = bytesAt(proposed, REVISIONS);

  const words = ({ all, ledger }) =>
    `${(all / 1e6).toFixed(1)} MB (ledger ${(ledger / 1e6).toFixed(1)})`;
  return [
    {
      name: `disk of ${REVISIONS} revisions of ${FILES.toLocaleString("en")} files against one`,
      ratio: many.all / one.all,
      atMost: 1.5,
      detail: `${words(many)} against ${words(one)}, views and search index included`,
    },
  ];
}
