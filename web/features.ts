import type { Feature } from "./app/feature.ts";
import { code } from "./code/feature.ts";
import { documents } from "./documents/feature.ts";
import { inbox } from "./inbox/feature.ts";
import { passkeys } from "./passkeys/feature.ts";
import { review } from "./review/feature.ts";
import { search } from "./search/feature.ts";
import { sources } from "./sources/feature.ts";
import { facts, state } from "./state/feature.ts";
import { stream } from "./stream/feature.ts";

/** In the order of the navigation. */
export const features: Feature[] = [
  inbox,
  facts,
  documents,
  state,
  sources,
  stream,
  search,
  review,
  code,
  passkeys,
];
