import { type Block, heading, PAGE_END, paragraph, tableRow } from '../layout.js';
import { type Element, findOutermost, textIn } from '../markup.js';
import { linksOf, type Parts, parsePart } from './parts.js';

const BOILERPLATE = ['sldNum', 'ftr', 'hdr', 'dt'];

function paragraphsIn(element: Element): string[] {
  return findOutermost(element, 'a:p').map((line) =>
    findOutermost(line, ({ name }) => name === 'a:t' || name === 'a:br')
      .map((run) => (run.name === 'a:br' ? '\n' : textIn(run)))
      .join(''),
  );
}

function blocksOfShape(shape: Element): Block[] {
  if (shape.name === 'a:tr') return [tableRow(findOutermost(shape, 'a:tc').flatMap(paragraphsIn))];
  const role = findOutermost(shape, 'p:ph')[0]?.attribs.type;
  if (BOILERPLATE.includes(role)) return [];
  const paragraphs = paragraphsIn(shape);
  if (role === 'ctrTitle' || role === 'title') return [heading(paragraphs.join('\n'), role === 'title' ? 2 : 1)];
  return paragraphs.map(paragraph);
}

function blocksOfPart(parts: Parts, path: string): Block[] {
  const isShape = ({ name }: Element): boolean => ['p:sp', 'a:tr', 'dgm:t', 'mc:Fallback'].includes(name);
  return findOutermost(parsePart(parts, path), isShape)
    .filter(({ name }) => name !== 'mc:Fallback')
    .flatMap(blocksOfShape)
    .sort((a, b) => Number(b.kind === 'heading') - Number(a.kind === 'heading'));
}

/** Each slide is a page: its title, its other text, then its diagrams and the speaker's notes. */
export function readSlides(parts: Parts): Block[] {
  const presentation = 'ppt/presentation.xml';
  const slides = linksOf(parts, presentation);
  return findOutermost(parsePart(parts, presentation), 'p:sldId').flatMap(({ attribs }) => {
    const slide = slides.get(attribs['r:id']) ?? '';
    const attached = [...linksOf(parts, slide).values()].filter((path) =>
      /\/(notesSlides\/|diagrams\/data)/.test(path),
    );
    return [...[slide, ...attached].flatMap((path) => blocksOfPart(parts, path)), paragraph(PAGE_END)];
  });
}
