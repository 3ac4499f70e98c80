const WORD = /[\p{L}\p{M}]+(?:[-\u2010][\p{L}\p{M}]+)*/gu;
const BREAK = /(?<![\p{L}\p{M}])([\p{L}\p{M}]+)[-\u2010]\n([\p{L}\p{M}]+)/gu;

/** As in "pre- and post-war". */
const CONJUNCTION = /^(and|or|und|oder|bzw|sowie|et|ou|en|of|och|og|и|или)$/;

/** English first halves that nearly always keep their hyphen. */
const COMPOUND_HEAD = /^(self|non|well|cross|half|full|high|low|long|short|open|read|real|first|second|third)$/i;
const SUFFIX = /^(ing|ings|ed|er|ers|est|ly|ness|able|age|en|ened|ary|ity|ized?|ised?)$/;

/** A document's own words, as the dictionary that says which hyphens at line ends belong to the word. */
class Vocabulary {
  readonly #counts = new Map<string, number>();

  constructor(texts: string[]) {
    for (const text of texts) {
      for (const word of text.replace(BREAK, ' ').toLowerCase().match(WORD) ?? []) {
        const parts = word.split(/[-\u2010]/);
        for (const [n, part] of parts.entries()) {
          this.#add(part);
          if (n > 0) this.#add(`${parts[n - 1]}-${part}`);
        }
      }
    }
  }

  #add(word: string): void {
    this.#counts.set(word, this.#count(word) + 1);
  }

  #count(word: string): number {
    return this.#counts.get(word.toLowerCase()) ?? 0;
  }

  /** Positive if the document writes it with a hyphen elsewhere, negative if as one word, and 0 if neither. */
  evidence(head: string, tail: string): number {
    const [hyphenated, solid] = [this.#count(`${head}-${tail}`), this.#count(head + tail)];
    return hyphenated + solid === 0 ? 0 : Math.sign(hyphenated - solid - 0.5);
  }

  /** How many of the two halves are words in their own right. */
  wholeHalves(head: string, tail: string): number {
    return [head, tail].filter((half) => half.length > 3 && this.#count(half) > 0).length;
  }
}

/** Returns a function that rejoins words broken at line ends, and keeps real hyphens. */
export function hyphenMender(texts: string[]): (text: string) => string {
  const breaks = texts.flatMap((text) => [...text.matchAll(BREAK)]);
  const vocabulary = new Vocabulary(breaks.length > 0 ? texts : []);
  // An unknown word is treated like known ones with as many halves that are words. So a document that never breaks
  // words keeps its hyphens, and a German one joins its compounds. The initial votes apply if no word is known.
  const votes = [-1, -1, 3];
  for (const [, head, tail] of breaks) {
    if (/^\p{Ll}/u.test(tail)) votes[vocabulary.wholeHalves(head, tail)] += vocabulary.evidence(head, tail);
  }
  const joint = (head: string, tail: string, isInCompound: boolean): string => {
    const evidence = vocabulary.evidence(head, tail);
    if (evidence !== 0) return evidence > 0 ? '-' : '';
    if (CONJUNCTION.test(tail) && vocabulary.wholeHalves(head, tail) > 0) return '- ';
    if (COMPOUND_HEAD.test(head) && !SUFFIX.test(tail)) return '-';
    const changesCase = /\p{Lu}$/u.test(head) !== /^\p{Lu}/u.test(tail);
    return changesCase || head.length === 1 || isInCompound || votes[vocabulary.wholeHalves(head, tail)] > 0 ? '-' : '';
  };
  return (text) =>
    text
      .replaceAll('\u00ad\n', '')
      .replace(BREAK, (broken, head, tail, at, whole) => {
        const isInCompound = [whole[at - 1], whole[at + broken.length]].includes('-');
        return head + joint(head, tail, isInCompound && vocabulary.wholeHalves(head, tail) > 0) + tail;
      })
      .replace(/(?<=[\p{L}\p{N}][-/_]|:\/\/)\n/gu, '');
}
