const MB = 2 ** 20;

/** Input past any of these is refused at once. Lengths count UTF-16 units unless they say bytes. */
export const LIMITS = {
  /** A longer prefix gets no suggestions, and a longer search is not learned. */
  prefixLength: 200,
  queryLength: 2000,
  suggestions: 50,
  passages: 100,
  searchPage: 100,
  /** `from` plus `size`. */
  searchDepth: 10_000,
  facets: 20,
  facetValues: 100,
  matches: 10_000,
  listPage: 500,
  blockedTerms: 10_000,
  insightDays: 366,
  insightQueries: 10_000,
  userLength: 256,
  idBytes: 512,
  titleLength: 1000,
  urlLength: 4096,
  summaryLength: 20_000,
  textLength: 32 * MB,
  fileBytes: 256 * MB,
  unpackedBytes: 512 * MB,
  /** One JSONL line, CSV row or JSON array element. */
  recordBytes: 64 * MB,
  nesting: 512,
  /** Of one image, or one page of it. */
  imagePixels: 200_000_000,
  /** Of one message, with those of the messages in it. */
  attachments: 1000,
  attachmentDepth: 8,
  /** How many parts a document names as left out, and the length of a part's name or reason. */
  omissions: 50,
  omissionLength: 400,
} as const;
