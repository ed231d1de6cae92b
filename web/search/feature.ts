import type { Feature } from "../app/feature.ts";
import { SearchPage } from "./search-page.tsx";

export const search: Feature = { pages: { "/search": SearchPage } };
