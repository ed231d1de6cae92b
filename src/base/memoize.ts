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

/** For a quick, pure function that lives as long as the process. It starts over at `most` keys. */
export function memoizeUpTo<Key, Result>(most: number, compute: (key: Key) => Result) {
  const results = new Map<Key, Result>();
  return (key: Key): Result => {
    const known = results.get(key);
    if (known !== undefined) return known;
    if (results.size >= most) results.clear();
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}
