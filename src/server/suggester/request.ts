import { DocqacError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { Mode } from '../../core/wire.js';
import type { Fuzziness } from './fuzziness.js';

/** Each takes a list of suggestions of its own. */
const MOST_CONTEXTS = 10;
const MOST_SUGGESTERS = 10;
const SOURCE_FIELDS = ['title', 'url'] as const;

export type SourceField = (typeof SOURCE_FIELDS)[number];

/** The context whose values are documents' ids. Any other is a metadata field. */
export const DOCUMENT_CONTEXT = 'document';

/** One document, or the values of one metadata field that share a boost. */
export interface Scope {
  name: string;
  values: string[];
  boost: number;
}

export interface Suggester {
  name: string;
  prefix: string;
  size: number;
  skipsDuplicates: boolean;
  fuzziness?: Fuzziness;
  /** Alternatives, as Elasticsearch's contexts are, whatever their names. Absent for the whole collection. */
  scopes?: Scope[];
}

export interface SearchRequest {
  suggesters: Suggester[];
  /** Absent where `_source` is switched off. */
  sourceFields?: readonly SourceField[];
  hasTypedKeys: boolean;
  isPretty: boolean;
  mode: Mode;
}

type Fields = Record<string, unknown>;

function refuse(message: string): never {
  throw new DocqacError('invalid_input', message);
}

/** Given `known`, any other key is refused by name. */
function objectOf(value: unknown, where: string, known?: readonly string[]): Fields {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) refuse(`[${where}] must be an object.`);
  const unknown = known && Object.keys(value).find((key) => !known.includes(key));
  if (unknown !== undefined)
    refuse(`docqac does not support [${unknown}] in [${where}]. It takes ${known?.join(', ')}.`);
  return value as Fields;
}

/** Elasticsearch takes numbers and booleans as strings too. */
function integerOf(value: unknown, name: string, least: number, most: number): number {
  const number = /^\d+$/.test(String(value)) ? Number(value) : Number.NaN;
  return number >= least && number <= most
    ? number
    : refuse(`[${name}] must be a whole number from ${least} to ${most}.`);
}

function booleanOf(value: unknown, name: string): boolean {
  if (value === true || value === 'true' || value === '') return true;
  return value === false || value === 'false' ? false : refuse(`[${name}] must be true or false.`);
}

function stringOf(value: unknown, name: string): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : refuse(`[${name}] must be a string.`);
}

function fuzzinessOf(value: unknown): Fuzziness | undefined {
  if (typeof value !== 'object') return booleanOf(value, 'fuzzy') ? fuzzinessOf({}) : undefined;
  const fuzzy = objectOf(value, 'fuzzy', [
    'fuzziness',
    'min_length',
    'prefix_length',
    'transpositions',
    'unicode_aware',
  ]);
  const { fuzziness = 'AUTO', min_length = 3, prefix_length = 1, transpositions = true, unicode_aware = true } = fuzzy;
  if (!booleanOf(unicode_aware, 'unicode_aware')) {
    refuse('docqac does not support [unicode_aware] false: it counts edits in characters. Leave it out.');
  }
  const auto = /^auto(?::(\d+),(\d+))?$/i.exec(String(fuzziness));
  const edits = auto ? 0 : integerOf(fuzziness, 'fuzziness', 0, 2);
  return {
    lengthsForEdits: auto ? [Number(auto[1] ?? 3), Number(auto[2] ?? 6)] : Array(edits).fill(0),
    minLength: integerOf(min_length, 'min_length', 0, LIMITS.prefixLength),
    prefixLength: integerOf(prefix_length, 'prefix_length', 0, LIMITS.prefixLength),
    allowsSwaps: booleanOf(transpositions, 'transpositions'),
  };
}

/** Each context's values, with the highest boost that was given to each. */
function boostsOf(name: string, values: unknown): Map<string, number> {
  if (name.includes(':')) refuse(`[${name}] is no metadata field, since it has a colon.`);
  const contexts = [values ?? []].flat().map((value): [string, number] => {
    const given = typeof value === 'object' ? value : { context: value };
    const { context, boost = 1, prefix = false } = objectOf(given, name, ['context', 'boost', 'prefix']);
    if (booleanOf(prefix, 'prefix')) refuse('docqac does not support [prefix] in a context. Give whole values.');
    const text = typeof context === 'boolean' ? String(context) : stringOf(context, 'context');
    return [text, integerOf(boost, 'boost', 1, 1_000_000)];
  });
  return new Map(contexts.sort((a, b) => a[1] - b[1]));
}

