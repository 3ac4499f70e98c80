import type { SearchHit, SearchResponse } from '../../core/wire.js';
import type { Api } from '../shared/api.js';
import { create, formatNumber } from '../shared/dom.js';
import { button } from './frame.js';
import { dispatch } from './navigation.js';

export type Facets = NonNullable<SearchResponse['facets']>;
type Counts = Facets[string];

/** The server's limit. */
const MOST_FIELDS = 20;
const VALUES_AT_FIRST = 6;

const fieldOf = (condition: string): string => condition.split(':')[0];

/**
 * Counts for the fields that the hits have. Values of one field are alternatives, so a field that is filtered is
 * counted without its own conditions.
 */
export async function fetchFacets(
  api: Api,
  { q, filter, hits }: { q: string; filter: string[]; hits: SearchHit[] },
  signal: AbortSignal,
): Promise<Facets> {
  const filtered = new Set(filter.map(fieldOf));
  const named = ['type', 'folder', ...hits.flatMap(({ metadata }) => Object.keys(metadata)).sort(), ...filtered];
  const fields = [...new Set(named)];
  const count = async (facets: string[], conditions: string[]): Promise<Facets | undefined> =>
    (await api.get<SearchResponse>('search', { q, filter: conditions, facets, size: 1, rerank: 'false' }, signal))
      .facets;
  const answers = await Promise.all([
    count(fields.filter((field) => !filtered.has(field) && !field.includes(',')).slice(0, MOST_FIELDS), filter),
    ...[...filtered].map((field) =>
      count(
        [field],
        filter.filter((condition) => fieldOf(condition) !== field),
      ),
    ),
  ]);
  const counts = new Map(answers.flatMap((answer) => Object.entries(answer ?? {})));
  return Object.fromEntries(fields.map((field) => [field, counts.get(field) ?? []]));
}

/** A value that every hit has narrows nothing, and a field with another value in each is a name, not a kind. */
function isWorthOffering(counts: Counts, total: number): boolean {
  return counts.some(({ count }) => count < total) && (counts.length <= VALUES_AT_FIRST || counts[0].count > 1);
}

function optionOf(field: string, value: string, count: number | undefined, isChosen: boolean): HTMLElement {
  const condition = `${field}:${value}`;
  const input = create('input', { type: 'checkbox', value: condition, checked: isChosen ? '' : undefined });
  input.addEventListener('change', () => dispatch({ type: 'filter', condition }));
  const amount = count !== undefined && create('small', {}, formatNumber(count));
  return create('label', {}, input, create('bdi', {}, value), amount);
}

function groupOf(field: string, counts: Counts, chosen: string[]): HTMLElement {
  const byValue = new Map(counts.map(({ value, count }) => [String(value), count]));
  const options = [...new Set([...byValue.keys(), ...chosen])].map((value, n) => {
    const option = optionOf(field, value, byValue.get(value), chosen.includes(value));
    option.hidden = n >= VALUES_AT_FIRST && !chosen.includes(value);
    return option;
  });
  const hidden = options.filter((option) => option.hidden);
  const more = button({}, `${hidden.length} more`, () => {
    for (const option of hidden) option.hidden = false;
    hidden[0].querySelector('input')?.focus();
    more.remove();
  });
  return create('fieldset', {}, create('legend', {}, field), ...options, hidden.length > 0 && more);
}

/** A group of check boxes for each field that is filtered or could narrow the hits. */
export function facetGroups(facets: Facets, filter: string[], total: number): HTMLElement[] {
  return Object.entries(facets).flatMap(([field, counts]) => {
    const chosen = filter.filter((each) => fieldOf(each) === field).map((each) => each.slice(field.length + 1));
    return chosen.length > 0 || isWorthOffering(counts, total) ? groupOf(field, counts, chosen) : [];
  });
}
