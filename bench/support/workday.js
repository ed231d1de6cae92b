import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { jsonLines, sampleEvent } from "../../test/support/source-events.js";
import { seededProse } from "./prose.js";

export const DAY_EVENTS = 1_000;
const FILES = 200;
const LINES = 40;
const AGENTS = ["agent:builder", "agent:scribe", "agent:tester"];
const PEOPLE = ["person:reviewer@example.com", "person:maintainer@example.com"];
/** The share of proposals that nobody decides, so that a backlog grows with the ledger. */
const FORGOTTEN = 1 / 50;

const sourceFile = (n) => `src/part${n % 20}/module${n}.js`;

export function writeProject(root) {
  const prose = seededProse(0);
  for (let n = 0; n < FILES; n++) write(root, sourceFile(n), codeOf(prose));
}

/**
 * One day of a busy team, as `DAY_EVENTS` events, each written by the operation that a user would
 * call. `run(actor, name, input, caller)` runs one.
 */
export async function workday({ root, run, head }, day) {
  const prose = seededProse(day + 1);
  const team = {
    root,
    day,
    ...prose,
    agent: (...call) => run(prose.pick(AGENTS), ...call),
    person: (...call) => run(prose.pick(PEOPLE), ...call),
    async decide({ revisionId }) {
      if (prose.below(1 / FORGOTTEN) === 0) return;
      const value = prose.below(8) === 0 ? "rejected" : "accepted";
      await team.person("decide", { revision: revisionId, value, message: prose.words(12) });
    },
  };
  for (const author of AGENTS.slice(0, 2)) {
    await reviewCode({ ...team, agent: (...call) => run(author, ...call) });
  }
  await editDocument(team);
  await changeRecords(team);
  await rememberFacts(team);
  await team.agent("context", { about: prose.words(2) });

  const from = await head();
  const events = Array.from({ length: (day + 1) * DAY_EVENTS - from }, (_, n) =>
    sampleEvent(from + n, { summary: prose.words(14) }),
  );
  await team.agent("ingest", {}, { body: [Buffer.from(jsonLines(events))] });
}

/** Two rounds on three files, with comments, replies, checks and a question. */
async function reviewCode({ root, agent, person, decide, words, below }) {
  const paths = [0, 1, 2].map((n) => `work/change${n}.js`);
  const draft = (files) => {
    for (const path of files) write(root, path, codeOf({ words }));
  };
  draft(paths);
  const first = await agent("propose", { title: words(6), description: words(40), new: true });
  const proposal = first.proposalId;
  await agent("check.report", { proposal, name: "tests", exitCode: 1, output: words(200) });
  const { commentIds } = await person("submit", {
    revision: first.revisionId,
    comments: Array.from({ length: 12 }, (_, n) => ({
      path: paths[n % paths.length],
      line: 1 + below(LINES),
      message: words(25),
    })),
    decision: { value: "needs_changes", message: words(15) },
  });
  for (const comment of commentIds.slice(0, 6)) {
    await agent("comment", { proposal, replyTo: comment, message: words(12) });
    await person("comment.resolve", { comment });
  }
  const { questionId } = await agent("ask", { proposal, message: `${words(12)}?` });
  await person("answer", { question: questionId, message: words(8) });
  draft(paths.slice(0, 1));
  const second = await agent("propose", { revises: proposal });
  await agent("check.report", { proposal, name: "tests", exitCode: 0, output: words(50) });
  await decide(second);
}

async function editDocument({ agent, person, decide, words }) {
  const paragraphs = Array.from({ length: 12 }, () => words(40));
  const body = () => `${paragraphs.join("\n\n")}\n`;
  const { documentId: document } = await person("doc.new", { title: words(4), body: body() });
  for (let n = 0; n < 3; n++) {
    paragraphs[n] = words(40);
    const { versionId: base } = await agent("doc.show", { document });
    await decide(await agent("doc.propose", { document, base, body: body(), new: true }));
  }
}

/** Two records are new each day. The first ones stay in use, so their histories grow long. */
async function changeRecords({ day, agent, decide, words, below }) {
  const recent = () => Math.max(0, 2 * day + 1 - below(40));
  for (const n of [2 * day, 2 * day + 1, day % 2, ...Array.from({ length: 7 }, recent)]) {
    const set = { summary: words(15), status: words(1) };
    await decide(await agent("state.propose", { id: recordId(n), set, message: words(15) }));
  }
}

export const recordId = (n) => `state.project-${n}`;

async function rememberFacts({ agent, decide, words, below }) {
  for (let n = 0; n < 3; n++) {
    const cite = n < 2 ? [`${sourceFile(below(FILES))}:${1 + below(LINES)}`] : [];
    await decide(await agent("remember", { text: words(14), cite }));
  }
}

function codeOf({ words }) {
  return Array.from({ length: LINES }, (_, n) => `const line${n} = "${words(6)}";\n`).join("");
}

function write(root, path, text) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}
