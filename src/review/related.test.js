import { expect, test } from "vitest";
import { repository } from "../../test/support/folders.js";
import { openTestStore } from "../../test/support/store.js";

async function project() {
  const repo = repository({
    "src/pay.ts": "export const pay = () => gateway.chargeCard(amount);\n",
    "src/mail.ts": "send();\n",
  });
  const store = await openTestStore(repo.root);
  const decide = ({ revisionId }, value, message, more) =>
    store.person("decide", { revision: revisionId, value, message, ...more });
  const propose = (title, path, code) => {
    repo.write({ [path]: `${code}\n` });
    return store.agent("propose", { title, paths: [path], new: true });
  };
  const accept = async (input) => {
    const made = await store.agent("remember", input);
    await decide(made, "accepted");
    return made;
  };
  return { ...store, decide, propose, accept };
}

const ids = ({ related }) => related.map(({ id }) => id);

test("a change gets the facts that share its words, its code or its path, and no others", async () => {
  const { person, agent, decide, propose, accept } = await project();
  const cited = await accept({ text: "Always pass an idempotency key", cite: ["src/pay.ts:1"] });
  const scoped = await accept({ text: "Keep it short", paths: ["docs"] });
  const worded = await accept({ text: "Templates live in files" });

  const made = await propose("Bill yearly", "lib/bill.ts", "charge_card(yearly);");
  expect(made.related).toMatchObject([
    { id: cited.factId, kind: "fact", title: "Always pass an idempotency key" },
  ]);
  for (const read of ["proposal", "show"])
    expect((await person(read, { id: made.proposalId })).related).toEqual(made.related);
  expect(ids(await propose("Explain", "docs/guide.md", "Hello"))).toEqual([scoped.factId]);
  expect(ids(await propose("Greet", "src/hi.ts", "renderTemplate(hi);"))).toEqual([worded.factId]);
  expect(ids(await propose("Count", "src/n.ts", "export const total = 1;"))).toEqual([]);
  const itself = { text: "Templates live in files", paths: ["src/mail.ts"] };
  expect(ids(await agent("remember", itself))).not.toContain(worded.factId);

  await decide(made, "accepted");
  expect(ids(await person("proposal", { id: made.proposalId }))).toEqual([]);
});

test("a statement gets the facts on its subject, not those worded like it", async () => {
  const { agent, accept } = await project();
  const onSubject = await accept({ text: "Invoices are numbered by the billing service" });
  await accept({ text: "Prefer tabs rather than spaces, and avoid both together" });
  const made = await agent("remember", { text: "Prefer to void invoices rather than avoid them" });
  expect(ids(made)[0]).toBe(onSubject.factId);
});

test("a rejected change is recognised when rewritten, until that is overturned", async () => {
  const { person, decide, propose } = await project();
  const first = await propose(
    "Sleep between charges",
    "src/wait.ts",
    "await sleep(1000);\nretry(card);",
  );
  await decide(first, "rejected", "Use backoff");
  const flagged = [{ id: first.proposalId, kind: "rejection", reason: "Use backoff" }];
  const again = () => propose("Pause", "src/wait.ts", "await sleep(1001);\nretry(card);");
  expect((await again()).related).toMatchObject(flagged);
  expect(ids(await propose("Round", "src/wait.ts", "const cents = round(amount);"))).toEqual([]);
  expect(ids(await person("proposal", { id: first.proposalId }))).toEqual([]);

  await decide(first, "accepted", undefined, { overturn: true });
  expect(ids(await again())).toEqual([]);
});

test("a rejected or retired fact is recognised, in its own words or others", async () => {
  const { agent, person, decide, accept } = await project();
  const rejected = await agent("remember", { text: "Tests are optional for small changes" });
  await decide(rejected, "rejected", "They never are");
  const retired = await accept({ text: "Deploy on Fridays" });
  await person("fact.retire", { fact: retired.factId, message: "Nobody is on call" });

  const related = async (text) => (await agent("remember", { text })).related;
  for (const text of ["Tests are optional for small changes", "A small change needs no test"])
    expect(await related(text)).toMatchObject([
      { id: rejected.proposalId, reason: "They never are" },
    ]);
  for (const text of ["Deploy on Fridays", "Friday is the day for deploys"]) {
    expect(await related(text)).toMatchObject([
      { id: retired.factId, kind: "rejection", reason: "Nobody is on call" },
    ]);
  }
  expect(await related("Tests live beside their source")).toEqual([]);
});

test("there are at most five, the rejections first", async () => {
  const { agent, decide, accept } = await project();
  for (const name of ["one", "two", "three", "four", "five", "six"])
    await accept({ text: `Invoices have part ${name}` });
  await decide(await agent("remember", { text: "Invoices are printed daily" }), "rejected");
  const { related } = await agent("remember", { text: "Print the invoices daily" });
  expect(related.map(({ kind }) => kind)).toEqual(["rejection", ...Array(4).fill("fact")]);
});
