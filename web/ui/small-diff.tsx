import "./small-diff.css";
import { Capped } from "./capped.tsx";
import type { Row } from "./small-diff-rows.ts";

const TAGS = { removed: "del", added: "ins", kept: "div" } as const;
const ROWS_AT_ONCE = 200;

/** `firstLine` numbers the lines of `code` that are there afterwards. */
export function SmallDiff(props: { rows: Row[]; code?: boolean; firstLine?: number }) {
  const { rows, code, firstLine } = props;
  const numbering = firstLine === undefined ? undefined : { counterReset: `line ${firstLine - 1}` };
  return (
    <div
      className="small-diff"
      data-code={code}
      data-numbered={numbering && true}
      style={numbering}
    >
      <Capped items={rows} most={ROWS_AT_ONCE}>
        {(shown) =>
          shown.map(({ sign, parts }, index) => {
            const Tag = TAGS[sign];
            return (
              <Tag key={index}>
                <span>
                  {parts.map(({ text, changed }, at) => (changed ? <b key={at}>{text}</b> : text))}
                </span>
              </Tag>
            );
          })
        }
      </Capped>
    </div>
  );
}
