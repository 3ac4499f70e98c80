import type { Insights, QueryCounts } from '../../core/insights-wire.js';
import { type Child, create, formatNumber } from '../shared/dom.js';
import type { Trial } from './live-search.js';
import { action, card, formatPercent, note, table, tableRow } from './parts.js';
import { isFor, type Rule } from './rules.js';

export type Steps = Record<'try' | 'synonym' | 'pin' | 'block', (trial: Trial) => void>;

/** The searches that found nothing and the top ones, each with the steps that can be taken from it. */
export class QueryLists {
  /** Where each row shows the rules that it has. They are filled in place, so that the focus stays on its button. */
  readonly #tags = new Map<HTMLElement, string>();
  readonly elements: HTMLElement[];

  constructor(
    { noResultQueries, topQueries, noResults, searches, heldBack }: Insights,
    private readonly steps: Steps,
  ) {
    const unlisted = (total: number, none: string): HTMLElement =>
      note(total > 0 ? 'None that three different users have made.' : none);
    const failed = noResultQueries.map((row) => this.#row(row, formatNumber(row.noResults), formatNumber(row.users)));
    const top = topQueries.map((row) =>
      this.#row(row, formatNumber(row.searches), formatPercent(row.taken / row.searches)),
    );
    this.elements = [
      card(
        'Searches that found nothing',
        failed.length > 0
          ? table(['Query', 'Times', 'Users', 'Add a rule'], ...failed)
          : unlisted(noResults, 'None in this period.'),
      ),
      card(
        'Top searches',
        top.length > 0
          ? table(['Query', 'Times', 'Suggested', 'Add a rule'], ...top)
          : unlisted(searches, 'None in this period. The search box reports them as they are made.'),
        heldBack > 0 &&
          note(`A query is listed once three different users have made it. Not listed: ${formatNumber(heldBack)}.`),
      ),
    ];
    for (const element of this.elements) element.classList.add('queries');
  }

  showRules(rules: Rule[]): void {
    for (const [place, query] of this.#tags) {
      const kinds = new Set(rules.filter((rule) => isFor(rule, query)).map(({ kind }) => kind));
      place.replaceChildren(...[...kinds].map((kind) => create('span', { class: 'tag' }, kind)));
    }
  }

  #row({ query, document }: QueryCounts, ...counts: string[]): HTMLElement {
    const step = (name: keyof Steps, text: Child, label: string): HTMLElement =>
      action(text, () => this.steps[name]({ query, document }), label);
    const tags = create('span');
    this.#tags.set(tags, query);
    const name = step('try', create('bdi', {}, query), `Try ${query}`);
    name.className = 'query';
    return tableRow(
      [name, tags, document && create('small', {}, 'in ', create('bdi', {}, document))],
      ...counts,
      create(
        'div',
        { class: 'steps' },
        step('synonym', 'Synonym', `Synonym for ${query}`),
        step('pin', 'Pin', `Pin for ${query}`),
        step('block', 'Block', `Block ${query}`),
      ),
    );
  }
}
