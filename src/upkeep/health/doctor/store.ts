import { existsSync, statSync } from "node:fs";
import { formats, newerFormat } from "../../../base/formats.ts";
import type { Database } from "../../../base/sqlite/database.ts";
import {
  inspecting,
  passesIntegrityCheck,
  staleLeases,
} from "../../../store/engines/sqlite/inspect.ts";
import { ledgerFile } from "../../../store/engines/sqlite/log.ts";
import { isIntact, isReadable } from "../../../store/ledger/event.ts";
import { Ledger } from "../../../store/ledger/ledger.ts";
import { cursorOf } from "../../../store/views/cursors.ts";
import { countOf, eventsView } from "../../../store/views/events.ts";
import { viewsFile } from "../../../store/views/file.ts";
import { whyUnreadable } from "../../../store/views/fit.ts";
import { lastSeen, requireNoLoss, type Seen } from "../../../store/views/loss.ts";
import type { Place } from "../../../store/workspace/place.ts";
import { trustAt } from "../../../trust/source.ts";
import { temporaryFiles } from "../../erasure/leftovers.ts";
import { refusedFiles } from "../quarantine.ts";
import type { Check, Target } from "./check.ts";

const LATEST_EVENTS = 200;
/** Reading every page of a larger file takes more than a few seconds. */
const CHECKED_BYTES = 256 * 1024 * 1024;
const RESTORE =
  "`countersign verify` names what is affected, and `countersign restore <file>` goes back to a backup.";
const UPGRADE = "Upgrade Countersign.";

export const checkLedger: Check = async (target, note) => {
  const { place } = target;
  const log = await target.log();
  if (!log) return "none yet; the first command makes it";
  const file = ledgerFile(place.store);
  if (!place.engine) {
    const look = (db: Database) => [db.version(), seemsIntact(db)] as const;
    const [version, isValid] = await inspecting(file, look);
    if (!isValid) note.error("STORE_CORRUPT", `${file} is damaged.`, RESTORE);
    if (version > formats.sqlite.current) {
      const { code, message } = newerFormat("sqlite", version, file);
      note.error(code, `${message} Every write is refused.`, UPGRADE);
      return `format ${version}, for inspection only`;
    }
    if (version === 0) return "empty; the first command sets it up";
    if (version < formats.sqlite.current) return `format ${version}; the next command upgrades it`;
  }
  const head = await log.head();
  const { value: latest = [] } = await new Ledger(log)
    .pages(Math.max(0, head - LATEST_EVENTS))
    .next();
  const altered = latest.filter(isReadable).find((event) => !isIntact(event));
  if (altered) {
    const message = `The event at position ${altered.position} does not match its hash.`;
    note.error("EVENT_ALTERED", message, RESTORE);
  }
  const rest = !place.engine && isLarge(file) ? ", and only `verify` reads every page" : "";
  return `${head} events; the latest ${latest.length} were read and rehashed${rest}`;
};

export const checkViews: Check = async (target, note) => {
  const log = await target.log();
  if (!log) return "none yet";
  const seen = await lookAtViews(target.place);
  if (seen === DAMAGED) {
    const fix = "They are rebuilt when the damage is next read, or now with `countersign rebuild`.";
    note.warning("VIEWS_DAMAGED", `${viewsFile(target.place.store)} is damaged.`, fix);
  }
  await requireNoLoss(log, seen.last, target.place.store);
  const quarantined = seen.setAside + (await refusedFiles(target.place)).length;
  if (quarantined > 0) {
    const fix = "`countersign quarantine list` names them, and `quarantine retry` tries again.";
    note.warning("QUARANTINED", `Records in quarantine: ${quarantined}.`, fix);
  }
  const { value: next = [] } = await new Ledger(log).pages(seen.position).next();
  const newer = next
    .flatMap((each) => (isReadable(each) ? [] : each))
    .find(({ unreadable }) => unreadable === "newer");
  if (newer) {
    const { code, message } = whyUnreadable(newer);
    note.error(code, `${message} Views stop there, and writes are refused.`, UPGRADE);
    return `stopped before position ${newer.position}`;
  }
  const behind = (await log.head()) - seen.position;
  return behind > 0 ? `${behind} behind the ledger; the next command catches up` : "up to date";
};

export const checkTrust: Check = async ({ place }, note) => {
  const { trust } = trustAt(place);
  for (const message of (await trust.current()).warnings) {
    const fix = "Mend the file or the pin that it names; `countersign trust` shows the result.";
    note.warning("TRUST_WARNING", message, fix);
  }
  const { discounted } = await lookAtViews(place);
  if (discounted > 0) {
    const message = `Events that do not count, being altered or without a trusted key: ${discounted}.`;
    const fix =
      "`countersign verify` names the altered, and `countersign trust` lists the signers.";
    note.warning("UNTRUSTED_EVENTS", message, fix);
  }
  const { ref } = await trust.settings();
  return ref ? `enrolled keys are read from ${ref}` : "no ref is pinned";
};

export const checkLeftovers: Check = async (target, note) => {
  const fix = "`countersign compact` clears what killed processes left.";
  const stale = (await temporaryFiles(target.place)).filter(({ isStale }) => isStale);
  for (const { path } of stale) note.warning("STALE_FILE", `${path} was left behind.`, fix);
  const leases = await leasesOf(target);
  if (leases > 0) note.warning("STALE_LEASE", `Stale leases: ${leases}.`, fix);
  return `${stale.length} stale temporary files, ${leases} stale leases`;
};

const NONE = { position: 0, setAside: 0, discounted: 0, last: undefined as Seen | undefined };
const DAMAGED = { ...NONE };

const isLarge = (file: string) => statSync(file).size > CHECKED_BYTES;
const seemsIntact = (db: Database) => isLarge(db.file) || passesIntegrityCheck(db);

async function lookAtViews(place: Place): Promise<typeof NONE> {
  const file = viewsFile(place.store);
  return existsSync(file) ? inspecting(file, describeViews).catch(() => DAMAGED) : NONE;
}

function describeViews(db: Database): typeof NONE {
  if (!seemsIntact(db)) return DAMAGED;
  const cursor = cursorOf(db, eventsView);
  const last = lastSeen(db);
  if (!cursor) return { ...NONE, last };
  const [setAside, discounted] = [countOf(db, "set_aside"), countOf(db, "events WHERE NOT counts")];
  return { position: cursor.position, setAside, discounted, last };
}

async function leasesOf({ place }: Target): Promise<number> {
  const file = ledgerFile(place.store);
  if (place.engine || !existsSync(file)) return 0;
  return inspecting(file, (db) =>
    db.version() === formats.sqlite.current ? staleLeases(db).length : 0,
  );
}
