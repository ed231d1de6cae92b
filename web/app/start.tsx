import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { createRoot } from "react-dom/client";
import { queryClient } from "../api/queries.ts";
import { features } from "../features.ts";
import { installed } from "./feature.ts";
import type { Results } from "./read-ahead.ts";
import { routerOfPages } from "./router.tsx";
import { SignIn } from "./sign-in.tsx";

export function start(session: PromiseSettledResult<void>, results: Results): void {
  const root = createRoot(document.getElementById("root") ?? document.body);
  if (session.status === "rejected") return root.render(<SignIn error={session.reason} />);
  installed.push(...features);
  for (const [key, result] of results) queryClient.setQueryData(key, result);
  root.render(
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={routerOfPages()} />
    </QueryClientProvider>,
  );
}
