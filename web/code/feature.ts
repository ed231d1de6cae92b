import { FileCode } from "lucide-react";
import type { Feature } from "../app/feature.ts";
import { CodeBody } from "./code-body.tsx";
import { prefetchFiles } from "./shown-files.ts";

export const code: Feature = {
  kinds: {
    code: { icon: FileCode, prefetch: prefetchFiles, Body: CodeBody },
  },
};
