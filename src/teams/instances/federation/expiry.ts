import { time } from "../../../kinds/records/schema/fields.ts";

const DURATION =
  /^P(?:(\d{1,3})Y)?(?:(\d{1,3})M)?(?:(\d{1,3})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,9})S)?)?$/i;
const DAY = 86_400;
const UNIT_SECONDS = [365 * DAY, 30 * DAY, 7 * DAY, DAY, 3_600, 60, 1];

/** A pack's `stale_after` is a time or an ISO 8601 duration. Anything else promises no time at all. */
export function expiryOf(staleAfter: string, from: string): string {
  const amounts = DURATION.exec(staleAfter)?.slice(1);
  if (!amounts) return time.safeParse(staleAfter).data ?? from;
  const seconds = UNIT_SECONDS.reduce((sum, unit, at) => sum + unit * Number(amounts[at] ?? 0), 0);
  return new Date(Date.parse(from) + seconds * 1000).toISOString();
}
