import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, inject } from "vitest";

// Each test file gets a home of its own, so no test sees the developer's settings, keys or agent.
const sandbox = mkdtempSync(join(inject("scratch"), "t"));
const inherited =
  /^(COUNTERSIGN_(ACTOR|STORE)|GIT_|CLAUDE|CODEX|CURSOR|GEMINI|COPILOT|OPENCODE|(AI_)?AGENT$|ANTHROPIC|OPENAI|INIT_CWD)/;
for (const name of Object.keys(process.env)) if (inherited.test(name)) delete process.env[name];
// Node reads that file at every start, which can double the cost of a short process.
delete process.env.NODE_EXTRA_CA_CERTS;

writeFileSync(
  join(sandbox, "gitconfig"),
  "[user]\nname = Reviewer\nemail = reviewer@example.com\n[init]\ndefaultBranch = main\n",
);
Object.assign(process.env, {
  TEST_SANDBOX: sandbox,
  // A test has no terminal, so it names its person, as any script must.
  COUNTERSIGN_ACTOR: "person:reviewer@example.com",
  COUNTERSIGN_HOME: join(sandbox, "home"),
  GIT_CONFIG_GLOBAL: join(sandbox, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
});

afterAll(() => rmSync(sandbox, { recursive: true, force: true, maxRetries: 3 }));
