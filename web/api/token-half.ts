// The page's half of the token. The other half is in a cookie, which other ports receive too.

const KEY = "countersign-token-half";

/** It comes with the page that a sign-in link opens. */
export const halfFromLink = document.documentElement.dataset.tokenHalf;
if (halfFromLink) keepTokenHalf(halfFromLink);

/** Read for each request, since another tab may have signed in as someone else. */
export const tokenHalf = () => localStorage.getItem(KEY) ?? halfFromLink ?? "";

export function keepTokenHalf(half: string): void {
  try {
    localStorage.setItem(KEY, half);
  } catch {
    // With the storage full, a link still signs in this one page.
  }
}

export const forgetTokenHalf = () => localStorage.removeItem(KEY);
