// How often `related` holds the right rule or rejection. docs/context.md has the method.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { openProject } from "./support/project.js";
import { CASES } from "./support/rejections.js";

/** The weights were tuned on pools 0 and 1. */
const POOLS = [2, 3];
const RULES = join(process.env.COUNTERSIGN_TEST_DATA ?? "", "review-rules");

export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const rows = await rejections(join(folder, "rejections"));
  if (!existsSync(RULES))
    return [...rows, { name: "rules", skipped: "COUNTERSIGN_TEST_DATA has no review-rules" }];
  for (const [name, measure, atLeast] of [
    ["the rule for a later change", byCode, 3],
    ["the rule for its title", byProse, 1.001],
  ]) {
    const all = [];
    for (const pool of POOLS) all.push(...(await measure(join(folder, measure.name + pool), pool)));
    const [ours, bm25] = ["ours", "bm25"].map((key) => shareOf(all, key));
    const detail = `${ours.toFixed(3)} against ${bm25.toFixed(3)}, of ${all.length}`;
    rows.push({ name: `related against BM25: ${name}`, ratio: ours / bm25, atLeast, detail });
  }
  return rows;
}

async function byCode(cwd, pool) {
  const rules = rulesOf(pool);
  const { workspace, agent, write, decide, propose } = await openProject(cwd);
  for (const rule of rules) {
    const { path, code } = rule.raisedOn;
    write(path, code);
    rule.made = await agent("remember", { text: rule.text, cite: [path] });
    await decide(rule.made, "accepted");
  }
  const bm25 = bm25Over(rules.map(({ text }) => text));
  const results = [];
  for (const [index, { laterOn, made }] of rules.entries()) {
    for (const { path, code } of laterOn) {
      const { related } = await propose("Change", path, code);
      results.push({ ours: holds(related, made.factId), bm25: bm25(`${path} ${code}`, index) });
    }
  }
  await workspace.close();
  return results;
}

/** A rule's text is its title and a paragraph. Here the paragraph is the fact, and cites nothing. */
async function byProse(cwd, pool) {
  const rules = rulesOf(pool)
    .map(({ text }) => /^(?<title>.*?)\. (?<text>.*)$/s.exec(text)?.groups)
    .filter(Boolean);
  const { workspace, agent, decide } = await openProject(cwd);
  for (const rule of rules) {
    rule.made = await agent("remember", { text: rule.text });
    await decide(rule.made, "accepted");
  }
  const bm25 = bm25Over(rules.map(({ text }) => text));
  const results = [];
  for (const [index, { title, made }] of rules.entries()) {
    const { related } = await agent("remember", { text: title });
    results.push({ ours: holds(related, made.factId), bm25: bm25(title, index) });
  }
  await workspace.close();
  return results;
}

/** All the ideas are rejected in one store, so an unrelated change can be taken for any of them. */
async function rejections(cwd) {
  const { workspace, agent, decide, propose } = await openProject(cwd);
  const put = (idea) =>
    Array.isArray(idea) ? propose(...idea) : agent("remember", { text: idea });
  const ids = [];
  for (const { rejected, reason } of CASES) {
    const made = await put(rejected);
    await decide(made, "rejected", reason);
    ids.push(made.proposalId);
  }
  const results = [];
  for (const [index, { reworded, unrelated }] of CASES.entries()) {
    const flagged = holds((await put(reworded)).related, ids[index]);
    const falsely = (await put(unrelated)).related.some(({ kind }) => kind === "rejection");
    results.push({ flagged, falsely });
  }
  await workspace.close();
  return ["tuned on", "held out"].flatMap((half, remainder) => {
    const own = results.filter((_, index) => index % 2 === remainder);
    const row = (name, key, target) => ({
      name: `${name}, ${half}`,
      ratio: shareOf(own, key),
      ...target,
      detail: `${own.filter((each) => each[key]).length} of ${own.length}, model-labelled`,
    });
    return [
      row("reworded rejections flagged", "flagged", { atLeast: 0.8 }),
      row("unrelated changes flagged", "falsely", { atMost: 0.05 }),
    ];
  });
}

function rulesOf(pool) {
  const lines = readFileSync(join(RULES, `pool-${pool}.jsonl`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** Whether a text is among the best five for any of a query's words, with Porter's stems. */
function bm25Over(texts) {
  const db = new DatabaseSync(":memory:");
  db.exec("CREATE VIRTUAL TABLE rules USING fts5(text, tokenize = 'porter unicode61')");
  for (const text of texts) db.prepare("INSERT INTO rules VALUES (?)").run(text);
  const best = "SELECT rowid FROM rules WHERE rules MATCH ? ORDER BY rank LIMIT 5";
  return (query, index) => {
    const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))];
    const found = db.prepare(best).all(words.map((word) => `"${word}"`).join(" OR "));
    return found.some(({ rowid }) => rowid === index + 1);
  };
}

const holds = (related, id) => related.some((each) => each.id === id);
const shareOf = (results, key) => results.filter((each) => each[key]).length / results.length;
