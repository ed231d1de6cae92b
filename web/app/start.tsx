import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { createRoot } from "react-dom/client";
import { paintBeforeRequests } from "../api/client.ts";
import { queryClient } from "../api/queries.ts";
import { diffQuery } from "../code/file-diff.ts";
import { loadTheme } from "../code/highlighter.tsx";
import { features } from "../features.ts";
import { TouchPage } from "../passkeys/touch-page.tsx";
import { guardDoubleClicks } from "../ui/double-click.ts";
import { keepHiddenMarked } from "../ui/hidden.ts";
import { claimUnowned } from "../ui/stored.ts";
import { installed } from "./feature.ts";
import type { Ahead } from "./read-ahead.ts";
import { routerOfPages } from "./router.tsx";
import { SignIn } from "./sign-in.tsx";

export async function start(
  session: PromiseSettledResult<void>,
  { results, firstFile }: Ahead,
): Promise<void> {
  keepHiddenMarked(document.body);
  const root = createRoot(document.getElementById("root") ?? document.body);
  if (session.status === "rejected") return root.render(<SignIn error={session.reason} />);
  claimUnowned();
  guardDoubleClicks();
  installed.push(...features);
  for (const [key, result] of results) queryClient.setQueryData(key, result);
  // With these two ready, the first frame has lines in it.
  if (firstFile) {
    await Promise.all([queryClient.prefetchQuery(diffQuery(firstFile)), loadTheme()]);
    paintBeforeRequests();
  }
  root.render(
    <QueryClientProvider client={queryClient}>
      {location.pathname === "/touch" ? <TouchPage /> : <RouterProvider router={routerOfPages()} />}
    </QueryClientProvider>,
  );
}
