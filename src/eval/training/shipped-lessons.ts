import type { Document } from '../../core/document.js';
import type { PublishedDocument } from '../../core/manifest.js';
import { KEYPHRASES } from '../../index/texts.js';
import { normalise } from '../../text/normalise.js';
import type { Lesson } from './export.js';
import type { Random } from './random.js';
import { isTechnical, type Page, pagesOf, searchesFor, titleFor } from './typed-searches.js';

/** What the shipped adapters learn from. */
export interface Corpus {
  /** Chapters of books, with ids of the form `book/chapter`, and the entries of their indexes. */
  chapters: { document: Document; terms: string[] }[];
  /** Real searches, for their phrasing. They name no document. */
  searches: string[];
  publish(document: Document): Promise<PublishedDocument>;
}

const DRAWN = { technicalPages: 650, generalPages: 350, searches: 1000, termsOfPage: 2, related: 10 };
/** Searches are longer than index entries, and less true to their documents. */
const SEARCH_WEIGHT = 0.6;
const SEARCH_WORDS = 8;
const BARE_SEARCH_SHARE = 0.3;

export const bookOf = (id: string): string => id.split('/')[0];

function queriesOf(terms: readonly string[], searches: readonly string[]): Lesson['queries'] {
  return [...terms, ...searches].map((text, n) => ({
    key: normalise(text),
    weight: n < terms.length ? 1 : SEARCH_WEIGHT,
  }));
}

function withRelated(lessons: (Omit<Lesson, 'related'> & { document: PublishedDocument })[], random: Random): Lesson[] {
  return lessons.map((lesson) => {
    const { id } = lesson.document;
    const ofBook = lessons
      .map(({ document }) => document)
      .filter((other) => other.id !== id && bookOf(other.id) === bookOf(id));
    return { ...lesson, related: random.shuffled(ofBook).slice(0, DRAWN.related) };
  });
}

async function keyphrasesIn(document: PublishedDocument): Promise<string[]> {
  return KEYPHRASES.decode(await document.blob('keyphrases'));
}

function drawPages<Drawn extends Page>(pages: readonly Drawn[], random: Random): Drawn[] {
  const ofKind = (technical: boolean): Drawn[] =>
    random.shuffled(pages.filter(({ document }) => isTechnical(document) === technical));
  return [...ofKind(true).slice(0, DRAWN.technicalPages), ...ofKind(false).slice(0, DRAWN.generalPages)];
}

async function searchLessons({ searches, publish }: Corpus, random: Random): Promise<Lesson[]> {
  const lessons: Lesson[] = [];
  const short = searches.filter((search) => search.split(' ').length <= SEARCH_WORDS);
  for (const search of random.shuffled(short).slice(0, DRAWN.searches)) {
    const title = random.next() < BARE_SEARCH_SHARE ? '' : titleFor(search, random);
    const document = title ? await publish({ id: search, title, text: title }) : undefined;
    lessons.push({
      document,
      related: [],
      queries: queriesOf([], [search]),
      prompt: { prompt: 'P+TU', retrieval: 'none' },
    });
  }
  return lessons;
}

/** Index entries for chapters, made-up searches for their sections, and real searches under made-up titles. */
export async function shippedLessons(corpus: Corpus, random: Random): Promise<Lesson[]> {
  const [chapters, sections] = [[], []] as Parameters<typeof withRelated>[0][];
  const pages: (Page & { terms: string[] })[] = [];
  for (const { document, terms } of corpus.chapters) {
    const published = await corpus.publish(document);
    const searches = searchesFor(
      { document, heading: published.manifest.title },
      await keyphrasesIn(published),
      random,
    );
    chapters.push({ document: published, queries: queriesOf(terms, searches) });
    pages.push(...pagesOf(document, random).map((page) => ({ ...page, terms })));
  }
  for (const page of drawPages(pages, random)) {
    const document = await corpus.publish(page.document);
    const text = page.document.text.toLowerCase();
    const terms = random.shuffled(page.terms.filter((term) => text.includes(term))).slice(0, DRAWN.termsOfPage);
    sections.push({ document, queries: queriesOf(terms, searchesFor(page, await keyphrasesIn(document), random)) });
  }
  return [...withRelated(chapters, random), ...withRelated(sections, random), ...(await searchLessons(corpus, random))];
}
