import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shortId } from "../../../base/ids.ts";
import { isUndecided } from "../../../review/settle.ts";
import { isPerson, whoIsActing } from "../../../store/workspace/actor.ts";
import { command, type Declare, seconds, wholeNumber } from "../command.ts";
import { type Presentation, present } from "../present.ts";
import { paint } from "../terminal.ts";
import { waitFor } from "../wait-for.ts";
import { proposeFromFlags, withProposeFlags } from "./code.ts";

const PORT = ["--port <n>", "listen on this port; 0 picks a free one", wholeNumber] as const;
const NO_BROWSER = ["--no-browser", "only print the address"] as const;

const VISITOR = "person:visitor@example.com";

// Long enough for the page that made the decision to read its result.
const FAREWELL_MS = 750;

export default ((program, session) => {
  async function serve(presentation: Presentation): Promise<void> {
    const stopped = once(session.untilStopped(), "abort");
    const { url, close } = await present(session, "/", presentation);
    session.print({ url }, () => [
      `The workbench is at ${paint.accent(url)}`,
      close && paint.faint("Ctrl-C stops it."),
    ]);
    if (close) await stopped.then(close);
  }

  command(program, "open", "Open the workbench in a browser", "open")
    .option(...PORT)
    .option(...NO_BROWSER)
    .action(serve);

  withProposeFlags(
    command(
      program,
      "review",
      "Propose, open the workbench and wait for the decision",
      'review -m "Cap the retries"',
    ),
  )
    .option(...PORT)
    .option(...NO_BROWSER)
    .option("--timeout <seconds>", "give up after this long", seconds)
    .action(async (paths, { port, browser, timeout, ...flags }) => {
      const { proposalId, status } = await proposeFromFlags(session, paths, flags);
      const decision = { proposal: proposalId, timeout, untilDecided: true };
      if (!isUndecided(status)) return waitFor(session, decision);

      session.untilStopped();
      const { url, close } = await present(session, `/proposals/${proposalId}`, { port, browser });
      session.note(`Proposal ${shortId(proposalId)} waits for a decision at ${url}`);
      try {
        await waitFor(session, decision);
      } finally {
        if (close) await sleep(FAREWELL_MS).then(close);
      }
    });

  command(program, "demo", "Open the workbench on a throwaway store of examples", "demo")
    .option(...PORT)
    .option(...NO_BROWSER)
    .action(async (presentation) => {
      const { buildDemo, forgetDemo } = await import("../../demo/demo.ts");
      const { actor } = await whoIsActing(session.cwd);
      const folder = await mkdtemp(join(tmpdir(), "countersign-demo-"));
      const person = isPerson(actor) ? actor : VISITOR;
      // Anyone may try the demo, but only the user signs with the user's name and key.
      if (person === VISITOR)
        Object.assign(process.env, {
          COUNTERSIGN_ACTOR: VISITOR,
          COUNTERSIGN_HOME: join(folder, "home"),
        });
      try {
        const { root, store } = await buildDemo(folder, person);
        session.flags = { ...session.flags, C: root, store };
        await serve(presentation);
      } finally {
        await session.close();
        await forgetDemo(folder);
      }
    });
}) satisfies Declare;
