/** Computes once for each key. A failure is not kept. */
export function memoize<Args extends unknown[], Result>(
  keyOf: (...args: NoInfer<Args>) => string,
  compute: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  const results = new Map<string, Promise<Result>>();
  return (...args) => {
    const key = keyOf(...args);
    const known = results.get(key);
    if (known) return known;
    const result = compute(...args);
    results.set(key, result);
    result.catch(() => results.delete(key));
    return result;
  };
}
