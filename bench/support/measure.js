export const percentile = (share) => (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  const at = ((sorted.length - 1) * share) / 100;
  return (sorted[Math.floor(at)] + sorted[Math.ceil(at)]) / 2;
};

/**
 * The (by default, median) milliseconds that each named contender takes. They take turns, in an order that
 * rotates, so that a slow spell of the machine falls on all alike. A first round only warms up.
 */
export async function interleave(contenders, { rounds = 7, summary = percentile(50) } = {}) {
  const names = Object.keys(contenders);
  const times = new Map(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(round + turn) % names.length];
      const start = performance.now();
      await contenders[name](round);
      if (round > 0) times.get(name).push(performance.now() - start);
    }
  }
  return Object.fromEntries(names.map((name) => [name, summary(times.get(name))]));
}
