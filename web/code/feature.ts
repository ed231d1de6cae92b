import { FileCode } from "lucide-react";
import type { Feature } from "../app/feature.ts";
import { CodeBody } from "./code-body.tsx";
import { LandingStatus } from "./landing-status.tsx";
import { UnreadFiles } from "./unread.tsx";

export const code: Feature = {
  kinds: {
    code: { icon: FileCode, Body: CodeBody, Notices: LandingStatus, Unread: UnreadFiles },
  },
};
