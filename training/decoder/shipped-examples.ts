import type { Document } from '../../src/core/document.js';
import type { PublishedDocument, Stage } from '../../src/core/manifest.js';
import type { TrainingExample } from '../../src/eval/training/export.js';
import type { Random } from '../../src/eval/training/random.js';
import { KEYPHRASES } from '../../src/index/texts.js';
import { normalise } from '../../src/text/normalise.js';
import type { Book } from '../ranker/book.js';
import { isTechnical, type Page, pagesOf, searchesFor, titleFor } from './typed-searches.js';

/** What the shipped adapters learn from. */
export interface Corpus {
  books: Book[];
  /** Real searches, for their phrasing. They name no document. */
  searches: string[];
  publish(document: Document, stage: Stage): Promise<PublishedDocument>;
}

/** The guided ranking is fitted on these, so the adapter must not have seen them. */
const LEFT_OUT = new Set(
  'bash fftw3 gettext octave openstax-business openstax-psychology pspp recutils wget zsh'.split(' '),
);
/** Embedding is slow, so only these books are embedded. The others are used as they are after the lexical stage. */
const EMBEDDED = new Set(
  'as binutils diffutils gnutls grep lilypond open-data-structures openintro-statistics sed units'.split(' '),
);

/** More queries are drawn from manuals than from textbooks, whose terms the tries already find. */
const DRAWN = {
  technical: { termsOfBook: 750, pages: 450 },
  general: { termsOfBook: 400, pages: 200 },
  searches: 700,
  searchesOfChapter: 3,
  termsOfPage: 2,
  related: 10,
};
/** Searches are longer than index entries, and less true to their documents. */
const SEARCH_WEIGHT = 0.6;
const SEARCH_WORDS = 8;
const BARE_SEARCH_SHARE = 0.3;

type BookExample = Pick<TrainingExample, 'queries'> & { document: PublishedDocument; book: string };
type Section = Page & { book: string; terms: string[] };

function queriesOf(terms: readonly string[], searches: readonly string[]): TrainingExample['queries'] {
  return [...terms, ...searches].map((text, n) => ({
    key: normalise(text),
    weight: n < terms.length ? 1 : SEARCH_WEIGHT,
  }));
}

/** A document's related documents are drawn from the same book. */
function withRelated(examples: readonly BookExample[], random: Random): TrainingExample[] {
  return examples.map(({ document, book, queries }) => {
    const others = examples.filter((other) => other.book === book && other.document !== document);
    return {
      document,
      queries,
      related: random
        .shuffled(others)
        .slice(0, DRAWN.related)
        .map((other) => other.document),
    };
  });
}

async function madeUpSearches(page: Page, published: PublishedDocument, random: Random): Promise<string[]> {
  return searchesFor(page, KEYPHRASES.decode(await published.blob('keyphrases')), random);
}

async function chapterExamples(
  { name, chapters }: Book,
  { publish }: Corpus,
  random: Random,
): Promise<{ examples: BookExample[]; sections: Section[] }> {
  const { termsOfBook } = DRAWN[chapters.some(isTechnical) ? 'technical' : 'general'];
  const share = termsOfBook / chapters.flatMap(({ queries }) => queries).length;
  const [examples, sections]: [BookExample[], Section[]] = [[], []];
  for (const [n, { title, text, queries }] of chapters.entries()) {
    const document = { id: `${name}/${n}`, title, text, url: random.pick([undefined, `https://example.org/${name}/`]) };
    const published = await publish(document, EMBEDDED.has(name) ? 'semantic' : 'lexical');
    const searches = (await madeUpSearches({ document, heading: title }, published, random)).slice(
      0,
      DRAWN.searchesOfChapter,
    );
    examples.push({
      document: published,
      book: name,
      queries: queriesOf(
        queries.filter(() => random.next() < share),
        searches,
      ),
    });
    sections.push(...pagesOf(document, random).map((page) => ({ ...page, book: name, terms: queries })));
  }
  return { examples, sections };
}

async function pageExamples(sections: readonly Section[], { publish }: Corpus, random: Random): Promise<BookExample[]> {
  const drawn = (['technical', 'general'] as const).flatMap((kind) =>
    random
      .shuffled(sections.filter(({ document }) => isTechnical(document) === (kind === 'technical')))
      .slice(0, DRAWN[kind].pages),
  );
  const examples: BookExample[] = [];
  for (const page of drawn) {
    const document = await publish(page.document, 'semantic');
    const text = page.document.text.toLowerCase();
    const terms = random.shuffled(page.terms.filter((term) => text.includes(term))).slice(0, DRAWN.termsOfPage);
    examples.push({
      document,
      book: page.book,
      queries: queriesOf(terms, await madeUpSearches(page, document, random)),
    });
  }
  return examples;
}

async function searchExamples({ searches, publish }: Corpus, random: Random): Promise<TrainingExample[]> {
  const examples: TrainingExample[] = [];
  const short = searches.filter((search) => search.split(' ').length <= SEARCH_WORDS);
  for (const search of random.shuffled(short).slice(0, DRAWN.searches)) {
    const title = random.next() < BARE_SEARCH_SHARE ? '' : titleFor(search, random);
    const document = title ? await publish({ id: search, title, text: title }, 'lexical') : undefined;
    examples.push({
      document,
      related: [],
      queries: queriesOf([], [search]),
      prompt: { prompt: 'P+TU', retrieval: 'none' },
    });
  }
  return examples;
}

/** Index entries for chapters, made-up searches for their sections, and real searches under made-up titles. */
export async function shippedExamples(corpus: Corpus, random: Random): Promise<TrainingExample[]> {
  const books = [];
  for (const book of corpus.books)
    if (!LEFT_OUT.has(book.name)) books.push(await chapterExamples(book, corpus, random));
  const pages = await pageExamples(
    books.flatMap(({ sections }) => sections),
    corpus,
    random,
  );
  const chapters = books.flatMap(({ examples }) => examples);
  return [...withRelated(chapters, random), ...withRelated(pages, random), ...(await searchExamples(corpus, random))];
}
