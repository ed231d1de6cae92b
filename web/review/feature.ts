import type { Feature } from "../app/feature.ts";

import { ReviewPage } from "./review-page.tsx";

export const review: Feature = {
  pages: { "/proposals/$id": ReviewPage },

  links: {
    proposal: (id) => `/proposals/${id}`,
    comment: (id) => `/proposals/${id}?comment=${id}`,
  },
};
