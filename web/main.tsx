import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/layout.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/queries.ts";
import { openSession } from "./api/session.ts";
import { installed } from "./app/feature.ts";
import { routerOfPages } from "./app/router.tsx";
import { SignIn } from "./app/sign-in.tsx";
import { features } from "./features.ts";

const root = createRoot(document.getElementById("root") ?? document.body);

installed.push(...features);
// A page reports its own failed reads.
const prefetched = Promise.allSettled(
  features.map(async ({ prefetch }) => prefetch?.(new URL(location.href))),
);

Promise.all([openSession(), prefetched]).then(
  () =>
    root.render(
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={routerOfPages()} />
      </QueryClientProvider>,
    ),
  (error: unknown) => root.render(<SignIn error={error} />),
);
