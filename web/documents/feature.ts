import { FileText } from "lucide-react";
import type { Feature } from "../app/feature.ts";
import { ComparePage } from "./compare-page.tsx";
import { DocumentPage } from "./document-page.tsx";
import { EventActions } from "./event-actions.tsx";
import { ListPage } from "./list-page.tsx";
import { ProposalBody } from "./proposal-body.tsx";
import { RunPage } from "./run-page.tsx";

export const documents: Feature = {
  pages: {
    "/documents": ListPage,
    "/documents/$id": DocumentPage,
    "/documents/$id/compare": ComparePage,
    "/runs/$id": RunPage,
  },
  navigation: { label: "Documents", href: "/documents", icon: FileText, key: "d", also: ["/runs"] },
  kinds: { document: { icon: FileText, Body: ProposalBody } },
  EventActions: EventActions,
  links: { document: (id) => `/documents/${id}`, run: (id) => `/runs/${id}` },
};
