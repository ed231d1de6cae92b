import { existsSync, realpathSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { askGit } from "../../../base/git.ts";
import { filesIn } from "../../../base/paths.ts";
import { isWritable } from "../../../base/sqlite/database.ts";
import { isSignedBy } from "../../../store/ledger/signature.ts";
import { homePath } from "../../../store/workspace/home.ts";
import { ownKeys, signingKey } from "../../../trust/keys.ts";
import type { Check, Note } from "./check.ts";

const OLDEST_GIT = { major: 2, minor: 38 };
const ELSEWHERE = "name a folder on a local disk with --store or COUNTERSIGN_STORE";
const SYNCED_FOLDER =
  /[\\/](Dropbox|OneDrive|Google ?Drive|My Drive|iCloud ?Drive|Mobile Documents|CloudStorage|Nextcloud|ownCloud|pCloudDrive)( [-(][^\\/]*)?([\\/]|$)/i;

/** Linux's numbers for them. Windows names a share in the path, and macOS has no fixed numbers. */
const NETWORK_FILE_SYSTEMS = new Map([
  [0x6969, "NFS"],
  [0x517b, "SMB"],
  [0xfe534d42, "SMB"],
  [0xff534d42, "CIFS"],
  [0x01021997, "9P"],
  [0x00c36400, "Ceph"],
  [0x5346414f, "AFS"],
]);

export const checkFolder: Check = async ({ place: { store } }, note) => {
  const folder = realpathSync.native(nearestExisting(store));
  const files = await filesIn(store);
  const locked = [folder, ...files].find((path) => !isWritable(path));
  if (locked) {
    const fix = `Allow writes to it (in an agent's sandbox, add it to the writable paths), or ${ELSEWHERE}.`;
    note.error("STORE_READ_ONLY", `${locked} cannot be written.`, fix);
  }
  if (existsSync(store)) checkPrivate(store, note.warning);
  const network = folder.startsWith("\\\\")
    ? "a share"
    : NETWORK_FILE_SYSTEMS.get(statfsSync(folder).type >>> 0);
  if (network) {
    const message = `The store is on a network file system (${network}), where SQLite cannot lock safely.`;
    note.error("NETWORK_FOLDER", message, `Move it, and ${ELSEWHERE}.`);
  }
  const service = SYNCED_FOLDER.exec(folder)?.[1];
  if (service) {
    const message = `The store is in a synced folder (${service}), which may copy a database half written.`;
    const fix = `Exclude it from that service, or ${ELSEWHERE}. \`countersign sync\` shares it safely.`;
    note.warning("SYNCED_FOLDER", message, fix);
  }
  return store;
};

export const checkKeys: Check = async ({ actor }, note) => {
  for (const file of await filesIn(homePath("keys"))) checkPrivate(file, note.warning);
  const key = (await ownKeys()).find((each) => each.actor === actor);
  if (!key) {
    if (!isWritable(nearestExisting(homePath("keys")))) {
      const message = `No key can be kept in ${homePath()}, so ${actor} signs with a throwaway one, which nobody can enrol.`;
      const fix = "Allow writes to that folder, or name another with COUNTERSIGN_HOME.";
      note.warning("HOME_READ_ONLY", message, fix);
    }
    return `${actor} gets one at their first write`;
  }
  const probe = Buffer.from("countersign doctor");
  if (!isSignedBy(key.did, probe, await signingKey(key).sign(probe))) {
    const message = `The key of ${actor} makes signatures that do not verify.`;
    note.error("KEY_DAMAGED", message, "Replace it with `countersign key init --new`.");
  }
  return `${actor} signs with ${key.seed ? "a key file" : "ssh-agent"}`;
};

export const checkGit: Check = async ({ place }, note) => {
  const version = await askGit(["--version"], { cwd: place.root });
  const [major = 0, minor = 0] = version?.match(/\d+/g)?.map(Number) ?? [];
  if (major < OLDEST_GIT.major || (major === OLDEST_GIT.major && minor < OLDEST_GIT.minor)) {
    const fix = `Put git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later on your PATH.`;
    const [code, fault] = version
      ? ["GIT_TOO_OLD", "is too old"]
      : ["GIT_MISSING", "was not found"];
    note.warning(code, `git ${fault}, so code cannot be proposed.`, fix);
  }
  return version ?? "not found";
};

/** Windows keeps no such modes. */
function checkPrivate(path: string, warn: Note): void {
  if (process.platform === "win32" || !(statSync(path).mode & 0o077)) return;
  warn("NOT_PRIVATE", `Other users have access to ${path}.`, "Run `chmod go-rwx` on it.");
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}
