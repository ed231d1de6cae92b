import { Plug } from "lucide-react";
import type { Feature } from "../app/feature.ts";
import { SourcesPage } from "./sources-page.tsx";

export const sources: Feature = {
  pages: { "/sources": SourcesPage },
  navigation: { label: "Sources", href: "/sources", icon: Plug, key: "o" },
};