/** An empty list is refused: a host that found no document for its reader must not get the whole collection. */
function scopesOf(contexts: unknown): Scope[] {
  const scopes = new Map<string, Scope>();
  for (const [name, values] of Object.entries(objectOf(contexts, 'contexts'))) {
    for (const [value, boost] of boostsOf(name, values)) {
      const key = `${name}:${name === DOCUMENT_CONTEXT ? value : boost}`;
      if (!scopes.get(key)?.values.push(value)) scopes.set(key, { name, values: [value], boost });
    }
  }
  if (scopes.size >= 1 && scopes.size <= MOST_CONTEXTS) return [...scopes.values()];
  const counted = 'documents or fields; a field counts once for each of its boosts';
  return refuse(`[contexts] must name 1 to ${MOST_CONTEXTS} ${counted}. Leave it out for the whole collection.`);
}

function suggesterOf(name: string, value: unknown, sharedText: unknown): Suggester {
  const { prefix, text, completion } = objectOf(value, name, ['prefix', 'text', 'completion']);
  const known = ['field', 'size', 'skip_duplicates', 'fuzzy', 'contexts'];
  const { size = 5, skip_duplicates = false, fuzzy = false, contexts } = objectOf(completion, 'completion', known);
  return {
    name,
    prefix: stringOf(prefix ?? text ?? sharedText, 'prefix'),
    size: integerOf(size, 'size', 1, LIMITS.suggestions),
    skipsDuplicates: booleanOf(skip_duplicates, 'skip_duplicates'),
    fuzziness: fuzzinessOf(fuzzy),
    scopes: contexts === undefined ? undefined : scopesOf(contexts),
  };
}

function sourceFieldsOf(value: unknown): SearchRequest['sourceFields'] {
  if (value === false || value === 'false') return undefined;
  if (value === true || value === 'true') return SOURCE_FIELDS;
  const filter = typeof value === 'string' || Array.isArray(value) ? { includes: value } : value;
  const { includes = [], excludes = [] } = objectOf(filter, '_source', ['includes', 'excludes']);
  const [wanted, unwanted] = [includes, excludes].map((names) => String(names).split(',').filter(Boolean));
  const unknown = wanted.find((name) => name !== '*' && !SOURCE_FIELDS.includes(name as SourceField));
  if (unknown) refuse(`docqac does not support [${unknown}] in [_source]. It keeps ${SOURCE_FIELDS.join(' and ')}.`);
  const has = (names: string[], field: string): boolean => names.includes(field) || names.includes('*');
  return SOURCE_FIELDS.filter((field) => (wanted.length === 0 || has(wanted, field)) && !has(unwanted, field));
}

/** Reads the body and the URL's parameters of a completion-suggester request. */
export function readSearchRequest(body: unknown, parameters: unknown): SearchRequest {
  const url = objectOf(parameters, 'the URL', ['typed_keys', 'pretty', 'size', '_source', 'mode']);
  const {
    suggest,
    size = url.size,
    _source = url._source ?? true,
  } = objectOf(body ?? {}, 'the body', ['suggest', 'size', '_source']);
  // A request that only suggests has no hits, whatever its size.
  const hits = size === undefined ? 10 : integerOf(size, 'size', 0, 10_000);
  if (suggest === undefined && hits > 0)
    refuse('docqac answers only [suggest]. Send searches for hits to the cluster.');
  const { text, ...suggesters } = objectOf(suggest ?? {}, 'suggest');
  if (Object.keys(suggesters).length > MOST_SUGGESTERS)
    refuse(`[suggest] may hold up to ${MOST_SUGGESTERS} suggesters.`);
  const { mode = 'guided' } = url;
  return {
    suggesters: Object.entries(suggesters).map(([name, value]) => suggesterOf(name, value, text)),
    sourceFields: sourceFieldsOf(_source),
    hasTypedKeys: booleanOf(url.typed_keys ?? false, 'typed_keys'),
    isPretty: booleanOf(url.pretty ?? false, 'pretty'),
    mode: mode === 'guided' || mode === 'instant' ? mode : refuse('[mode] must be guided or instant.'),
  };
}
