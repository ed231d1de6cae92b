import { PERSON } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { modelServer, wire } from "../support/model-server.js";
import { openShell } from "./shell.js";

/** Ids, commits and keys differ on every run. */
const ID = /did:key:\w+|\b[0-9a-f]{7,}\b/g;
const OLLAMA = "http://localhost:11434/v1";

/** Does what a page says, in a repository with one uncommitted change, and throws where it is wrong. */
export async function follow({ path, steps }) {
  const repo = repository({ "README.md": "# Shop\n" });
  repo.write({ "README.md": "# Shop\n\nCharges are tried three times.\n" });
  // A guide must work as a script. Other pages are typed by a person, whom a terminal would name.
  const shell = openShell(repo.root, path.startsWith("docs/guides/") ? undefined : PERSON);
  const model = await modelStandIn();
  const ids = new Map();
  const real = (code) => code.replace(ID, (id) => ids.get(id) ?? id).replaceAll(OLLAMA, model.url);

  for (const { at, file, code, shown, exitCode, keepsRunning } of steps) {
    if (file) {
      await shell.run(`cat > '${file}' <<'END OF FILE'\n${real(code)}END OF FILE`);
      continue;
    }
    const ran = keepsRunning
      ? await shell.start(real(code), (output) => !firstMissing(shown, output, new Map(ids)))
      : await shell.run(real(code));
    const wrong = (why) => new Error(`${at} ${why}\n\n${real(code)}\n${ran.output}`);

    if (ran.hasEnded) throw wrong("does not keep running");
    if (!keepsRunning) {
      const earlier = ran.exitCode === 0 ? ran.failures : ran.failures.slice(0, -1);
      if (earlier.length > 0) throw wrong(`has a command that exits with ${earlier[0]}`);
      if (ran.exitCode !== exitCode) throw wrong(`exits with ${ran.exitCode}, not ${exitCode}`);
    }
    const missing = firstMissing(shown, ran.output, ids);
    if (missing) throw wrong(`does not print: ${missing}`);
  }
}

/**
 * The lines that a page shows must be printed, in order. `…` stands for any text, and an id for
 * the one that is printed in its place, from then on.
 */
function firstMissing(shown, output, ids) {
  const squeezed = (line) => line.trim().replace(/\s+/g, " ");
  let rest = output.split("\n").map(squeezed);
  return shown.map(squeezed).find((line) => {
    if (line === "" || line === "…") return false;
    const pattern = new RegExp(
      `^${line
        .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
        .replace(ID, (id) => `(${ids.get(id) ?? ID.source})`)
        .replace(/ ?… ?/g, ".*")}$`,
    );
    const index = rest.findIndex((printed) => pattern.test(printed));
    if (index < 0) return true;
    const [, ...printedIds] = pattern.exec(rest[index]);
    for (const [nth, id] of (line.match(ID) ?? []).entries()) ids.set(id, printedIds[nth]);
    rest = rest.slice(index + 1);
    return false;
  });
}

function modelStandIn() {
  const shipping = (day) => (response) => {
    const answer = JSON.stringify({ summary: "Shorten it", body: `# Plan\n\nShip on ${day}.\n` });
    response.end(wire["openai-compatible"].stream(answer).join(""));
  };
  return modelServer(shipping("Monday"), shipping("Tuesday"));
}
