import { type ContentRef, contentRef, isTreeRef, refsIn } from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import type { View } from "../../store/views/view.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";

/** Files that hold credentials, known by their names. The scanner's rules miss a plain password. */

const TEMPLATE = /[._-](example|sample|template|tmpl|tpl|dist|defaults?|schema)(\.[^/]*)?$/i;
const TEMPLATE_FIRST = /(^|\/)\.?(example|sample|template)[._-][^/]*$/i;
/** A value that is written out, as opposed to one that names a variable. */
const VALUE = String.raw`["']?[ \t]*[=:][ \t]*["']?[^\s"'$]`;

/** Where files of a name are often harmless, `holds` tells the others apart. */
const KINDS: { name: RegExp; holds?: RegExp }[] = [
  { name: /(^|\/)\.env([._-](?!.*\.([cm]?[jt]s|md)$)[^/]*)?$|\.env$|(^|\/)\.dev\.vars$/i },
  { name: /\.(p12|pfx|p8|ppk|jks|keystore|kdbx|key|tfstate|tfstate\.backup)$/i },
  { name: /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|\.pgpass|\.htpasswd)$/i },
  {
    name: /(^|\/)(\.git-credentials|\.vault-token|\.?credentials\.json|client_secret[^/]*\.json)$/i,
  },
  { name: /(^|\/)(\.aws\/credentials|\.kube\/config|kubeconfig|\.cargo\/credentials(\.toml)?)$/i },
  { name: /\.pem$/i, holds: /PRIVATE KEY-----/ },
  {
    name: /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pypirc|\.envrc|\.my\.cnf|\.docker\/config\.json)$/i,
    holds: new RegExp(`(auth|authident|token|password|secret|_key)${VALUE}`, "i"),
  },
];

/** `read` is called only where the name alone does not settle it. A file it cannot give counts. */
export async function isCredentialFile(
  path: string,
  read: () => Promise<Buffer | undefined>,
): Promise<boolean> {
  const kind = KINDS.find(({ name }) => name.test(path));
  if (!kind || TEMPLATE.test(path) || TEMPLATE_FIRST.test(path)) return false;
  const bytes = kind.holds && (await read());
  // Without its NULs, UTF-16 reads as the same words.
  return !bytes || kind.holds?.test(bytes.toString("latin1").replaceAll("\0", "")) === true;
}

/** Credential files that someone named, and that are therefore stored. Each is a finding. */

const SECRET_VALUE = /(?:pass|secret|token|key|auth)\w*["']?\s*[=:]\s*["']?([^\s"']{8,})/i;
/** A shorter line, such as `[default]`, is as likely to stand in any other text. */
const SHORTEST_LINE = 10;

/** An entry of a revision, or an observation of a document. */
export interface StoredFile {
  path?: unknown;
  status?: unknown;
  after?: { content?: unknown } | null;
  body?: unknown;
}

/** A file that git had before the change is left to the rules, since it has travelled already. */
export async function asCredentialFile(ledger: Ledger, file: StoredFile) {
  const stored = file.status === "added" ? file.after?.content : file.body;
  const content = typeof file.path === "string" && contentRef.safeParse(stored).data;
  if (!content) return undefined;
  const ref = contentRef.safeParse(file.path).data;
  const path = ref ? await ledger.text(ref) : String(file.path);
  const read = async () => Buffer.from(await ledger.text(content));
  return (await isCredentialFile(path, read)) ? { path, content } : undefined;
}

export async function warnOfCredentials({ workspace, report }: Call, files: readonly StoredFile[]) {
  for (const file of files) {
    const { path } = (await asCredentialFile(workspace.ledger, file)) ?? {};
    if (path)
      report(`${path} is stored, and its name says credentials: see \`countersign secrets\`.`);
  }
}

/** It goes by names and scans nothing, so that a model's context need not wait for a scan. */
export const credentialFilesView: View = {
  name: "credential_files",
  version: 1,
  types: ["revision.proposed", "file.observed"],
  readsContent: true,
  tables: {
    credential_files: "CREATE TABLE credential_files (content TEXT PRIMARY KEY) WITHOUT ROWID",
  },
  async fold(events, ledger) {
    const [found, seen] = [new Set<ContentRef>(), new Set<ContentRef>()];
    async function search(node: StoredFile & { files?: unknown }): Promise<void> {
      for (const file of Array.isArray(node.files) ? node.files : [node]) {
        const credential = await asCredentialFile(ledger, Object(file));
        if (credential) found.add(credential.content);
      }
      for (const { ref } of refsIn(node)) {
        if (isTreeRef(ref) && !seen.has(ref) && seen.add(ref))
          await search(Object(await ledger.findJson(ref)));
      }
    }
    for (const { payload } of events) await search(Object(payload));
    return (db) => {
      for (const ref of found) db.run("INSERT OR IGNORE INTO credential_files VALUES (?)", ref);
    };
  },
};

/** The lines and secret values of those that nobody overrode, the longest first. */
export async function openCredentialTexts(
  { db, ledger }: Workspace,
  overrides: () => Promise<ReadonlyMap<string, string>>,
): Promise<string[]> {
  await db.including(credentialFilesView);
  const texts = new Set<string>();
  for (const { content } of db.all<{ content: ContentRef }>("SELECT * FROM credential_files")) {
    const bytes = await ledger.findBytes(content);
    if (!bytes || (await overrides()).has(content)) continue;
    for (const line of String(bytes).split("\n")) {
      const value = SECRET_VALUE.exec(line)?.[1];
      if (value) texts.add(value);
      if (line.trim().length >= SHORTEST_LINE) texts.add(line.trim());
    }
  }
  return [...texts].sort((a, b) => b.length - a.length);
}
