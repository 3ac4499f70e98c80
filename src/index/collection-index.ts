import type { Topic } from '../core/manifest.js';

/**
 * The one structure that spans a collection: an ordered set of postings, each `label NUL rank NUL document id`.
 * A phrase posting is labelled with one of a document's topics. A scan for a short prefix would meet only the phrases
 * that come first in the alphabet, so a document's best topics are also filed under their first letters.
 * Under one label, postings stand best first.
 */
export const COLLECTION_INDEX = 'rows';

const PHRASE = 'p';
const HEAD = 'h';
const LONGEST_HEAD = 3;
const TOPICS_WITH_HEADS = 6;
/** Keeps a posting within a store's key size. */
const LONGEST_PHRASE = 100;
/** Ranks are −ln p in these steps, written as two base-36 digits. */
const RANKS_PER_NAT = 64;

function encodePosting(label: string, probability: number, id: string): string {
  const rank = Math.min(36 ** 2 - 1, Math.max(0, Math.round(-Math.log(probability) * RANKS_PER_NAT)));
  return `${label}\0${rank.toString(36).padStart(2, '0')}\0${id}`;
}

export function encodePostings(id: string, topics: readonly Topic[]): string[] {
  const best = new Map<string, number>();
  topics.forEach(([phrase, probability], place) => {
    const letters = [...phrase];
    const labels = [phraseLabel(phrase)];
    for (let length = 0; place < TOPICS_WITH_HEADS && length <= LONGEST_HEAD; length++) {
      labels.push(HEAD + letters.slice(0, length).join(''));
    }
    for (const label of labels) if (!best.has(label)) best.set(label, probability);
  });
  return [...best].map(([label, probability]) => encodePosting(label, probability, id));
}

function phraseLabel(phrase: string): string {
  return PHRASE + [...phrase].slice(0, LONGEST_PHRASE).join('');
}

/** The prefix of the postings for exactly this topic. */
export function topicRange(phrase: string): string {
  return `${phraseLabel(phrase)}\0`;
}

/** The prefixes of the postings for topics that start with a normalised prefix, the most useful first. */
export function prefixRanges(prefix: string): string[] {
  return [...prefix].length <= LONGEST_HEAD ? [`${HEAD}${prefix}\0`, phraseLabel(prefix)] : [phraseLabel(prefix)];
}

export function decodePosting(posting: string): { id: string; probability: number } {
  const idStart = posting.lastIndexOf('\0') + 1;
  const rank = Number.parseInt(posting.slice(idStart - 3, idStart - 1), 36);
  return { id: posting.slice(idStart), probability: Math.exp(-rank / RANKS_PER_NAT) };
}
