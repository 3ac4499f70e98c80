import { setImmediate } from 'node:timers/promises';
import { DocqacError } from '../core/errors.js';
import type { Insights, InsightsRequest, QueryCounts, SearchCounts } from '../core/insights-wire.js';
import { LIMITS } from '../core/limits.js';
import { checkSize } from '../core/request-checks.js';
import type { CollectionStore } from '../core/store.js';
import { eventsOn, type SearchEvent } from './events.js';
import { DAY_MS, dateOf, today } from './records.js';
import { USERS_TO_SHARE } from './weights.js';

const DEFAULT_DAYS = 30;
const DEFAULT_SIZE = 20;

class Tally {
  readonly users = new Set<string>();
  searches = 0;
  noResults = 0;
  taken = 0;

  add({ user, outcome }: SearchEvent): void {
    this.users.add(user);
    this.searches++;
    if (outcome.results === 0) this.noResults++;
    if (outcome.rank !== undefined) this.taken++;
  }

  get isShared(): boolean {
    return this.users.size >= USERS_TO_SHARE;
  }

  get counts(): SearchCounts {
    return { searches: this.searches, users: this.users.size, noResults: this.noResults, taken: this.taken };
  }
}

class QueryTally extends Tally {
  readonly #spellings = new Map<string, number>();
  readonly #documents = new Map<string, Tally>();

  override add(event: SearchEvent): void {
    super.add(event);
    this.#spellings.set(event.query, (this.#spellings.get(event.query) ?? 0) + 1);
    tallyIn(this.#documents, event.document, Tally).add(event);
  }

  /** Its `document` is the one with the most of the searches that `measure` counts. */
  row(measure: Measure): QueryCounts {
    const [query] = [...this.#spellings].reduce((best, each) => (each[1] > best[1] ? each : best));
    const [document, there] = [...this.#documents].reduce((best, each) =>
      each[1][measure] > best[1][measure] ? each : best,
    );
    return { query, ...this.counts, ...(document && there.isShared && { document }) };
  }
}

type Measure = 'searches' | 'noResults';

function tallyIn<Kind extends Tally>(tallies: Map<string, Kind>, key: string, Create: new () => Kind): Kind {
  const tally = tallies.get(key) ?? new Create();
  tallies.set(key, tally);
  return tally;
}

function topBy(measure: Measure, tallies: readonly QueryTally[], size: number): QueryCounts[] {
  return tallies
    .filter((tally) => tally[measure] > 0)
    .map((tally) => tally.row(measure))
    .sort((a, b) => b[measure] - a[measure] || b.users - a.users || (a.query < b.query ? -1 : 1))
    .slice(0, size);
}

function checkDay(name: string, date: string): number {
  const day = Date.parse(date) / DAY_MS;
  // `Date.parse` takes other forms too, and turns 30 February into a day of March.
  if (day >= 0 && dateOf(day) === date) return day;
  throw new DocqacError('invalid_input', `"${name}" is not a date. Write it as 2026-01-31.`);
}

function periodOf({ from, to }: InsightsRequest): [first: number, last: number] {
  const last = to === undefined ? today() : checkDay('to', to);
  const first = from === undefined ? last - DEFAULT_DAYS + 1 : checkDay('from', from);
  if (first > last) throw new DocqacError('invalid_input', 'The period ends before it starts. Give an earlier "from".');
  if (last - first < LIMITS.insightDays) return [first, last];
  throw new DocqacError('invalid_input', `A period has up to ${LIMITS.insightDays} days. Shorten it.`);
}

/** Every search of the period is counted. A query's text is given only if enough users made it in that period. */
export async function readInsights(collection: CollectionStore, request: InsightsRequest): Promise<Insights> {
  const [first, last] = periodOf(request);
  const size = checkSize(request.size ?? DEFAULT_SIZE, LIMITS.insightQueries);
  const total = new Tally();
  const queries = new Map<string, QueryTally>();
  const days: Insights['days'] = [];
  const takenByRank: number[] = [];
  let reported = 0;
  let keystrokesSaved = 0;
  for (let day = first; day <= last; day++) {
    const daily = new Tally();
    for await (const page of eventsOn(collection, day)) {
      for (const event of page) {
        for (const tally of [total, daily, tallyIn(queries, event.group, QueryTally)]) tally.add(event);
        const { rank, typed } = event.outcome;
        if (rank !== undefined || typed !== undefined) reported++;
        if (rank === undefined) continue;
        takenByRank[rank - 1] = (takenByRank[rank - 1] ?? 0) + 1;
        if (typed !== undefined) keystrokesSaved += Math.max(0, [...event.query].length - typed);
      }
      // A data folder answers without waiting, so a long period would otherwise hold up every keystroke.
      await setImmediate();
    }
    days.push({ day: dateOf(day), ...daily.counts });
  }
  const shared = [...queries.values()].filter(({ isShared }) => isShared);
  return {
    from: dateOf(first),
    to: dateOf(last),
    ...total.counts,
    reported,
    ...(reported > 0 && { takenRate: total.taken / reported }),
    ranks: Array.from(takenByRank, (taken = 0, index) => ({ rank: index + 1, taken })),
    keystrokesSaved,
    days,
    topQueries: topBy('searches', shared, size),
    noResultQueries: topBy('noResults', shared, size),
    heldBack: queries.size - shared.length,
  };
}
