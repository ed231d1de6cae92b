import { createRootRoute, createRoute, createRouter } from "@tanstack/react-router";
import { CircleAlert, MapPinOff } from "lucide-react";
import { Empty } from "../ui/feedback.tsx";
import { Link, withQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { installed } from "./feature.ts";
import { Shell } from "./shell.tsx";

export function routerOfPages() {
  const root = createRootRoute({ component: Shell });

  const routes = installed
    .flatMap((feature) => Object.entries(feature.pages ?? {}))
    .map(([path, Component]) =>
      createRoute({
        getParentRoute: () => root,
        path,
        component: () => <Component />,
        remountDeps: ({ params }) => params,
      }),
    );

  return createRouter({
    routeTree: root.addChildren(routes),
    // Every value stays text: by default, an id such as 12e45 would be read as a number.
    parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
    stringifySearch: (query) => withQuery("", query),
    defaultNotFoundComponent: () => (
      <Page title="Not found">
        <Empty icon={MapPinOff} title="There is no page at this address">
          The <Link href="/">inbox</Link> has what waits for you.
        </Empty>
      </Page>
    ),
    defaultErrorComponent: ({ error }) => (
      <Page title="Something went wrong">
        <Empty icon={CircleAlert} title="Reload the page. Your drafts are kept.">
          {String(error)}
        </Empty>
      </Page>
    ),
  });
}
