import { Inbox } from "lucide-react";
import type { Feature } from "../app/feature.ts";
import { InboxPage } from "./inbox-page.tsx";
import { WaitingCount } from "./waiting-count.tsx";

export const inbox: Feature = {
  pages: { "/": InboxPage },
  navigation: {
    label: "Inbox",
    href: "/",
    icon: Inbox,
    key: "i",
    also: ["/proposals"],
    Count: WaitingCount,
  },
};
