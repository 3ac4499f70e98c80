import type { Document } from '../../src/core/document.js';
import type { PublishedDocument, Stage } from '../../src/core/manifest.js';
import type { TrainingExample } from '../../src/eval/training/export.js';
import type { Random } from '../../src/eval/training/random.js';
import { normalise } from '../../src/text/normalise.js';
import { isStopWord } from '../../src/text/stop-words.js';
import type { Book } from '../ranker/book.js';

/** What the shipped adapters learn from. */
export interface Corpus {
  /** Chapters with their index terms. */
  books: Book[];
  /** The pages of documentation sites, with model-written searches. */
  sites: Book[];
  /** Real searches, for their phrasing. They name no document. */
  searches: string[];
  publish(document: Document, stage: Stage): Promise<PublishedDocument>;
}

/** The guided ranking is fitted on these, so the adapter must not have seen them. */
const LEFT_OUT = new Set(
  'bash fftw3 gettext octave openstax-business openstax-psychology pspp recutils wget zsh'.split(' '),
);
/** Embedding is slow, so a document of more characters is used as it is after the lexical stage. */
const LONGEST_EMBEDDED = 5000;
/** Terms are drawn for a few chapters of each book, since a chapter's head is encoded once for all its terms. */
const DRAWN = { chaptersOfBook: 6, termsOfChapter: 12, searches: 150 };
/** A document's related documents are this many on either side of it in its book or site. */
const NEIGHBOURS = 5;
/** Real searches are long, and have no document to be true to. */
const SEARCH_WEIGHT = 0.6;
const SEARCH_WORDS = 8;
const BARE_SEARCH_SHARE = 0.3;
const TITLE_WORD_SHARE = 0.8;

function drawTerms({ name, chapters }: Book, random: Random): Book {
  const drawn = random.shuffled(chapters).slice(0, DRAWN.chaptersOfBook);
  return {
    name,
    chapters: drawn.map((chapter) => ({
      ...chapter,
      queries: random.shuffled(chapter.queries).slice(0, DRAWN.termsOfChapter),
    })),
  };
}

async function examplesOf({ name, chapters }: Book, { publish }: Corpus): Promise<TrainingExample[]> {
  const documents: PublishedDocument[] = [];
  for (const [n, { title, text }] of chapters.entries()) {
    const stage = text.length <= LONGEST_EMBEDDED ? 'semantic' : 'lexical';
    documents.push(await publish({ id: `${name}/${n}`, title, text }, stage));
  }
  return documents.map((document, n) => ({
    document,
    related: documents.slice(Math.max(0, n - NEIGHBOURS), n + NEIGHBOURS + 1).filter((other) => other !== document),
    queries: chapters[n].queries.map((query) => ({ key: normalise(query), weight: 1 })),
  }));
}

/** The title of a page that a real search might have led to: most of its content words, loosely in order. */
function titleFor(key: string, random: Random): string {
  const words = key.split(' ').filter((word) => !isStopWord(word, 'en') && random.next() < TITLE_WORD_SHARE);
  const turn = random.next() < 0.5 ? 0 : Math.floor(random.next() * words.length);
  return [...words.slice(turn), ...words.slice(0, turn)].join(' ');
}

async function searchExamples({ searches, publish }: Corpus, random: Random): Promise<TrainingExample[]> {
  const examples: TrainingExample[] = [];
  const short = searches.filter((search) => search.split(' ').length <= SEARCH_WORDS);
  for (const key of random.shuffled(short).slice(0, DRAWN.searches).map(normalise)) {
    const title = random.next() < BARE_SEARCH_SHARE ? '' : titleFor(key, random);
    examples.push({
      document: title ? await publish({ id: key, title, text: title }, 'lexical') : undefined,
      related: [],
      queries: [{ key, weight: SEARCH_WEIGHT }],
      prompt: { prompt: 'P+TU', retrieval: 'none' },
    });
  }
  return examples;
}

/** Index terms for chapters, model-written searches for pages, and real searches under made-up titles. */
export async function shippedExamples(corpus: Corpus, random: Random): Promise<TrainingExample[]> {
  const books = corpus.books.filter(({ name }) => !LEFT_OUT.has(name)).map((book) => drawTerms(book, random));
  const examples: TrainingExample[] = [];
  for (const book of [...books, ...corpus.sites]) examples.push(...(await examplesOf(book, corpus)));
  return [...examples, ...(await searchExamples(corpus, random))];
}
