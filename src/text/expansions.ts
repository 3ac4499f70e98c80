/** A stretch of a query, and the other texts that may stand in its place: its synonyms, or what it is short for. */
export interface Expansion {
  start: number;
  end: number;
  texts: string[];
}

export type Expand = (query: string) => Expansion[];

/** Each variant is one more phrase to look for. */
const MOST_VARIANTS = 16;

/** The query with one or more of its stretches replaced. Of two that overlap, the one that starts later is used. */
export function variantsOf(query: string, expansions: readonly Expansion[]): string[] {
  const variants = [query];
  let untouched = query.length;
  for (const { start, end } of expansions.toSorted((a, b) => b.start - a.start)) {
    if (end > untouched) continue;
    untouched = start;
    const same = expansions.filter((each) => each.start === start && each.end === end);
    const texts = [...new Set(same.flatMap((each) => each.texts))];
    const replaced = variants.flatMap((each) => texts.map((text) => each.slice(0, start) + text + each.slice(end)));
    variants.push(...replaced.slice(0, MOST_VARIANTS + 1 - variants.length));
  }
  return variants.slice(1);
}

/** The texts that may stand for the word that starts at an offset, alone or with its neighbours. */
export function textsAt(expansions: readonly Expansion[], offset: number): string[] {
  return expansions.flatMap(({ start, end, texts }) => (start <= offset && offset < end ? texts : []));
}
