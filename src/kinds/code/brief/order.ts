const TEST_FOLDER = /^(tests?|specs?|e2e|__tests__|testdata|.*\.tests?)$/i;
const TEST_MARK = /^test_|[._-](test|spec)(?=\.)|(?<=[a-z\d])(Tests?|Spec)(?=\.)/;

/** The order in which to read: that of `comparePaths`, with generated files last. */
export function inReadingOrder<File extends { path: string; generated: boolean }>(
  files: readonly File[],
): File[] {
  return files.toSorted(
    (a, b) => Number(a.generated) - Number(b.generated) || comparePaths(a.path, b.path),
  );
}

/** In each folder: its folders, then its files with each test after its source, then test folders. */
export function comparePaths(a: string, b: string): number {
  const [one, other] = [a.split("/"), b.split("/")];
  const depth = one.findIndex((name, index) => name !== other[index]);
  const keyOf = (names: string[]) => {
    const name = names.at(depth) ?? "";
    if (depth < names.length - 1) return `${TEST_FOLDER.test(name) ? 2 : 0}${name}/`;
    const subject = name.replace(TEST_MARK, "");
    return `1${subject.replace(/(?<=.)\.[^.]*$/, "")}\0${Number(subject !== name)}${name}`;
  };
  return keyOf(one) < keyOf(other) ? -1 : 1;
}
