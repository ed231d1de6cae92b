import { invertedEffects } from "@codemirror/commands";
import { EditorState, type Extension, MapMode, StateEffect, StateField } from "@codemirror/state";
import { bomOf } from "../../src/base/text.ts";

/** CodeMirror makes every line break `\n`. This remembers what each one was, and any BOM. */
interface LineStyle {
  bom: string;
  /** The most common line ending, which new lines get. */
  usual: string;
  /** The others, by their position in the editor. */
  odd: { at: number; ending: string }[];
}

const undone = StateEffect.define<LineStyle>();

const lineStyle = StateField.define<LineStyle>({
  create: () => ({ bom: "", usual: "\n", odd: [] }),
  update(value, { changes, effects }) {
    const earlier = effects.findLast((effect) => effect.is(undone));
    if (earlier) return earlier.value;
    if (changes.empty || value.odd.length === 0) return value;
    const odd = value.odd.flatMap(({ at, ending }) => {
      const moved = changes.mapPos(at, 1, MapMode.TrackAfter);
      return moved === null ? [] : { at: moved, ending };
    });
    return { ...value, odd };
  },
});

const undoable = invertedEffects.of(({ docChanged, startState }) =>
  docChanged ? [undone.of(startState.field(lineStyle))] : [],
);

export function stateOf(text: string, extensions: Extension): EditorState {
  const bom = bomOf(text);
  const doc = text.slice(bom.length);
  let dropped = 0;
  const breaks = Array.from(doc.matchAll(/\r\n?|\n/g), ({ 0: ending, index }) => {
    const at = index - dropped;
    dropped += ending.length - 1;
    return { at, ending };
  });
  const usual = dropped > breaks.length / 2 ? "\r\n" : "\n";
  const found = { bom, usual, odd: breaks.filter(({ ending }) => ending !== usual) };
  return EditorState.create({
    doc,
    extensions: [lineStyle.init(() => found), undoable, extensions],
  });
}

/** What was loaded, byte for byte, apart from the edits. */
export function textOf(state: EditorState): string {
  const { bom, usual, odd } = state.field(lineStyle);
  let text = bom;
  let from = 0;
  for (const { at, ending } of odd) {
    text += state.doc.sliceString(from, at, usual) + ending;
    from = at + 1;
  }
  return text + state.doc.sliceString(from, undefined, usual);
}
