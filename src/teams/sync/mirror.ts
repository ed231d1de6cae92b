import { existsSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { CountersignError, fail, hasCode, messageOf } from "../../base/errors.ts";
import { askGit, git, gitRecords } from "../../base/git.ts";
import { sha256 } from "../../base/hash.ts";
import { whileContended } from "../../base/retry.ts";
import type { Place } from "../../store/workspace/place.ts";

export const LEDGER_REF = "refs/countersign/ledger";
const HOW_TO_CONNECT =
  /^(http|credential|url|ssh|protocol)\.|^core\.(sshcommand|askpass|gitproxy)\n/;

const CANNOT_REPLACE =
  `To drop erased content, sync must replace the history of ${LEDGER_REF}. Have the remote allow ` +
  "that, or delete the ref there while nobody else syncs; then sync again.";

/** Packs are compressed already, and share nothing that a delta could use. */
const SETTINGS = [
  "core.compression=0",
  "core.bigFileThreshold=128k",
  "fastimport.unpackLimit=0",
  "gc.autoPackLimit=200",
  "gc.autoDetach=false",
];

const OID_LENGTH = { sha1: 40, sha256: 64 };
type ObjectFormat = keyof typeof OID_LENGTH;

export interface GitAddress {
  name: string;
  url: string;
  pushUrl?: string;
}

export type Mirror = Awaited<ReturnType<typeof openMirror>>;

/**
 * A bare repository inside the store, with the tip of a remote's ledger and none of its history.
 * All of sync's git work happens here, so the user's own repository gains no object and no ref.
 */
export async function openMirror({ store, root }: Place, { name, url, pushUrl = url }: GitAddress) {
  const folder = join(store, "mirrors", sha256(name).slice(0, 16));
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  if (!existsSync(join(folder, "objects"))) await initMirror(folder, "sha1");
  const config = await readFile(join(folder, "config"), "utf8");
  let format: ObjectFormat = config.includes("objectformat = sha256") ? "sha256" : "sha1";
  /** Git exchanges objects only between repositories of one format. */
  async function switchFormat(): Promise<void> {
    format = format === "sha1" ? "sha256" : "sha1";
    await remove();
    await initMirror(folder, format);
  }
  const env = await connectionSettings(root);
  const inMirror = ["--git-dir", folder, ...SETTINGS.flatMap((setting) => ["-c", setting])];
  const run = (args: readonly string[], input?: string | Uint8Array) =>
    git([...inMirror, ...args], { cwd: root, env, input });
  const text = async (args: readonly string[], input?: string | Uint8Array) =>
    (await run(args, input)).toString();
  const tipIn = (listing: string) =>
    new RegExp(`^(\\w+)\\s.*${LEDGER_REF}$`, "m").exec(listing)?.[1];
  const localTip = async () => tipIn(await text(["for-each-ref", LEDGER_REF]));
  const remoteTip = async () =>
    tipIn(await text(["ls-remote", "--", url, LEDGER_REF]).catch(refuse));

  function refuse(
    error: unknown,
    hint = `Check that git can reach it, and that you may write ${LEDGER_REF} there; then sync again.`,
  ): never {
    if (!hasCode(error, "GIT_FAILED", "STORE_BUSY")) throw error;
    const complaint = messageOf(error).replace(/(https?:\/\/)[^/\s]*@/g, "$1");
    return fail(
      "REMOTE_UNAVAILABLE",
      `${name}: ${complaint}`,
      hasCode(error, "STORE_BUSY")
        ? `If no other sync runs, delete ${folder}; it is only a cache.`
        : hint,
    );
  }

  async function push(commit: string, parent: string | undefined, replaces = false) {
    const options = ["--quiet", "--no-verify", "--no-signed", "--no-follow-tags"];
    if (replaces) options.push(`--force-with-lease=${LEDGER_REF}:${parent}`);
    try {
      const refspec = `${commit}:${LEDGER_REF}`;
      await run(["push", ...options, "--recurse-submodules=no", "--", pushUrl, refspec]);
    } catch (cause) {
      // Until a remote holds a ledger, only its refusal tells its format.
      if (!parent && /hash algorithm/.test(messageOf(cause))) await switchFormat();
      else if (!/cannot lock ref/.test(messageOf(cause)) && (await remoteTip()) === parent) {
        refuse(cause, replaces ? CANNOT_REPLACE : undefined);
      }
      const hint = "Nothing is lost. Sync again.";
      throw new CountersignError("REMOTE_MOVED", `Others kept writing to ${name}.`, hint, {
        cause,
      });
    }
    await retryWhileLocked(() => run(["update-ref", LEDGER_REF, commit])).catch(refuse);
    // Each push leaves packs, and every later command opens them all.
    await run(["gc", "--auto", "--quiet"]).catch(() => {});
    return commit;
  }

  return {
    run,
    text,
    remove,
    objectFormat: () => format,
    records: (args: readonly string[]) => gitRecords([...inMirror, ...args], { cwd: root, env }),
    /** The remote's commit, or nothing if it holds no ledger yet. */
    async fetch(): Promise<string | undefined> {
      const [theirs, ours] = await Promise.all([remoteTip(), localTip()]);
      if (!theirs || theirs === ours) return theirs;
      if (theirs.length !== OID_LENGTH[format]) await switchFormat();
      const options = ["--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head"];
      const fetch = () => run(["fetch", ...options, "--", url, `+${LEDGER_REF}:${LEDGER_REF}`]);
      await retryWhileLocked(fetch).catch(refuse);
      return localTip();
    },
    /** Refused if the remote has moved on from `parent`. Returns the new tip. */
    push: (commit: string, parent: string | undefined) => push(commit, parent),
    /** As `push`, but the commit's files go without any history, in place of the remote's. */
    async replace(commit: string, parent: string): Promise<string> {
      const author = ["-c", "user.name=Countersign", "-c", "user.email=countersign@localhost"];
      const message = ["--no-gpg-sign", "-m", "Sync the ledger, without what was erased"];
      const root = await text([...author, "commit-tree", ...message, `${commit}^{tree}`]);
      return push(root.trim(), parent, true);
    },
  };
}

async function initMirror(cwd: string, format: ObjectFormat): Promise<void> {
  await mkdir(cwd, { recursive: true, mode: 0o700 });
  const init = ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`];
  await retryWhileLocked(() => git(init, { cwd }));
}

/** Another sync of this store may be at work in the same mirror. */
function retryWhileLocked<T>(work: () => Promise<T>): Promise<T> {
  const isContention = (error: unknown) =>
    /File exists|cannot lock ref|shallow file has changed/.test(messageOf(error));
  return whileContended(isContention, work);
}

/** The repository's own credentials, proxies and URL rewrites, as a CI checkout sets them. */
async function connectionSettings(cwd: string): Promise<NodeJS.ProcessEnv> {
  const listed = await askGit(["config", "-z", "--show-scope", "--list"], { cwd });
  const settings = [...(listed ?? "").matchAll(/([^\0]*)\0([^\0]*)\0/g)]
    .filter(
      ([, scope, setting = ""]) =>
        /^(local|worktree)$/.test(scope ?? "") && HOW_TO_CONNECT.test(setting),
    )
    .map(([, , setting = ""]) => setting.split("\n"));
  let count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const env: NodeJS.ProcessEnv = {};
  for (const [key, ...value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value.length > 0 ? value.join("\n") : "true";
  }
  return { ...env, GIT_CONFIG_COUNT: String(count) };
}
