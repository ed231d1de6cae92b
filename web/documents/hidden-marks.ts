import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { HIDDEN, unicodeEscape } from "../../src/base/hidden.ts";

const matcher = new MatchDecorator({
  regexp: new RegExp(HIDDEN),
  decoration: ([character, flag]) =>
    flag ? null : Decoration.mark({ attributes: { "data-spelled": unicodeEscape(character) } }),
});

/** Spells out hidden characters in the editor, and leaves its text as it is. */
export const hiddenMarks = ViewPlugin.define(
  (view) => ({
    marks: matcher.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = matcher.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);
