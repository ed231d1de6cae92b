// Records the README's animation from the built product. The script plays the agent and the person;
// every page and every text that an agent is told comes from Countersign.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchChromium, noChromium } from "../../test/browser/chromium.js";
import { importSource } from "../../test/support/source.js";
import { openProject } from "./project.js";
import { openRecorder } from "./recorder.js";

const OUTPUT = join(import.meta.dirname, "../../docs/images/loop.webp");
const COMMENT = "A retry could charge twice. Send an idempotency key.";

assert(!noChromium, noChromium);
const { before, after, revised } = await importSource("src/doors/demo/payments.ts");
const folder = mkdtempSync(join(tmpdir(), "countersign-animation-"));
const project = openProject(folder, before);
const [browser, server] = await Promise.all([launchChromium(), project.serve()]);
try {
  const recorder = await openRecorder(browser, folder);
  await recorder.page.goto(server.url);
  await playLoop(recorder);
  const seconds = recorder.save(OUTPUT) / 1000;
  console.log(`Wrote ${OUTPUT}: ${seconds} s, ${Math.round(statSync(OUTPUT).size / 1000)} kB`);
} finally {
  await Promise.all([browser.close(), server.stop()]);
  rmSync(folder, { recursive: true });
}

async function playLoop({ page, caption, show, showTold, click, type }) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const link = (name) => page.getByRole("link", { name }).first();
  const line = (text) => page.locator("[data-line]", { hasText: text }).first();
  // Syntax colours arrive after the lines do.
  const coloured = (text) => line(text).locator("span[style]").first().waitFor();

  async function prompt(agent, text) {
    const told = agent.prompt(text);
    assert(told?.includes(COMMENT), `The agent was not told the comment, but: ${told}`);
    await showTold(3400, text, told, COMMENT);
  }

  caption("An agent ends its turn, and its change is in your inbox.");
  const agent = project.conversation();
  agent.prompt("Retry charges that the gateway drops");
  agent.edit({ "src/charge.js": after["src/charge.js"], "src/retry.js": after["src/retry.js"] });
  agent.endTurn();
  await click(2200, link("src/charge.js"));

  caption("You comment on a line, and send it back.");
  await coloured("() => post");
  await line("() => post").hover();
  // Scroll to the end, since a file that was never on screen comes again in the next round.
  await Promise.all([
    page.waitForResponse((response) => response.request().postData()?.includes("src/retry.js")),
    page.mouse.wheel(0, 2000),
  ]);
  await line("() => post").evaluate((element) => element.scrollIntoView({ block: "center" }));
  await line("() => post").hover();
  await click(1200, button("Comment here"));
  await type(page.getByRole("textbox", { name: /^Comment on line/ }), COMMENT);
  await click(1300, button("Request changes"));
  await click(1000, button("Send back revision 1"));
  await page.getByRole("status").getByText("Needs changes").waitFor();

  caption("The agent gets your comment with your next prompt.");
  await prompt(agent, "Go on");
  agent.edit(revised);
  agent.endTurn();

  caption("The second round shows only what changed.");
  await link("Read revision 2").click();
  await coloured("idempotency-key");
  await show(2800, button("Since my review"));

  caption("You accept it, and it lands as a commit.");
  await click(700, button("Accept"));
  await click(700, button("Accept revision 2"));
  await click(900, button("Land on main"));
  await page.getByText("Landed on main as").waitFor();
  await show(1500);

  caption("The next agent is told what you said, in a new conversation.");
  await prompt(project.conversation(), "Retry a charge after a timeout too");
}
