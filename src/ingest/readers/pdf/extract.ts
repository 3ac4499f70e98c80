import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { getDocumentProxy } from 'unpdf';
import type { PageListener } from '../layout.js';
import { encrypted } from '../refusals.js';
import { type Annotation, withFormValues } from './forms.js';
import { type Bookmark, bookmarksOf } from './outline.js';
import { replaceRadicals } from './radicals.js';
import type { Run } from './rows.js';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface TextItem {
  str: string;
  dir: string;
  transform: number[];
  width: number;
  height: number;
  fontName: string;
}

interface Extract {
  title: string;
  author: string;
  outline: Bookmark[];
  /** What the file says is printed on each page as its number. */
  labels?: string[];
  pages: { runs: Run[]; bottom: number; top: number }[];
}

/** Chinese, Japanese and Korean fonts often name a standard character map in place of carrying one. */
class ShippedCharacterMaps {
  async fetch({ name }: { name: string }): Promise<{ cMapData: Uint8Array; isCompressed: true }> {
    const path = createRequire(import.meta.url).resolve(`#dist/cmaps/${name}.bcmap`);
    return { cMapData: new Uint8Array(await readFile(path)), isCompressed: true };
  }
}

/** Measures along the writing's own direction, so that a page on its side reads like any other. */
function runsOf({ str: text, dir, transform, width, height, fontName: font }: TextItem): Run[] {
  const [a, b, c, d, x, y] = transform;
  const scale = Math.hypot(a, b);
  const [cos, sin] = dir === 'ttb' ? [0, -1] : [a / scale, b / scale];
  const isWatermark = Math.abs(cos * sin) > 0.2;
  if (isWatermark || !scale || !text?.trim()) return [];
  const left = x * cos + y * sin;
  const size = Math.round(Math.hypot(c, d) * 10) / 10;
  return [{ text, left, right: left + (dir === 'ttb' ? height : width), y: y * cos - x * sin, size, font }];
}

async function pageOf(pdf: Pdf, number: number): Promise<Extract['pages'][number]> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  const runs = withFormValues((items as TextItem[]).flatMap(runsOf), (await page.getAnnotations()) as Annotation[]);
  return { runs, bottom: page.view[1], top: page.view[3] };
}

/** All that is needed of PDF.js. */
export async function extract(bytes: Uint8Array, onPage?: PageListener): Promise<Extract> {
  const options = { verbosity: 0, CMapReaderFactory: ShippedCharacterMaps, useWorkerFetch: false };
  // A copy, because PDF.js detaches the array that it is given.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error) => {
    throw error.name === 'PasswordException' ? encrypted() : error;
  });
  try {
    const pages: Extract['pages'] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      pages.push(await pageOf(pdf, number));
      onPage?.(number, pdf.numPages);
    }
    replaceRadicals(pages.flatMap(({ runs }) => runs));
    const { Title: title = '', Author: author = '' } = (await pdf.getMetadata()).info as Record<string, string>;
    return { title, author, outline: await bookmarksOf(pdf), labels: (await pdf.getPageLabels()) ?? undefined, pages };
  } finally {
    await pdf.destroy();
  }
}
