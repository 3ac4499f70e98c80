import type { ReadingResponse, TextBlock } from '../../core/page-wire.js';
import { counted, create } from '../shared/dom.js';
import { firstIndex } from '../shared/marks.js';
import { webAddress } from '../shared/passage-list.js';
import { Finder } from './finder.js';
import { type Frame, pollPause, showMessage, showView } from './frame.js';
import { currentAddress, dispatch } from './navigation.js';
import { Outline } from './outline.js';
import { Sheet } from './sheet.js';
import { openView, otherViewLink, type Reading } from './views.js';

const OUTLINE = 'M3.5 5h13M6.5 10h10M6.5 15h10';
const PASSAGES = 'M3.5 4.5h13M3.5 7.5h8M3.5 12.5h13M3.5 15.5h8';

/** Waits until the document is published. If ingestion has failed, it shows the error and returns undefined. */
async function whenPublished(frame: Frame, id: string): Promise<Reading | undefined> {
  for (let isFirst = true; ; isFirst = false) {
    const reading = await frame.api.get<ReadingResponse>('page/document', { id });
    if (reading.text !== undefined) return reading as Reading;
    if (reading.error) {
      showMessage(frame, 'This document could not be read', reading.error.message);
      return undefined;
    }
    if (isFirst) showMessage(frame, 'Still indexing', `“${id}” will open here as soon as it is ready.`);
    await pollPause();
  }
}

function titleBlockOf({ id, title = id, url, words, pages }: Reading): HTMLElement {
  const original = webAddress(url);
  const facts = create(
    'p',
    { lang: 'en' },
    title !== id && create('bdi', {}, id),
    pages && create('span', {}, counted(pages.length, 'page')),
    words !== undefined && create('span', {}, counted(words, 'word')),
    original && create('a', { href: original, rel: 'noreferrer' }, 'Original'),
  );
  return create('hgroup', { dir: 'auto' }, create('h1', {}, title), facts);
}

/** An opening heading that repeats the title is left out, and each heading's level becomes its depth, with no gaps. */
function bodyOf({ text, blocks, title }: Reading): TextBlock[] {
  const [first, ...rest] = blocks;
  const repeatsTitle = rest.length > 0 && first.kind === 'heading' && text.slice(first.start, first.end) === title;
  let openLevels: number[] = [];
  return (repeatsTitle ? rest : blocks).map((block) => {
    if (block.kind !== 'heading') return block;
    openLevels = [...openLevels.filter((level) => level < block.level), block.level];
    return { ...block, level: openLevels.length };
  });
}

function addOutline(frame: Frame, text: string, headings: TextBlock[]): Outline {
  const outline = new Outline(text, headings, (at, wasFolded) => {
    // A chapter unfolds when it is chosen, and the reader may want one of its sections.
    if (!wasFolded) sheet.setOpen(false);
    dispatch({ type: 'jump', at });
  });
  const sheet = new Sheet(frame, outline.element, OUTLINE);
  sheet.toggle.addEventListener('click', () => outline.scrollToCurrent());
  frame.tools.prepend(sheet.toggle);
  frame.main.prepend(outline.element);
  return outline;
}

const isTouchScreen = (): boolean => matchMedia('(pointer: coarse)').matches;

/** Closes the list of topics when the reader scrolls, and a phone's keyboard when there is a passage to read. */
function keepTextUncovered({ box, main }: Frame): void {
  main.addEventListener('wheel', () => box.value === '' && box.blur(), { passive: true });
  box.addEventListener('docqac-search', ({ detail }) => detail.passages.length > 0 && isTouchScreen() && box.blur());
}

export async function openReader(frame: Frame, id: string): Promise<void> {
  frame.box.document = id;
  const reading = await whenPublished(frame, id);
  if (!reading) return;
  const { text, pages, language, title = id } = reading;
  const blocks = bodyOf(reading);
  const view = await openView(frame, reading, blocks);
  const finder = new Finder(frame, reading, view);
  const pageNumber = create('span', { class: 'current-page' });
  const article = create('article', { lang: language }, titleBlockOf(reading), view.element);
  showView(frame, 'reader', title, article, finder.bestPassages);
  const passages = new Sheet(frame, finder.bestPassages, PASSAGES);
  finder.bestPassages.addEventListener('click', () => passages.setOpen(false));

  keepTextUncovered(frame);
  if (reading.fileVersion) frame.tools.prepend(otherViewLink(view));

  const headings = blocks.filter(({ kind }) => kind === 'heading');
  const outline = headings.length > 0 ? addOutline(frame, text, headings) : undefined;
  frame.tools.prepend(create('div', { class: 'position' }, finder.stepper, pageNumber, passages.toggle));
  view.follow((offset) => {
    outline?.follow(offset);
    if (pages) pageNumber.textContent = `Page ${firstIndex(pages, (start) => start > offset)} of ${pages.length}`;
  });

  finder.start();
  const { q, at } = currentAddress();
  if (q === undefined && at === undefined && !isTouchScreen()) frame.box.focus();
}
