import { FileCode } from "lucide-react";
import type { Feature } from "../app/feature.ts";
import { CodeBody } from "./code-body.tsx";
import { Standing } from "./standing.tsx";
import { UnreadFiles } from "./unread.tsx";

export const code: Feature = {
  kinds: {
    code: { icon: FileCode, Body: CodeBody, Notices: Standing, Unread: UnreadFiles },
  },
};
