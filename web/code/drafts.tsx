import { Notice } from "../ui/feedback.tsx";

/** Lines that are in no file's diff, but would land with the commits. */
export function Drafts({ lines }: { lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <Notice tone="warn">
      <strong>Its commits also make these changes, which later work takes back.</strong>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls */}
      <pre className="drafts mono" tabIndex={0}>
        {lines.join("\n")}
      </pre>
    </Notice>
  );
}
