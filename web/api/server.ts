/** A team's server, where people sign in with tokens, and not one person's own workbench. */
export const isShared = document.documentElement.hasAttribute("data-shared");

/** What to do when the server does not answer. */
export const howToReach = isShared
  ? "Check your connection, or ask the server's operator."
  : "Check that `countersign open` is still running.";
