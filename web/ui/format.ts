const DAY_MS = 86_400_000;

export function shortId(id: string): string {
  return /^[0-9a-f]{40,}$/.test(id) ? id.slice(0, 10) : id;
}

export function formatNumber(amount: number): string {
  // The first `toLocaleString` loads locale data, which would hold up the first screen.
  return Number.isSafeInteger(amount)
    ? String(amount).replace(/\B(?=(\d{3})+$)/g, ",")
    : amount.toLocaleString("en");
}

export function count(amount: number, noun: string): string {
  return `${formatNumber(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** `open_questions` reads as "Open questions". */
export function labelOf(name: string): string {
  const words = name.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function formatTime(
  time: string | number,
  timeStyle: "short" | "medium" = "medium",
): string {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle });
}

/** Text from the server, with each exact time in it put in the reader's own zone. */
export function withLocalTimes(text: string): string {
  return text.replace(/\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)/g, (time) =>
    Date.parse(time) ? formatTime(time, "short") : time,
  );
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [amount, unit] = bytes < 1024 ** 2 ? [bytes / 1024, "KB"] : [bytes / 1024 ** 2, "MB"];
  return `${Number(amount.toFixed(1))} ${unit}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}\u00a0ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export function formatAge(time: Date, now: number): string {
  const age = now - time.getTime();
  if (Math.abs(age) < 60_000) return "just now";
  if (age < 0 || age >= 7 * DAY_MS) return time.toLocaleDateString([], { dateStyle: "medium" });
  if (age < 3_600_000) return `${Math.floor(age / 60_000)}m ago`;
  return age < DAY_MS ? `${Math.floor(age / 3_600_000)}h ago` : `${Math.floor(age / DAY_MS)}d ago`;
}
