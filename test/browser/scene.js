import { expect } from "vitest";
import { openPage } from "../support/browser.js";
import { serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { openTestStore } from "../support/store.js";

export const steps = (count) =>
  Array.from({ length: count }, (_, n) => `export const step${n + 1} = wait(${n + 1});\n`).join("");

export const BEFORE = { "src/retry.ts": steps(60), "notes.md": "# Notes\n" };
export const AFTER = {
  "src/retry.ts": steps(60).replace("wait(30)", "backOff(30)"),
  "notes.md": "# Notes\n\nRetries are capped.\n",
};

/** A proposal in a real repository, open in a browser on the built server. */
export async function reviewing({ before = BEFORE, after = AFTER, prepare } = {}) {
  const repo = repository(before);
  repo.write(after);
  prepare?.(repo);
  const [store, server] = await Promise.all([openTestStore(repo.root), serve(repo.root)]);
  const { proposalId, revisionId } = await store.agent("propose", { title: "Cap the retries" });
  const page = await openPage(`${server.origin}/proposals/${proposalId}?token=${server.token}`);
  await page.getByText(/of \d+ viewed/).waitFor();
  return {
    ...store,
    repo,
    server,
    page,
    proposalId,
    revisionId,
    recorded: () => store.person("proposal", { id: proposalId }),
    revise: (files, input) => {
      repo.write(files);
      return store.agent("propose", input);
    },
  };
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const field = (within, name) => within.getByRole("textbox", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name }).first();
export const file = (page, path) => page.getByRole("group", { name: path, exact: true });
export const line = (within, text) => within.locator("[data-line]", { hasText: text });

/** `expect`, retried until it holds. */
export const eventually = (read) => expect.poll(read, { timeout: 30_000 });

/** For `page.route`: the server does the work, and its answer is lost. */
export const commitAndCutOff = (route) => route.fetch().then(() => route.abort());

/** Whether nothing covers the middle of an element, and it is scrolled into sight. */
export const isOnScreen = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(element.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
  });

/** Moves within the workbench as a link would, which is quicker than loading it again. */
export const visit = (page, path) => page.evaluate((to) => history.pushState({}, "", to), path);

/** The button shows under the pointer, and goes when the lines are drawn again, as for colour. */
export async function startComment(within, text) {
  await eventually(async () => {
    await line(within, text).hover();
    await button(within, "Comment here").click({ timeout: 2_000 });
    return true;
  }).toBe(true);
}
