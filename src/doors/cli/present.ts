import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { launchOf } from "../../base/child.ts";
import type { Event } from "../../store/ledger/event.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import type { Session } from "../../store/workspace/command.ts";
import { personBehind } from "../../trust/identity.ts";
import { ticketFor } from "../http/tickets.ts";
import { runningWorkbench, startWorkbench, type Workbench } from "../http/workbench.ts";

const NO_BROWSER = "No browser could be started. Set BROWSER to the command of one.";

// Long enough for the page that made the decision to read its result.
export const FAREWELL_MS = 750;

export interface Presentation {
  port?: number;
  browser?: boolean;
}

/** Brings a page before the person, from the running workbench or a new one. */
export async function present(
  session: Session,
  page: string,
  { port, browser = true }: Presentation,
) {
  const { workspace, actor, whyAgent, cwd } = await session.caller();
  const person = await personBehind(actor, cwd);
  const running = port === undefined ? await runningWorkbench(workspace, person) : undefined;
  const workbench: Workbench = running ?? (await startWorkbench(workspace, person, port));

  const plain = workbench.origin + page;
  const signedIn = `${plain}?token=${workbench.token}`;
  if (browser) await launch(signedIn).catch(() => session.note(NO_BROWSER));
  // The token lets its holder decide, so an agent is never shown it.
  if (whyAgent) {
    session.note(
      `The printed address signs nobody in, since ${whyAgent}. \`countersign open\` in your own terminal prints one that does.`,
    );
  }
  return { url: isPerson(actor) ? signedIn : plain, close: workbench.close };
}

/** Opens the page on which the person signs what this command records, and waits for them. */
export async function askForTouch(
  session: Session,
  options: object,
  events: readonly Event[],
): Promise<unknown> {
  const command = ["countersign", ...process.argv.slice(2)].join(" ");
  const { serveTouchPage } = await import("../http/touch-page.ts");
  const { url, answer } = await serveTouchPage(
    await session.caller(),
    { command, options },
    events,
  );
  session.note(`This project requires your passkey. Sign at ${url}`);
  await launch(url).catch(() => session.note(NO_BROWSER));
  return answer;
}

async function launch(signedIn: string): Promise<void> {
  const url = signedIn.replace(/(?<=\?token=).*/, ticketFor);
  const { BROWSER } = process.env;
  const child = BROWSER ? startBrowser(BROWSER, url) : await (await import("open")).default(url);
  if (child.pid === undefined) await once(child, "spawn");
  if (BROWSER || process.platform !== "win32") return;
  // The PowerShell that opens the page would end with this process.
  child.ref();
  await once(child, "close");
}

/** `BROWSER` names a command. On macOS the `open` package would look for an application. */
function startBrowser(name: string, url: string) {
  const { command, args, options } = launchOf([name, url], homedir());
  const child = spawn(command, args, {
    ...options,
    windowsHide: false,
    detached: true,
    stdio: "ignore",
  });
  child.unref();
  return child;
}
