import { TopK } from '../../../index/top-k.js';
import type { TrieEntry } from '../../../index/trie.js';
import type { Outline } from './outline.js';
import { ORIGIN, Sequences } from './sequences.js';
import type { Form } from './word-facts.js';

/** Something that a reader may type to name a document's subject or a section's. */
export interface TopicCandidate {
  key: string;
  text: string;
  origin: number;
  words: Form[];
  /** The same text among the document's ranked phrases. */
  phrase?: TrieEntry;
}

/** How many of the ranked phrases are candidates: this many, and more for the square root of the text's length. */
const PHRASES = { fewest: 20, perRoot: 1.5 };
/** A phrase that starts or ends with a word of the title is chosen as if it were this much likelier. */
const TITLE_PULL = 4;
const SALIENT_PHRASES = 7;
/** The longest sections that are given sequences, which bounds the work for a list of headings. */
const WORDS_A_SECTION = 150;
/** How many of the other candidates are also offered after a folder's word, and by their origin, how many words each may have. */
const AFTER_FOLDERS = 40;
const LONGEST_AFTER_FOLDER = new Map<number, number>([
  [ORIGIN.titleRun, 3],
  [ORIGIN.nameRun, 3],
  [ORIGIN.titleParts, 2],
  [ORIGIN.titleGapped, 2],
  [ORIGIN.headingRun, 2],
  [ORIGIN.phrase, 2],
]);

/** `phrases` are by key, and weighted by probability. */
export function topicCandidates(outline: Outline, phrases: ReadonlyMap<string, TrieEntry>): TopicCandidate[] {
  const { analysis, words, sections } = outline;
  const { length, blocks, language } = analysis.tokens;
  const found = new Map<string, TopicCandidate>();
  const name = phrases.get(outline.titleKey.split('|')[0].trim());
  const offer = (key: string, text: string, origin: number): void => {
    if (found.has(key)) return;
    const phrase = phrases.get(key);
    const forms = words.in(key);
    if (name && forms.length > 2 && isPieceOf(name, key, phrase?.count)) return;
    if (forms.length > 0 && (phrase || isSound(forms)))
      found.set(key, { key, text: phrase?.count ? phrase.text : text, origin, words: forms, phrase });
  };

  const likeliest = likeliestPhrases(outline, phrases);
  const isSalient = ({ key, count }: TrieEntry): boolean => {
    const forms = words.in(key);
    return count > 1 && forms.length <= 2 && forms.every(({ facts, isStop }) => facts.titlePlace < 0 && !isStop);
  };
  const salient = likeliest.filter(isSalient).sort((a, b) => b.weight * b.count - a.weight * a.count);
  const hasExamples = language === 'en' && blocks.some(({ kind }) => kind === 'code');
  const sequences = new Sequences(outline, offer);
  sequences.ofTitle(salient.slice(0, SALIENT_PHRASES), hasExamples ? ['example'] : []);
  const longest = sections.toSorted((a, b) => b.length - a.length).slice(0, Math.ceil(length / WORDS_A_SECTION));
  for (const { clauses } of longest) sequences.ofHeading(clauses);
  for (const { key, text } of likeliest) offer(key, text, ORIGIN.phrase);
  sequences.ofFileName();
  sequences.afterFolders([...found.values()].filter(mayFollowFolder).slice(0, AFTER_FOLDERS));
  return [...found.values()];
}

function mayFollowFolder({ words, origin }: TopicCandidate): boolean {
  return words.length <= (LONGEST_AFTER_FOLDER.get(origin) ?? 0) && words.every(({ facts }) => facts.folderRank < 0);
}

/** Whether the text repeats a long name, and has these words of it nowhere else. People may leave out one word, and no more. */
function isPieceOf(name: TrieEntry, key: string, count = 0): boolean {
  if (name.count < Math.max(2, count) || !name.key.includes(key) || /(?:^| )[a-z]/.test(name.text)) return false;
  return name.key.split(' ').length - key.split(' ').length > 1;
}

/** A sequence must have a word of the text, and no word twice. */
function isSound(forms: readonly Form[]): boolean {
  const isRepeat = ({ facts, isStop }: Form, n: number): boolean =>
    !isStop && forms.findIndex((other) => other.facts === facts) < n;
  return forms.some(({ facts }) => facts.count > 0) && !forms.some(isRepeat);
}

function likeliestPhrases({ analysis, titleKey }: Outline, phrases: ReadonlyMap<string, TrieEntry>): TrieEntry[] {
  const best = new TopK(Math.round(PHRASES.fewest + PHRASES.perRoot * Math.sqrt(analysis.tokens.length)));
  const inTitle = new Set(titleKey.split(' '));
  const all = [...phrases.values()];
  for (let n = 0; n < all.length; n++) {
    const { key, text, weight, count } = all[n];
    if (TITLE_PULL * weight <= best.threshold) continue;
    const isNamed = inTitle.has(key.slice(key.lastIndexOf(' ') + 1)) || inTitle.has(key.slice(0, key.indexOf(' ')));
    // Words that stand together just once, and away from the title's, are a turn of phrase and no topic.
    // A term that is defined there is likelier than its first word, and stays.
    const isPassing = count === 1 && !isNamed && text.includes(' ');
    if (isPassing && weight <= (phrases.get(key.slice(0, key.indexOf(' ')))?.weight ?? 0)) continue;
    best.offer(n, isNamed ? TITLE_PULL * weight : weight);
  }
  return best.ids.map((n) => all[n]);
}
