/**
 * Whatever a secretlint rule reports holds one of these, which the test checks against the rules'
 * own patterns. None matches a space, so none can appear when escapes are replaced by spaces.
 */
const MARKS = [
  /A(?:3T[A-Z\d]|KIA|GPA|IDA|ROA|IPA|NPA|NVA|SIA)[A-Z\d]{16}/,
  /(?:SECRET|[sS]ecret)_?(?:ACCESS|[aA]ccess)_?[kK]/,
  /-----(?:BEGIN|END)/,
  /:\/\/[^/\s]+@|:x-oauth-basic@|:\/\/[hH][oO]{2}[kK][sS]\./,
  /(?:npm|gsk|hf|lin_api|ntn|shp[acps][ast]|gh[oprsu]|github_pat|glc|glsa|ops|vc[aikpr]|dckr_pat|figd)_[\w+/=-]{20}/,
  /xox[abopr]-|xapp-|glpat-|sk-ant-api|T3BlbkFJ|SG\.\w+\.|hv[bsr]\.[\w-]{20}|dapi[A-Fa-f\d]{32}/,
];
const ANY_MARK = new RegExp(MARKS.map(({ source }) => source).join("|"));

/** False only if no rule would find anything. Most text never needs the rules, or their loading. */
export function mayHoldSecret(text: string): boolean {
  return ANY_MARK.test(text);
}
