import { type Element, findOutermost, type Root } from '../markup.js';
import { numeralOf } from './numerals.js';
import { type Parts, parsePart } from './parts.js';

const LEVELS = 9;
/** Bounds a chain of styles, which a damaged file may close into a circle. */
const LONGEST_STYLE_CHAIN = 20;
const LONGEST_PATTERN = 200;

/** What a paragraph or a style says of its place in a list. */
export interface ListReference {
  style?: string;
  list?: string;
  level?: string;
}

interface Level {
  start: number;
  format: string;
  /** Such as `Section %1.%2`, where `%1` is the number at the first level. */
  pattern: string;
  /** The count starts again after an item at one of this many outer levels. */
  restartsAfter: number;
  /** All the numbers in the pattern are written in digits. */
  isLegal: boolean;
  style?: string;
}

interface List {
  levels: (Level | undefined)[];
  /** Shared by all lists of one definition, since Word counts on from one to the next. */
  counts: (number | undefined)[];
  /** The levels at which this list has yet to start again, with their first numbers. */
  restarts: Map<number, number>;
}

const settingOf = (element: Element, name: string): string | undefined =>
  findOutermost(element, name)[0]?.attribs['w:val'];

const byAttribute = (parent: Root | Element, name: string, attribute: string): Map<string, Element> =>
  new Map(findOutermost(parent, name).map((element) => [element.attribs[attribute], element]));

function levelOf(element: Element, depth: number): Level {
  const [legal] = findOutermost(element, 'w:isLgl');
  return {
    start: Number(settingOf(element, 'w:start')) || 0,
    format: settingOf(element, 'w:numFmt') ?? 'decimal',
    pattern: (settingOf(element, 'w:lvlText') ?? '').slice(0, LONGEST_PATTERN),
    restartsAfter: Number(settingOf(element, 'w:lvlRestart') ?? depth),
    isLegal: legal !== undefined && !['0', 'false'].includes(legal.attribs['w:val']),
    style: settingOf(element, 'w:pStyle'),
  };
}

function listOf(instance: Element, definition: Element, counts: List['counts']): List {
  const elements = new Map([
    ...byAttribute(definition, 'w:lvl', 'w:ilvl'),
    ...byAttribute(instance, 'w:lvl', 'w:ilvl'),
  ]);
  const levels = Array.from({ length: LEVELS }, (_, depth) => {
    const element = elements.get(String(depth));
    return element && levelOf(element, depth);
  });
  const restarts = new Map<number, number>();
  for (const [depth, override] of byAttribute(instance, 'w:lvlOverride', 'w:ilvl')) {
    const start = settingOf(override, 'w:startOverride');
    if (start) restarts.set(Number(depth), Number(start));
  }
  return { levels, counts, restarts };
}

function listsIn(numbering: Root): Map<string, List> {
  const definitions = byAttribute(numbering, 'w:abstractNum', 'w:abstractNumId');
  const ofListStyle = new Map([...definitions.values()].map((element) => [settingOf(element, 'w:styleLink'), element]));
  const counts = new Map<Element, List['counts']>([...definitions.values()].map((element) => [element, []]));
  const lists = new Map<string, List>();
  for (const [id, instance] of byAttribute(numbering, 'w:num', 'w:numId')) {
    const named = definitions.get(settingOf(instance, 'w:abstractNumId') ?? '');
    const listStyle = named && settingOf(named, 'w:numStyleLink');
    const definition = listStyle ? ofListStyle.get(listStyle) : named;
    if (definition) lists.set(id, listOf(instance, definition, counts.get(definition) ?? []));
  }
  return lists;
}

/** Counts one more item, and returns its label. */
function nextLabel({ levels, counts, restarts }: List, depth: number): string {
  const level = levels[depth];
  if (!level) return '';
  for (let n = 0; n < LEVELS; n++) {
    const start = levels[n]?.start ?? 1;
    if (n > depth) counts[n] = depth < (levels[n]?.restartsAfter ?? n) ? undefined : counts[n];
    else if (n === depth) counts[n] = restarts.get(n) ?? (counts[n] ?? start - 1) + 1;
    // An outer level that has had no item yet counts as having had its first.
    else counts[n] = restarts.get(n) ?? counts[n] ?? start;
    if (n <= depth) restarts.delete(n);
  }
  if (level.format === 'bullet') return '';
  return level.pattern.replace(/%([1-9])/g, (_, place) => {
    const { format = 'decimal', start = 1 } = levels[place - 1] ?? {};
    return numeralOf(counts[place - 1] ?? start, level.isLegal && format !== 'decimalZero' ? 'decimal' : format);
  });
}

/** Returns a function that is given each paragraph in turn, and gives the label that Word shows before it, if any. */
export function listCounter(parts: Parts): (paragraph: ListReference) => string {
  const lists = listsIn(parsePart(parts, 'word/numbering.xml'));
  const styles = new Map<string | undefined, ListReference>();
  for (const [id, style] of byAttribute(parsePart(parts, 'word/styles.xml'), 'w:style', 'w:styleId')) {
    const [base, list, level] = ['w:basedOn', 'w:numId', 'w:ilvl'].map((name) => settingOf(style, name));
    styles.set(id, { style: base, list, level });
  }
  return (paragraph) => {
    const chain = [paragraph];
    for (
      let base = styles.get(paragraph.style);
      base && chain.length < LONGEST_STYLE_CHAIN;
      base = styles.get(base.style)
    ) {
      chain.push(base);
    }
    const list = lists.get(chain.find((link) => link.list)?.list ?? '');
    if (!list) return '';
    const depths = chain.map(
      ({ level, style }) => level ?? list.levels.findIndex((each) => style !== undefined && each?.style === style),
    );
    return nextLabel(list, Number(depths.find((depth) => depth !== -1) ?? 0));
  };
}
