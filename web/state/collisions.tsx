import "./diff.css";
import type { Collision } from "../../src/kinds/records/merge.ts";
import { useStored } from "../ui/stored.ts";
import { textOf } from "./value.tsx";

type Choice = { take: string } | { typed: string };

/** The person's choices for some collisions. `choices` is absent until each has one. */
export function useChoices(subject: string, collisions: Collision[]) {
  const [made, setMade] = useStored<Record<string, Choice>>(`collisions:${subject}`, {});
  // A choice is forgotten when a value that it was made between changes.
  const chosen = collisions.map((collision) => ({ collision, choice: made[keyOf(collision)] }));
  const take: Record<string, string> = {};
  const set: Record<string, unknown> = {};
  for (const { collision, choice } of chosen) {
    if (choice && "take" in choice) take[collision.path] = choice.take;
    else if (choice) set[collision.path] = parseTyped(collision, choice.typed);
  }
  const isComplete = collisions.every(({ path }) => take[path] || set[path] !== undefined);
  return {
    choices: isComplete ? { take, set } : undefined,
    forget: () => setMade(undefined),
    fields: chosen.map(({ collision, choice }) => (
      <CollisionField
        key={collision.path}
        collision={collision}
        choice={choice}
        onChoose={(next) => setMade({ ...made, [keyOf(collision)]: next })}
      />
    )),
  };
}

const keyOf = (collision: Collision) => JSON.stringify(collision);

const isText = ({ sides }: Collision) =>
  sides.every(({ value }) => value === undefined || typeof value === "string");

/** Nothing, where it should be JSON and is not. */
function parseTyped(collision: Collision, typed: string): unknown {
  try {
    return isText(collision) ? typed : JSON.parse(typed);
  } catch {
    return undefined;
  }
}

function CollisionField(props: {
  collision: Collision;
  choice: Choice | undefined;
  onChoose: (choice: Choice) => void;
}) {
  const { collision, choice, onChoose } = props;
  const { path, sides } = collision;
  const taken = choice && "take" in choice ? choice.take : undefined;
  const typed = choice && "typed" in choice ? choice.typed : undefined;
  const values = sides.filter(({ value }) => value !== undefined);
  const { value: start } = values.find(({ name }) => name === taken) ?? values[0] ?? {};
  const startTyping = () =>
    onChoose({ typed: isText(collision) ? textOf(start) : JSON.stringify(start, null, 2) });

  return (
    <fieldset className="card stack state-collision" aria-label={path}>
      <p>
        Both changed <code>{path}</code>
      </p>
      {sides.map(({ name, value }) => (
        <label key={name} className="choice">
          <input
            type="radio"
            name={path}
            checked={taken === name}
            onChange={() => onChoose({ take: name })}
          />
          <span className="muted">{name}</span>
          <span>{value === undefined ? <em>removed</em> : textOf(value)}</span>
        </label>
      ))}
      <label className="choice">
        <input type="radio" name={path} checked={typed !== undefined} onChange={startTyping} />
        <span className="muted">your own</span>
      </label>
      {typed !== undefined && (
        <textarea
          aria-label={`Your value for ${path}`}
          value={typed}
          onChange={({ target }) => onChoose({ typed: target.value })}
        />
      )}
      {typed !== undefined && parseTyped(collision, typed) === undefined && (
        <p className="meta">That is not valid JSON.</p>
      )}
    </fieldset>
  );
}
