import { type Definition, expected, integer, list, text } from './definition.js';

export const DEFAULT_RATE_LIMIT = 5000;

/** HS256 is only as strong as its key, and anyone who holds a token can guess at the key offline. */
const SHORTEST_SIGNING_KEY = 32;

function checkKey(key: string): void {
  if (!/^[!-~]+$/.test(key)) expected('printable ASCII with no spaces, since it travels in a header');
}

const origin: Definition<string | undefined> = {
  ...text('origin', 'a site whose pages may call this server, such as https://app.example.com', undefined),
  parse(given) {
    const url = URL.canParse(String(given)) ? new URL(String(given)) : undefined;
    if (url && url.href === `${url.origin}/` && !url.host.includes('*')) return url.origin;
    return expected('a list of origins such as https://app.example.com, with no path or wildcard');
  },
};

const rateLimit: Definition<number | undefined> = {
  ...integer(
    `requests a second for each token's user or client address (default: ${DEFAULT_RATE_LIMIT}, and no limit for the admin)`,
    DEFAULT_RATE_LIMIT,
    1,
    1_000_000_000,
  ),
  fallback: undefined,
};

export const ACCESS_SETTINGS = {
  adminKey: text('key', 'the key that may read and change everything', undefined, checkKey),
  readKeys: list(text('key', 'a key that may read all but protected collections', undefined, checkKey)),
  signingKey: text('key', "the secret that signs readers' tokens", undefined, (key) => {
    if (key.length < SHORTEST_SIGNING_KEY) expected(`at least ${SHORTEST_SIGNING_KEY} characters long`);
  }),
  allowOrigins: list(origin),
  rateLimit,
  accessCacheMs: integer("how long a cluster's access decision is reused", 3000, 0, 600_000),
};
