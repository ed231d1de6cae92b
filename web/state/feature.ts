import { BookCheck, Layers } from "lucide-react";
import type { Feature } from "../app/feature.ts";
import { itemHref } from "./addresses.ts";
import { BriefPage } from "./brief-page.tsx";
import { ContextPage, PackagePage } from "./context-page.tsx";
import { EventActions } from "./event-actions.tsx";
import { FactPage, FollowPage, ItemPage } from "./item-page.tsx";
import { FactsPage, ListPage } from "./list-page.tsx";
import { ProposalBody } from "./proposal-body.tsx";

export const state: Feature = {
  pages: {
    "/state": ListPage,
    "/state/brief": BriefPage,
    "/state/context": ContextPage,
    "/state/packages/$id": PackagePage,
    "/state/follow": FollowPage,
    "/state/$id": ItemPage,
  },
  navigation: { label: "State", href: "/state", icon: Layers, key: "t" },
  kinds: { state: { icon: Layers, Body: ProposalBody } },
  EventActions: EventActions,
  links: { state: itemHref },
};

export const facts: Feature = {
  pages: { "/facts": FactsPage, "/facts/$id": FactPage },
  navigation: { label: "Facts", href: "/facts", icon: BookCheck, key: "f" },
};
