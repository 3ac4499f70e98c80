/** What people add to a topic when they search. Such a word names no topic, so a document need not hold it to fit. */
export const SEARCH_WORDS: ReadonlySet<string> = new Set(
  `example examples tutorial syntax documentation docs usage definition meaning explained difference vs use using
  guide`.split(/\s+/),
);

const QUESTION_OPENINGS = ['how to ', 'what is ', 'what are '];

/** The rest of the question opening that a prefix has stopped inside: "o " for `how t`. */
export function restOfOpening(key: string): string | undefined {
  return QUESTION_OPENINGS.find((opening) => opening.startsWith(key))?.slice(key.length);
}
