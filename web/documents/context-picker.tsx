import { Plus, X } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { useRead } from "../api/queries.ts";
import { Button, IconButton } from "../ui/controls.tsx";
import { labelOf } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";

const OFFERED = 6;

/** One exact event. `document` is set where it is a version, so that another can be chosen. */
export interface Picked {
  id: string;
  title: string;
  document?: string;
}

export function ContextPicker(props: { picked: Picked[]; onChange: (picked: Picked[]) => void }) {
  const { picked, onChange } = props;
  const [adding, setAdding] = useState(false);
  const isPicked = (id: string) => picked.some((item) => item.id === id);
  return (
    <div className="stack" role="group" aria-label="Context">
      {picked.map((item) => (
        <div key={item.id} className="picked inline">
          <Link className="grow truncate" href={`/events/${item.id}`}>
            {item.title}
          </Link>
          {item.document && (
            <VersionChoice
              item={item}
              isPicked={isPicked}
              onChange={(id) =>
                onChange(picked.map((each) => (each === item ? { ...item, id } : each)))
              }
            />
          )}
          <IconButton
            icon={X}
            label={`Leave out ${item.title}`}
            onClick={() => onChange(picked.filter((each) => each !== item))}
          />
        </div>
      ))}
      {adding ? (
        <Finder
          isPicked={isPicked}
          onPick={(item) => onChange([...picked, item])}
          onClose={() => setAdding(false)}
        />
      ) : (
        <div>
          <Button look="quiet" icon={Plus} onClick={() => setAdding(true)}>
            Add context
          </Button>
        </div>
      )}
    </div>
  );
}

type IsPicked = (id: string) => boolean;

const focus = (field: HTMLInputElement | null) => field?.focus();

function Finder(props: {
  isPicked: IsPicked;
  onPick: (item: Picked) => void;
  onClose: () => void;
}) {
  const [typed, setTyped] = useState("");
  const text = useDeferredValue(typed.trim());
  const found = useRead("search", text ? { text, limit: 4 * OFFERED } : undefined).data;
  const recent = useRead("log", text ? undefined : { limit: 4 * OFFERED }).data;
  const documents = useRead("doc.list", text ? undefined : { limit: OFFERED / 2 }).data;
  const offers = [
    ...(documents?.documents ?? []).map(({ id, versionId, title }) => ({
      item: { id: versionId, title, document: id },
      kind: "document",
    })),
    ...(found?.results ?? []).map(({ eventId, title, kind, subject }) => ({
      item: { id: eventId, title, document: kind === "document" ? subject : undefined },
      kind,
    })),
    ...(recent?.events ?? [])
      .filter(({ type }) => !/^(version|run|runner)\./.test(type))
      .map(({ id, headline, type }) => ({
        item: { id, title: headline || type },
        kind: type.replace(/\..*/, ""),
      })),
  ].filter(({ item }) => !props.isPicked(item.id));

  return (
    <div className="finder">
      <div className="inline">
        <input
          ref={focus}
          className="grow"
          type="search"
          aria-label="Find context"
          placeholder="Find events and documents"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={({ key }) => key === "Escape" && props.onClose()}
        />
        <Button look="quiet" onClick={props.onClose}>
          Done
        </Button>
      </div>
      {offers.slice(0, OFFERED).map(({ item, kind }) => (
        <button key={item.id} type="button" className="inline" onClick={() => props.onPick(item)}>
          <Plus />
          <span className="grow truncate">{item.title}</span>
          <Badge>{labelOf(kind)}</Badge>
        </button>
      ))}
      {found && offers.length === 0 && <p className="meta">Nothing else matches.</p>}
    </div>
  );
}

function VersionChoice(props: {
  item: Picked;
  isPicked: IsPicked;
  onChange: (id: string) => void;
}) {
  const { id: chosen, title, document } = props.item;
  const { data } = useRead("doc.show", document ? { document } : undefined);
  return (
    <select
      aria-label={`Version of ${title}`}
      value={chosen}
      onChange={({ target }) => props.onChange(target.value)}
    >
      {data?.versions.toReversed().map(({ id, number, head }) => (
        <option key={id} value={id} disabled={id !== chosen && props.isPicked(id)}>
          {`Version ${number}${head ? " (head)" : ""}`}
        </option>
      ))}
    </select>
  );
}
