import type { Tries } from '../../decoder/candidate.js';
import { PhraseFinder } from '../../index/phrase-finder.js';
import { type Expand, variantsOf } from '../../text/expansions.js';
import { acronymsInDocument } from './acronyms.js';

const REMEMBERED = 500;

/** The next keystroke lists mostly the same phrases. The counts hold for as long as the synonyms do. */
const remembered = new WeakMap<PhraseFinder, { expand: Expand; counts: Map<string, number> }>();

/** How many matches a reader gets by choosing a suggestion: its own, and those of its synonyms and acronyms. */
export function countMatches(tries: Tries, text: string, expand: Expand): number {
  const phrases = PhraseFinder.of(tries.positions, tries.language);
  let memory = remembered.get(phrases);
  if (memory?.expand !== expand || memory.counts.size >= REMEMBERED) {
    memory = { expand, counts: new Map() };
    remembered.set(phrases, memory);
  }
  let count = memory.counts.get(text);
  if (count === undefined) {
    const expansions = phrases.present([...expand(text), ...acronymsInDocument(tries, text)]);
    count = phrases.count(text, variantsOf(text, expansions));
    memory.counts.set(text, count);
  }
  return count;
}
