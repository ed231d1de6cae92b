import { useQuery } from "@tanstack/react-query";
import { Loaded } from "../ui/feedback.tsx";

/** A Markdown editor that changes no byte that the writer did not. Its code loads on first use. */
export function Editor(props: { text: string; onChange: (text: string) => void }) {
  // Not `lazy`, since React holds back for 300 ms whatever has suspended.
  const query = useQuery({ queryKey: ["editor"], queryFn: () => import("./codemirror.tsx") });
  return <Loaded query={query}>{({ CodeMirror }) => <CodeMirror {...props} />}</Loaded>;
}
