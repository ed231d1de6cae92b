import { markHidden } from "../../src/base/hidden.ts";

/** Text that is being edited is read back from the page, so it must stay as it is. */
const EDITED = "textarea, [contenteditable]";

const observer = new MutationObserver((records) => {
  for (const { type, target, addedNodes } of records) {
    for (const node of type === "characterData" ? [target] : addedNodes) markWithin(node);
  }
});

/**
 * Spells out hidden characters in all text that is ever drawn under `root`, before it is painted,
 * so that no page has to remember to. The data stays exact for whatever is sent back.
 */
export function keepHiddenMarked(root: Node): void {
  observer.observe(root, { subtree: true, childList: true, characterData: true });
  markWithin(root);
}

function markWithin(root: Node): void {
  const texts = document.createNodeIterator(root, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const text = node.nodeValue ?? "";
    const marked = markHidden(text);
    if (marked !== text && !node.parentElement?.closest(EDITED)) node.nodeValue = marked;
  }
}
