import * as z from "zod";
import { name, texts } from "./fields.ts";

const facet = z.looseObject({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  notices: texts,
  bias_toward: texts,
  escalates_when: texts.optional(),
});

export const persona = z.looseObject({
  id: name,
  name: z.string(),
  role: z.string(),
  mission: z.string(),
  facets: z.array(facet),
  anti_facets: texts,
  state_domains_watched: texts,
  authority_boundaries: texts,
  allowed_actions: texts.optional(),
  communication_posture: z.string(),
});
export type Persona = z.output<typeof persona>;
