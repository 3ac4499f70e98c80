import { DocqacError } from './errors.js';

export type MetadataValue = string | number | boolean;

export type Metadata = Record<string, MetadataValue | string[]>;

type Field = [name: string, value: unknown];

/** Metadata is part of the manifest, which every keystroke reads. Lengths count UTF-16 units. */
export const METADATA_LIMITS = {
  fields: 100,
  nameLength: 128,
  valueLength: 1024,
  listValues: 256,
  /** Of all names and values together. */
  length: 16_384,
} as const;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isBlank = (value: unknown): boolean => value === undefined || value === null || value === '';
const isString = (value: unknown): value is string => typeof value === 'string';
const lengthOf = ([name, value]: Field): number => name.length + [value].flat().join('').length;

/** Without blank values and empty lists, which say no more than an absent field. */
function filled(fields: Field[]): Field[] {
  return fields
    .map(([name, value]): Field => [name, Array.isArray(value) ? value.filter((item) => !isBlank(item)) : value])
    .filter(([, value]) => (Array.isArray(value) ? value.length > 0 : !isBlank(value)));
}

type Fault = [code: 'invalid_input' | 'too_large', predicate: string];

function faultOf([name, value]: Field): Fault | undefined {
  const { nameLength, valueLength, listValues } = METADATA_LIMITS;
  if (name.length > nameLength) return ['too_large', `has a name of more than ${nameLength} characters. Rename it`];
  // A filter's field ends at the first colon, and assigning to `__proto__` sets no field.
  if (name === '' || name === '__proto__' || /[:\p{Cc}\p{Cs}]/u.test(name)) {
    return ['invalid_input', 'needs a name with no colon or control character, other than __proto__. Rename it'];
  }
  if (typeof value === 'boolean' || Number.isFinite(value)) return undefined;
  const values = Array.isArray(value) ? value : [value];
  if (!values.every(isString)) {
    return ['invalid_input', 'is not a string, a number, a boolean or a list of strings. Make it one'];
  }
  if (values.length > listValues) return ['too_large', `has more than ${listValues} values. Give it fewer`];
  if (values.every(({ length }) => length <= valueLength)) return undefined;
  return ['too_large', `has a value of more than ${valueLength} characters. Shorten it`];
}

/** Sorted, so that equal metadata gives equal bytes. */
function metadataOf(fields: Field[]): Metadata | undefined {
  return fields.length > 0 ? (Object.fromEntries(fields.sort(([a], [b]) => (a < b ? -1 : 1))) as Metadata) : undefined;
}

/** Checks the metadata that a caller gave the document `id`. Undefined where it has no fields. */
export function checkMetadata(value: unknown, id: string): Metadata | undefined {
  if (isBlank(value)) return undefined;
  if (!isObject(value)) {
    throw new DocqacError('invalid_input', `The metadata of "${id}" must be an object such as {"team": "legal"}.`);
  }
  const fields = filled(Object.entries(value));
  for (const field of fields) {
    const fault = faultOf(field);
    if (!fault) continue;
    const name = JSON.stringify(field[0].slice(0, METADATA_LIMITS.nameLength));
    throw new DocqacError(fault[0], `The metadata field ${name} of "${id}" ${fault[1]}.`);
  }
  const length = fields.reduce((sum, field) => sum + lengthOf(field), 0);
  if (fields.length <= METADATA_LIMITS.fields && length <= METADATA_LIMITS.length) return metadataOf(fields);
  const limits = `the limits are ${METADATA_LIMITS.fields} and ${METADATA_LIMITS.length}`;
  const message = `The metadata of "${id}" has ${fields.length} fields and ${length} characters; ${limits}. Leave some out.`;
  throw new DocqacError('too_large', message);
}

const MOST_LEVELS = 4;

/** `{"author": {"name": "Ann"}}` gives `author.name`, and a list of whole numbers gives a list of strings. */
function flattened([name, value]: Field, level = 1): Field[] {
  if (Array.isArray(value)) return [[name, value.map((item) => (Number.isSafeInteger(item) ? String(item) : item))]];
  if (!isObject(value) || level === MOST_LEVELS) return [[name, value]];
  return Object.entries(value).flatMap(([key, inner]) => flattened([`${name}.${key}`, inner], level + 1));
}

/**
 * The metadata in fields that were not written for docqac, such as a record's or a row's. It never throws: `leftOut`
 * names what cannot be metadata. Of two fields with one name the first is kept, and past the limits the shortest.
 */
export function fitMetadata(given: Field[]): { metadata?: Metadata; leftOut: string[] } {
  const fields = [...new Map(filled(given.flatMap((field) => flattened(field))).reverse())].reverse();
  const leftOut = fields.filter(faultOf).map(([name]) => name);
  const kept: Field[] = [];
  let length = 0;
  for (const field of fields.filter((each) => !faultOf(each)).sort((a, b) => lengthOf(a) - lengthOf(b))) {
    length += lengthOf(field);
    if (kept.length < METADATA_LIMITS.fields && length <= METADATA_LIMITS.length) kept.push(field);
    else leftOut.push(field[0]);
  }
  return { metadata: metadataOf(kept), leftOut };
}
