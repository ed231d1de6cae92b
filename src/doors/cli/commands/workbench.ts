import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { shortId } from "../../../base/ids.ts";
import { paint } from "../../../base/terminal.ts";
import { waitFor } from "../../../review/commands/read.ts";
import { isUndecided } from "../../../review/settle.ts";
import { wait } from "../../../review/wait.ts";
import { isPerson } from "../../../store/workspace/actor.ts";
import {
  command,
  customCommand,
  optional,
  type Session,
} from "../../../store/workspace/command.ts";
import { whoIsActing } from "../../../trust/identity.ts";
import { FAREWELL_MS, type Presentation, present } from "../present.ts";
import { proposeFields, proposeFrom } from "./propose.ts";

const fields = {
  port: z.int().optional().describe("Listen on this port; 0 picks a free one"),
  browser: z.boolean().default(true).describe("Only print the address"),
};

const VISITOR = "person:visitor@example.com";

export default [
  customCommand("open", "Open the workbench in a browser", {
    fields,
    run: serve,
    print: renderServed,
  }),

  command("review [paths...]", wait, {
    summary: "Propose, open the workbench and wait for the decision",
    example: ['-m "Cap the retries"', "--pr 42"],
    omit: ["proposal", "untilDecided"],
    add: {
      ...proposeFields,
      pr: optional.string("A GitHub pull request instead: its number or its URL"),
      ...fields,
    },
    flags: { plan: "--plan <file>" },
    stdin: ["description"],
    async run(session, { port, browser, timeout, pr, ...given }) {
      const { proposalId, status } = await (pr === undefined
        ? proposeFrom(session, given)
        : (await import("../../../interop/pulls/commands.ts")).openFrom(session, pr, given));
      if (isUndecided(status)) {
        session.untilStopped();
        const { url, close } = await present(session, `/proposals/${proposalId}`, {
          port,
          browser,
        });
        if (close) session.onClose(() => sleep(FAREWELL_MS).then(close));
        session.note(`Proposal ${shortId(proposalId)} waits for a decision at ${url}`);
      }
      await waitFor(session, { proposal: proposalId, timeout, untilDecided: true });
      if (pr) session.note(`\`countersign publish ${shortId(proposalId)}\` posts your review.`);
    },
  }),

  customCommand("demo", "Open the workbench on a throwaway store of examples", {
    fields,
    async run(session, presentation) {
      const { buildDemo, forgetDemo } = await import("../../demo/demo.ts");
      const { actor } = await whoIsActing(session.cwd);
      const folder = await mkdtemp(join(tmpdir(), "countersign-demo-"));
      session.onClose(() => session.close().then(() => forgetDemo(folder)));
      const person = isPerson(actor) ? actor : VISITOR;
      // Anyone may try the demo, but only the user signs with the user's name and key.
      if (person === VISITOR)
        Object.assign(process.env, {
          COUNTERSIGN_ACTOR: VISITOR,
          COUNTERSIGN_HOME: join(folder, "home"),
        });
      const { root, store } = await buildDemo(folder, person);
      session.flags = { ...session.flags, C: root, store };
      return serve(session, presentation);
    },
    print: renderServed,
  }),
];

async function serve(session: Session, presentation: Presentation) {
  const stopped = once(session.untilStopped(), "abort");
  const { url, close } = await present(session, "/", presentation);
  if (close) session.onClose(() => stopped.then(close));
  return { url, started: Boolean(close) };
}

function renderServed({ url, started }: { url: string; started: boolean }) {
  return [`The workbench is at ${paint.accent(url)}`, started && paint.faint("Ctrl-C stops it.")];
}
