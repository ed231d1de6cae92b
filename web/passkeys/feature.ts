import type { Feature } from "../app/feature.ts";
import { PasskeysPage } from "./passkeys-page.tsx";

export const passkeys: Feature = { pages: { "/passkeys": PasskeysPage } };
