import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Document } from '../../src/core/document.js';
import { readFile } from '../../src/ingest/readers/read-file.js';
import { blocksOf } from '../../src/text/blocks.js';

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

/** The documents of training/other-searches.txt: sections of these chapters, and files of a folder. */
export async function writtenSearches(chapters: readonly Searched[], folder: string): Promise<Searched[]> {
  const list = readFileSync(createRequire(import.meta.url).resolve('#training/other-searches.txt'), 'utf8');
  const searched: Searched[] = [];
  for (const [, id, heading, searches] of list.matchAll(/^([\w./-]+)(?:#([^:]+))?: (.+)$/gm)) {
    const chapter = chapters.find(({ document }) => document.id === id)?.document;
    const whole = chapter ?? { id, ...(await readFile(id, readFileSync(join(folder, id)))) };
    searched.push({ document: heading ? sectionOf(whole, heading) : whole, queries: searches.split('; ') });
  }
  return searched;
}
