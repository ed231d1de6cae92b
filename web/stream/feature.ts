import { Activity } from "lucide-react";
import type { Feature } from "../app/feature.ts";
import { EventPage } from "./event-page.tsx";
import { StreamPage } from "./stream-page.tsx";

export const stream: Feature = {
  pages: {
    "/stream": StreamPage,
    "/events/$id": EventPage,
  },
  navigation: { label: "Stream", href: "/stream", icon: Activity, key: "s", also: ["/events"] },
};
