import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdownKeymap, markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import {
  Decoration,
  EditorView,
  keymap,
  MatchDecorator,
  placeholder,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";
import { HIDDEN, unicodeEscape } from "../../src/base/hidden.ts";
import { stateOf, textOf } from "./exact-text.ts";

const matcher = new MatchDecorator({
  regexp: new RegExp(HIDDEN, "gu"),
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

const LONG_CHARACTERS = 20_000;
const PAUSE_MS = 600;

const highlighting = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: tags.strikethrough, textDecoration: "line-through" },
  { tag: [tags.link, tags.url, tags.monospace], color: "var(--accent)" },
  { tag: [tags.processingInstruction, tags.quote, tags.contentSeparator], color: "var(--muted)" },
]);

const extensions = [
  history(),
  hiddenMarks,
  markdownLanguage,
  syntaxHighlighting(highlighting),
  keymap.of([...markdownKeymap, ...defaultKeymap, ...historyKeymap]),
  placeholder("Write in Markdown…"),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "Body", tabindex: "0" }),
];

export function CodeMirror({ text, onChange }: { text: string; onChange: (text: string) => void }) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<ReturnType<typeof openEditor>>(undefined);
  const report = useEffectEvent(onChange);

  useEffect(() => {
    editor.current = openEditor(host.current ?? undefined, (typed) => report(typed));
    return editor.current.close;
  }, []);
  useEffect(() => editor.current?.show(text), [text]);

  return <div className="editor" ref={host} />;
}

/**
 * Storing a long text on every key would slow typing. After the first key, it is handed over
 * when the writer pauses, saves, or leaves the editor or the page.
 */
function openEditor(parent: Element | undefined, report: (text: string) => void) {
  const view = new EditorView({ parent });
  let known: string | undefined;
  let pause: number | undefined;
  let isTyping = false;

  function handOver() {
    window.clearTimeout(pause);
    pause = undefined;
    known = textOf(view.state);
    report(known);
  }
  function finish() {
    if (pause !== undefined) handOver();
    isTyping = false;
  }
  const listeners = [
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (!docChanged) return;
      window.clearTimeout(pause);
      if (isTyping && state.doc.length > LONG_CHARACTERS)
        pause = window.setTimeout(handOver, PAUSE_MS);
      else handOver();
      isTyping = true;
    }),
    EditorView.domEventObservers({
      blur: finish,
      keydown: ({ key, ctrlKey, metaKey }) => key === "s" && (ctrlKey || metaKey) && finish(),
    }),
  ];
  window.addEventListener("pagehide", finish);

  return {
    show(text: string) {
      if (text === known) return;
      known = text;
      isTyping = false;
      view.setState(stateOf(text, [extensions, listeners]));
    },
    close: () => {
      finish();
      window.removeEventListener("pagehide", finish);
      view.destroy();
    },
  };
}
