import mermaidUrl from "@mermaid-js/tiny/dist/mermaid.tiny.js?url";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

interface Mermaid {
  initialize(config: object): void;
  render(id: string, text: string): Promise<{ svg: string }>;
}

/** Mermaid lays a diagram out in a live page. It gets one that may load nothing but Mermaid. */
const POLICY = `default-src 'none'; script-src ${new URL(mermaidUrl, location.href)}; style-src 'unsafe-inline'`;

const CONFIG = {
  startOnLoad: false,
  securityLevel: "strict",
  suppressErrorRendering: true,
  htmlLabels: false,
  theme: "neutral",
  fontFamily: "system-ui, sans-serif",
};

let loading: Promise<Mermaid> | undefined;

function loadMermaid(): Promise<Mermaid> {
  const frame = Object.assign(document.createElement("iframe"), { className: "diagram-frame" });
  frame.srcdoc = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}"><script src="${mermaidUrl}"></script>`;
  return new Promise((resolve, reject) => {
    frame.addEventListener("load", () => {
      const { mermaid } = frame.contentWindow as { mermaid?: Mermaid };
      mermaid?.initialize(CONFIG);
      if (mermaid) return resolve(mermaid);
      loading = undefined;
      frame.remove();
      reject(new Error("Mermaid did not load."));
    });
    document.body.append(frame);
  });
}

/** As an image, which can run no script, follow no link and make no request. */
async function draw(text: string) {
  const mermaid = await (loading ??= loadMermaid());
  const { svg } = await mermaid.render("diagram", text);
  // It is written as HTML, and an image must be XML.
  const drawing = new DOMParser().parseFromString(svg, "text/html").querySelector("svg");
  if (!drawing) throw new Error("Mermaid drew nothing.");
  const xml = new XMLSerializer().serializeToString(drawing);
  return {
    src: `data:image/svg+xml,${encodeURIComponent(xml)}`,
    width: drawing.viewBox.baseVal.width || undefined,
  };
}

/** A Mermaid diagram above its source, which may hold what the drawing does not show. */
export function Diagram(props: { text: string; showsSource?: boolean; children: ReactNode }) {
  const { data, error } = useQuery({
    queryKey: ["immutable", "diagram", props.text],
    queryFn: () => draw(props.text),
    retry: false,
  });
  return (
    <div className="diagram">
      {data && <img {...data} alt="Diagram, drawn from the source below" />}
      <details open={props.showsSource || !data}>
        <summary>{error ? "This diagram cannot be drawn" : "Diagram source"}</summary>
        {props.children}
      </details>
    </div>
  );
}
