import "./documents.css";
import { FileText, Plus } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { Button } from "../ui/controls.tsx";
import { Empty, NoMatch, Outcome } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { useShortcuts } from "../ui/keys.ts";
import { Actor, Badge } from "../ui/labels.tsx";
import { useGo, useUrlQuery, withQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { Paged, Row, Rows } from "../ui/rows.tsx";

export function ListPage() {
  const go = useGo();
  const [text, setText] = useState(useUrlQuery().find ?? "");
  const query = usePages("doc.list", { text }, "before", { keepsLast: true });
  const create = useAction("doc.new", "list", ({ documentId }) => go(`/documents/${documentId}`));
  const start = () => create.run({ title: "Untitled" });
  useShortcuts("Documents", [{ keys: "n", label: "New document", run: start }]);

  const tools = (
    <>
      <input
        type="search"
        aria-label="Find a document"
        placeholder="Find a document"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          go(withQuery("/documents", { find: target.value }), { replace: true });
        }}
      />
      <Button look="primary" icon={Plus} disabled={create.disabled} onClick={start}>
        New document
      </Button>
    </>
  );
  return (
    <Page title="Documents" tools={tools}>
      <div className="stack">
        <Outcome action={create} />
        <Paged
          query={query}
          itemsOf={({ documents }) => documents}
          empty={
            text ? (
              <NoMatch />
            ) : (
              <Empty icon={FileText} title="No documents yet" command="doc import README.md">
                Start one here or on any event's page, or bring in a Markdown file.
              </Empty>
            )
          }
        >
          {(documents) => (
            <Rows label="Documents">
              {documents.map((item) => (
                <Item key={item.id} item={item} />
              ))}
            </Rows>
          )}
        </Paged>
      </div>
    </Page>
  );
}

function Item({ item }: { item: Output<"doc.list">["documents"][number] }) {
  return (
    <li>
      <Row
        href={`/documents/${item.id}`}
        icon={<FileText data-tone="accent" />}
        title={item.title}
        at={item.occurredAt}
        marks={
          <>
            {item.headCount > 1 && <Badge tone="warn">{item.headCount} heads compete</Badge>}
            {item.waiting > 0 && <Badge tone="accent">{item.waiting} to review</Badge>}
          </>
        }
      >
        <Actor actor={item.actor} />
        {count(item.versionCount, "version")}
        {item.excerpt && <span className="truncate excerpt">{item.excerpt}</span>}
      </Row>
    </li>
  );
}
