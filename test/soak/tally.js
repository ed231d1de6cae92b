/** As in "2 crash, 5 race". */
export const tally = (words) =>
  [...new Set(words)]
    .sort()
    .map((word) => `${words.filter((each) => each === word).length} ${word}`)
    .join(", ");
