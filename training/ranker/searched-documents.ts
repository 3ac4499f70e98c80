import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Document } from '../../src/core/document.js';
import { readFile } from '../../src/ingest/readers/read-file.js';
import { blocksOf } from '../../src/text/blocks.js';
import { searchesIn } from '../search-lists.js';

export interface Searched {
  document: Document;
  queries: string[];
}

/** Manuals are made of this many pages, in turn. */
const PAGES_A_MANUAL = [4, 8, 16];
/** A longer page would be most of its manual. In characters. */
const LONGEST_PAGE = 15_000;

/** Joins neighbouring pages into long documents. Each title becomes a heading, and its searches are then a section's. */
export function manualsOf(pages: readonly Searched[]): Searched[] {
  const left = pages
    .filter(({ document }) => document.text.length <= LONGEST_PAGE)
    .sort((a, b) => (a.document.id < b.document.id ? -1 : 1));
  const manuals: Searched[] = [];
  while (left.length > 0) {
    const own = left.splice(0, PAGES_A_MANUAL[manuals.length % PAGES_A_MANUAL.length]);
    const sections = own.map(({ document: { title = '', text } }) => {
      const [heading] = title.split(/ — Python /);
      return `# ${heading}\n\n${text.replace(/^#+ .*\n/, '').replace(/^#(?=#* )/gm, '##')}`;
    });
    const document = { id: own[0].document.id, title: 'Manual', text: sections.join('\n\n') };
    manuals.push({ document, queries: own.flatMap(({ queries }) => queries) });
  }
  return manuals;
}

function sectionOf({ id, text }: Document, heading: string): Document {
  const headings = blocksOf(text).filter(({ kind }) => kind === 'heading');
  const own = headings.find(({ start, end }) => text.slice(start, end).startsWith(heading));
  if (!own) throw new Error(`"${id}" has no heading "${heading}".`);
  const next = headings.find(({ start, level }) => start > own.start && level <= own.level);
  return { id, title: text.slice(own.start, own.end), text: `# ${text.slice(own.start, next?.start)}` };
}

const SITES: Readonly<Record<string, string>> = {
  python: 'https://docs.python.org/3/',
  postgresql: 'https://www.postgresql.org/docs/15/',
};

/** Those of these pages that training/typed-searches.txt has. Its searches are a web log's, which name the product. */
export function webSearches(pages: readonly Searched[]): Searched[] {
  return searchesIn('typed-searches.txt').flatMap(({ id, queries }) => {
    const [site, ...path] = id.split('/');
    const page = pages.find(({ document }) => document.id === `${site}/${path.join('-')}.html`)?.document;
    return page ? [{ document: { ...page, url: `${SITES[site]}${path.join('/')}.html` }, queries }] : [];
  });
}

/** The documents of training/other-searches.txt: sections of these chapters, and files of a folder. */
export async function writtenSearches(chapters: readonly Searched[], folder: string): Promise<Searched[]> {
  const searched: Searched[] = [];
  for (const { id, heading, queries } of searchesIn('other-searches.txt')) {
    const chapter = chapters.find(({ document }) => document.id === id)?.document;
    const whole = chapter ?? { id, ...(await readFile(id, readFileSync(join(folder, id)))) };
    searched.push({ document: heading ? sectionOf(whole, heading) : whole, queries });
  }
  return searched;
}
