const EMAIL_ADDRESS = /[\p{L}\p{N}_.+-]@[\p{L}\p{N}-]+\.\p{L}/u;
/** Payment cards and bank accounts, however they are grouped; a mistyped one is as private as a valid one. */
const LONG_NUMBER = /\d(?:[ .-]?\d){12}/;
const SOCIAL_SECURITY_NUMBER = /\b\d{3}-\d{2}-\d{4}\b/;
const ASSIGNED_SECRET = /(?:passw(?:or)?d|pwd|secret|token|api[ _-]?key)["']?\s*[:=]\s*[^\s:=]/i;
const URL_WITH_PASSWORD = /:\/\/[^\s/:]*:[^\s/]+@/;
const BRANDED_KEY =
  /\b(?:[spr]k[-_](?:live|test|proj|ant)[-_]\w|sk-\w{16}|gh[pousr]_\w{8}|github_pat_|glpat-|xox[abprs]-|A[KS]IA[A-Z\d]{12}|AIza[\w-]{12}|eyJ[\w-]{8})|PRIVATE KEY-----/i;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

const PATTERNS = [
  EMAIL_ADDRESS,
  LONG_NUMBER,
  SOCIAL_SECURITY_NUMBER,
  ASSIGNED_SECRET,
  URL_WITH_PASSWORD,
  BRANDED_KEY,
  UUID,
];

/** A long run that keeps switching between digits, capitals and small letters, as no word or identifier does. */
function looksRandom(run: string): boolean {
  const pieces = run.match(/\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  return pieces.length >= 7 && run.length / pieces.length < 3.2;
}

/** Whether a query looks like an e-mail address, a card number or a secret. Such a query is never stored. */
export function looksSensitive(query: string): boolean {
  return PATTERNS.some((pattern) => pattern.test(query)) || (query.match(/[A-Za-z\d+/]{16,}/g) ?? []).some(looksRandom);
}
