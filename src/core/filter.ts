import { DocqacError } from './errors.js';
import type { Metadata, MetadataValue } from './metadata.js';

type Test = (value: MetadataValue) => boolean;

/** Conditions on metadata. A document passes if each of these fields has a value that the field's test accepts. */
export interface Filter {
  /** Equal for equal filters, so that caches can use it. */
  key: string;
  fields: ReadonlyMap<string, Test>;
}

export const MOST_FILTERS = 100;

const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;
const ISO_DATE = /^\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?)?)?$/;

const parseNumber = (text: string): number => (NUMBER.test(text) ? Number(text) : NaN);

/** In milliseconds; UTC unless it names a zone. With `isEnd`, the last moment of the day, month or year that is named. */
function parseDate(text: string, isEnd = false): number {
  const parts = ISO_DATE.exec(text);
  if (!parts) return NaN;
  const [, month, day, time, zone] = parts;
  // Date reads 30 February as a day in March.
  if (day && new Date(text.slice(0, 10)).getUTCDate() !== Number(text.slice(8, 10))) return NaN;
  const date = new Date(time && !zone ? `${text.replace(' ', 'T')}Z` : text);
  if (!isEnd || time) return date.getTime();
  if (day) return date.setUTCDate(date.getUTCDate() + 1) - 1;
  return date.setUTCMonth(date.getUTCMonth() + (month ? 1 : 12)) - 1;
}

/** Undefined where the text is no range, as `../notes` is not. `2020..2021` takes both numbers and dates. */
function rangeTest(field: string, text: string): Test | undefined {
  const ends = text.split('..');
  if (ends.length !== 2 || text === '..') return undefined;
  const [low, high] = ends;
  const tests = [parseNumber, parseDate].flatMap((parse): Test[] => {
    const [least, most] = [low === '' ? -Infinity : parse(low), high === '' ? Infinity : parse(high, true)];
    const isWithin = (point: number): boolean => point >= least && point <= most;
    return least <= most ? [(value) => isWithin(parse(String(value)))] : [];
  });
  if (tests.length > 0) return (value) => tests.some((test) => test(value));
  if (!ends.some((end) => NUMBER.test(end) || ISO_DATE.test(end))) return undefined;
  const message = `"${text}" is no range for ${field}. Give two numbers or two ISO dates, the lower first, or leave one out.`;
  throw new DocqacError('invalid_input', message);
}

/** Reads `FIELD:VALUE` and `FIELD:LOW..HIGH`. Values of one field are alternatives. Undefined where there are none. */
export function parseFilter(given: string | readonly string[] = []): Filter | undefined {
  const conditions = [...new Set([given].flat())].sort();
  if (conditions.length > MOST_FILTERS) {
    throw new DocqacError('too_large', `A request takes up to ${MOST_FILTERS} filters. Send fewer.`);
  }
  const fields = new Map<string, Test>();
  for (const condition of conditions) {
    const [, field, text] = (typeof condition === 'string' && /^([^:]+):(.+)$/s.exec(condition)) || [];
    if (!field) {
      const message = `${JSON.stringify(condition)} is no filter. Write FIELD:VALUE or FIELD:LOW..HIGH.`;
      throw new DocqacError('invalid_input', message);
    }
    const number = parseNumber(text);
    const isInRange = rangeTest(field, text);
    const test: Test = (value) => value === number || String(value) === text || isInRange?.(value) === true;
    const earlier = fields.get(field);
    fields.set(field, earlier ? (value) => earlier(value) || test(value) : test);
  }
  return fields.size > 0 ? { key: JSON.stringify(conditions), fields } : undefined;
}

export function passesFilter(metadata: Metadata | undefined, filter: Filter | undefined): boolean {
  return [...(filter?.fields ?? [])].every(
    ([field, test]) => metadata !== undefined && Object.hasOwn(metadata, field) && [metadata[field]].flat().some(test),
  );
}
