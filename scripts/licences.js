import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^[^\0]*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** The terms of each package that one of the bundled `files` came from, as Markdown. */
export function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const sections = [...folders].sort().map(termsOf);
  return `${["# Licences of the bundled packages", ...sections].join("\n\n")}\n`;
}

function termsOf(folder) {
  const read = (wanted) =>
    readdirSync(folder)
      .filter((file) => wanted.test(file))
      .map((file) => readFileSync(join(folder, file), "utf8").trim())
      .join("\n\n");
  const { name, version, license } = JSON.parse(read(/^package\.json$/));
  // A few have theirs only at the end of their README.
  const terms =
    read(/^(licen[cs]e|notice)/i) || /^#+ [\w ]*licen[cs]e(.*)/ims.exec(read(/^readme\.md$/i))?.[1];
  return `## ${name} ${version} (${license})\n\n${terms?.trim() ?? ""}`;
}
