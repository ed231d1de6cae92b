import "./markdown.css";
import { CatchBoundary } from "@tanstack/react-router";
import { memo, useState } from "react";
import ReactMarkdown, { type Components, type ExtraProps, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Button } from "./controls.tsx";
import { Diagram } from "./diagram.tsx";

const Heading: Components["h1"] = ({ node, children }) => (
  <p className="heading" data-level={node?.tagName}>
    {children}
  </p>
);

const components: Components = {
  a: ({ href, children }) =>
    href ? (
      <a href={href} title={href} target="_blank" rel="noreferrer noopener">
        {children}
      </a>
    ) : (
      children
    ),
  // Loading an image would tell its host that, and when, the text was read.
  img: ({ src, alt }) => (
    <span className="muted">{`[image: ${alt || "untitled"}] ${src ?? ""}`}</span>
  ),
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "Not done"} />
  ),
  // Stored text must not rearrange the outline of the page around it.
  h1: Heading,
  h2: Heading,
  h3: Heading,
  h4: Heading,
  h5: Heading,
  h6: Heading,
};

type Content = NonNullable<ExtraProps["node"]>["children"][number];

const textIn = (node: Content): string =>
  node.type === "element" ? node.children.map(textIn).join("") : node.value;

const withDiagrams = (showsSource: boolean): Components => ({
  ...components,
  pre({ node, children, ...rest }) {
    const block = <pre {...rest}>{children}</pre>;
    const [code] = node?.children ?? [];
    const language = code?.type === "element" && String(code.properties.className).toLowerCase();
    if (!code || language !== "language-mermaid") return block;
    return (
      <Diagram text={textIn(code)} showsSource={showsSource}>
        {block}
      </Diagram>
    );
  },
});
const DIAGRAMS = { alone: withDiagrams(false), withSource: withDiagrams(true) };

const safeUrl = (url: string) => (/^(https?:\/\/|mailto:)/i.test(url) ? url : undefined);

/** Formatting more than this could hold the page up, so it waits to be asked for. */
const FORMATTED_CHARACTERS = 50_000;

/** Untrusted Markdown: HTML shows as text, images never load, and only web and mail links work. */
export const Markdown = memo(function Markdown(props: {
  text: string;
  plugins?: Options["rehypePlugins"];
  /** Draws Mermaid blocks, with their source folded or open. */
  diagrams?: keyof typeof DIAGRAMS;
}) {
  const { text, plugins, diagrams } = props;
  const [asked, setAsked] = useState(false);
  const plain = <pre>{text}</pre>;
  return (
    <div className="markdown">
      {asked || text.length <= FORMATTED_CHARACTERS ? (
        // Nesting that is too deep to parse must not take the page down with it.
        <CatchBoundary getResetKey={() => text} errorComponent={() => plain}>
          <ReactMarkdown
            remarkPlugins={[remarkGfm]}
            rehypePlugins={plugins}
            components={diagrams ? DIAGRAMS[diagrams] : components}
            urlTransform={safeUrl}
          >
            {text}
          </ReactMarkdown>
        </CatchBoundary>
      ) : (
        <>
          <Button onClick={() => setAsked(true)}>Format this long text</Button>
          {plain}
        </>
      )}
    </div>
  );
});
