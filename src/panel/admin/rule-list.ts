import { create, formatNumber } from '../shared/dom.js';
import { action, card, note } from './parts.js';
import { type Rule, textOf } from './rules.js';

const MOST_SHOWN = 30;

/** The rules in force, which a field narrows once there are too many to show. */
export class RuleList {
  readonly #filter = create('input', { type: 'search', 'aria-label': 'Find a rule', placeholder: 'Find a rule' });
  readonly #content = create('div');
  readonly element = card('Rules', this.#filter, this.#content);
  #rules: Rule[] = [];

  constructor(private readonly onRemove: (rule: Rule) => void) {
    this.#filter.addEventListener('input', () => this.show(this.#rules));
  }

  show(rules: Rule[]): void {
    this.#rules = rules;
    const wanted = this.#filter.value.toLowerCase();
    this.#filter.hidden = rules.length <= MOST_SHOWN && wanted === '';
    const found = rules.filter((rule) => textOf(rule).toLowerCase().includes(wanted));
    const items = found.slice(0, MOST_SHOWN).map((rule) => {
      const remove = action('Remove', () => this.onRemove(rule), `Remove ${textOf(rule)}`);
      return create('li', {}, create('span', { class: 'tag' }, rule.kind), create('bdi', {}, textOf(rule)), remove);
    });
    const none = rules.length > 0 ? 'No rule has this text.' : 'No synonyms, pins or blocked phrases yet.';
    this.#content.replaceChildren(items.length > 0 ? create('ul', { class: 'rules' }, ...items) : note(none));
    if (found.length > items.length)
      this.#content.append(note(`And ${formatNumber(found.length - items.length)} more.`));
  }
}
