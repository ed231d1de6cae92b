import { changeFrom, commitsOf } from "./branch.js";
import { fileOf, linesIn } from "./model.js";
import { AUTHOR, PEOPLE } from "./world.js";

/** Proposes the branch, and has a person give `verdict` if it waits for one. Gives what it then is. */
export async function review(run, verdict, input) {
  const proposed = await run.home.ask(AUTHOR, "propose", input).catch((error) => {
    if (error.code !== "NOTHING_TO_PROPOSE") throw error;
  });
  if (!proposed) return { status: "nothing" };
  if (proposed.status !== "open") {
    run.tell(`already ${proposed.status}`);
    return proposed;
  }

  const { dice, world, task } = run;
  const isRemote = dice.oneIn(5);
  if (isRemote) await world.publish(task.branch);
  const person = dice.oneIn(6) ? dice.pick(PEOPLE) : PEOPLE[0];
  const ask = (name, input) => (isRemote ? world.replica : run.home).ask(person, name, input);
  await respond(run, { person, ask }, proposed, verdict);
  if (isRemote) await world.hearBack();
  run.tell(verdict);
  return { ...proposed, status: verdict };
}

async function respond(run, { person, ask }, proposed, verdict) {
  const { dice, model } = run;
  const { proposalId: proposal, revisionId: revision, baseCommit, files } = proposed;
  const lines = linesIn((await ask("diff", { proposal, sinceReview: true })).patch);
  const message = "See my notes";

  if (verdict === "skimmed") {
    const { path } = dice.pick(files);
    model.show(
      person,
      proposal,
      lines.filter((line) => fileOf(line) === path),
    );
    await ask("code.read", { revision, paths: [path] });
    if (dice.oneIn(2)) await ask("comment", { proposal, message });
    else await ask("decide", { revision, value: "needs_changes", message, readAll: false });
    return;
  }

  model.show(person, proposal, lines);
  await ask("decide", { revision, value: verdict, message });
  const change = changeFrom(run, baseCommit);
  const { home } = run;
  const results = change
    .map(fileOf)
    .map((path) => `${path} ${home.paths().includes(path) && home.read(path)}`);
  if (verdict === "accepted") {
    const pending = changeFrom(run, "HEAD");
    const steps = [...commitsOf(run, baseCommit).flatMap((commit) => commit.lines), ...pending];
    model.accept(person, { proposal, change, results, steps, wasCommitted: pending.length === 0 });
  } else if (verdict === "rejected") {
    model.reject(
      { proposal, change, results },
      commitsOf(run).flatMap((commit) => commit.lines),
    );
  }
}
