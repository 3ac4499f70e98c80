import { DocqacError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { pagesOf } from '../core/paging.js';
import type { CollectionStore } from '../core/store.js';
import type { Outcome } from '../core/wire.js';
import { PAGE, SEARCHES, type StoredSearch } from './records.js';

/**
 * One search and its outcome. The log counts a user's repeats once a day, and insights count each, so events are
 * kept beside the searches, in the same ordered set. They too stand in it three times:
 *
 *     E  day       group  document  user  id  outcome  query      to read a period
 *     D  document  group  day       user  id  outcome  query      to forget a document
 *     U  user      group  document  day   id  outcome  query      to erase a user, and to export
 *
 * Nothing is summed ahead of a request, so removing an event leaves nothing of it behind.
 */
export interface SearchEvent extends Pick<StoredSearch, 'query' | 'group' | 'document' | 'user' | 'day'> {
  /** Tells one user's repeats apart. It is random, and says nothing of the time of day. */
  id: string;
  outcome: Outcome;
}

const FIELD_ORDERS = {
  E: ['day', 'group', 'document', 'user', 'id', 'outcome', 'query'],
  D: ['document', 'group', 'day', 'user', 'id', 'outcome', 'query'],
  U: ['user', 'group', 'document', 'day', 'id', 'outcome', 'query'],
} as const;
type Order = keyof typeof FIELD_ORDERS;

const OUTCOME_RANGES = {
  results: [0, Number.MAX_SAFE_INTEGER],
  rank: [1, LIMITS.suggestions],
  typed: [0, LIMITS.queryLength],
} as const;
const OUTCOME_FIELDS = Object.keys(OUTCOME_RANGES) as (keyof Outcome)[];

/** The outcome's own fields, without any others that the object has. */
export function checkOutcome(given: Outcome): Outcome {
  const outcome: Outcome = {};
  for (const name of OUTCOME_FIELDS) {
    const value = given[name] ?? undefined;
    if (value === undefined) continue;
    const [least, most] = OUTCOME_RANGES[name];
    if (!Number.isInteger(value) || value < least || value > most)
      throw new DocqacError('invalid_input', `"${name}" must be a whole number from ${least} to ${most}.`);
    outcome[name] = value;
  }
  return outcome;
}

const dayField = (day: number): string => String(day).padStart(5, '0');

export function membersOfEvent(event: SearchEvent): string[] {
  const outcome = OUTCOME_FIELDS.map((name) => event.outcome[name]).join();
  const fields = { ...event, day: dayField(event.day), outcome };
  return Object.entries(FIELD_ORDERS).map(([order, names]) => [order, ...names.map((name) => fields[name])].join('\0'));
}

function readEvent(member: string): SearchEvent {
  const [order, ...values] = member.split('\0');
  const names: readonly string[] = FIELD_ORDERS[order as Order];
  const field = (name: keyof SearchEvent): string => values[names.indexOf(name)];
  const [results, rank, typed] = field('outcome')
    .split(',')
    .map((value) => (value === '' ? undefined : Number(value)));
  return {
    query: field('query'),
    group: field('group'),
    document: field('document'),
    user: field('user'),
    day: Number(field('day')),
    id: field('id'),
    outcome: { results, rank, typed },
  };
}

async function* eventsIn(
  collection: CollectionStore,
  order: Order,
  ...fields: string[]
): AsyncGenerator<SearchEvent[]> {
  const prefix = `${[order, ...fields].join('\0')}\0`;
  const pages = pagesOf((range) => collection.orderedSet(SEARCHES).scan({ prefix, ...range }), PAGE);
  for await (const members of pages) yield members.map(readEvent);
}

export function eventsOn(collection: CollectionStore, day: number): AsyncGenerator<SearchEvent[]> {
  return eventsIn(collection, 'E', dayField(day));
}

/** The times that a logged search was made. */
export async function eventsOf(collection: CollectionStore, search: StoredSearch): Promise<SearchEvent[]> {
  const { user, group, document, day, query } = search;
  const events: SearchEvent[] = [];
  for await (const page of eventsIn(collection, 'U', user, group, document, dayField(day))) events.push(...page);
  return events.filter((event) => event.query === query);
}

export async function removeEvents(
  collection: CollectionStore,
  field: 'user' | 'document',
  value: string,
): Promise<void> {
  for await (const page of eventsIn(collection, field === 'user' ? 'U' : 'D', value)) {
    await collection.orderedSet(SEARCHES).update({ remove: page.flatMap(membersOfEvent) });
  }
}
