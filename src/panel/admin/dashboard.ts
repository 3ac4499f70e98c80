import type { Insights } from '../../core/insights-wire.js';
import { type Api, failureIn } from '../shared/api.js';
import { create } from '../shared/dom.js';
import { dayChart, rankChart, totals } from './charts.js';
import { LiveSearch, type Trial } from './live-search.js';
import { action } from './parts.js';
import { QueryLists, type Steps } from './query-lists.js';
import { askForPin, askForSynonym, type RuleEditor } from './rule-forms.js';
import { RuleList } from './rule-list.js';
import { type Change, fetchRules, type Rule, sendRule, textOf } from './rules.js';

const DONE = {
  add: { Synonym: 'Added the synonym', Pin: 'Added the pin', Blocked: 'Blocked from suggestions:' },
  remove: { Synonym: 'Removed the synonym', Pin: 'Removed the pin', Blocked: 'Unblocked' },
};

/** The insights beside the live search and the rules. Every change to a rule goes through `#change`. */
export class Dashboard {
  readonly #api: Api;
  readonly #live: LiveSearch;
  readonly #ruleList = new RuleList((rule) => this.#changeAtOnce('remove', rule));
  readonly #report = create('div', { class: 'report' });
  readonly element: HTMLElement;
  #lists?: QueryLists;

  constructor(
    api: Api,
    collection: string,
    private rules: Rule[],
  ) {
    this.#api = api;
    this.#live = new LiveSearch(api, collection);
    this.#ruleList.show(rules);
    this.element = create(
      'main',
      {},
      this.#report,
      create('div', { class: 'side' }, this.#live.element, this.#ruleList.element),
    );
  }

  show(insights: Insights): void {
    const editor: RuleEditor = { api: this.#api, add: (rule, trial) => this.#change('add', rule, trial) };
    const steps: Steps = {
      try: (trial) => {
        this.#live.try(trial);
        this.#live.element.scrollIntoView({ block: 'nearest' });
      },
      synonym: (trial) => askForSynonym(editor, trial),
      pin: (trial) => askForPin(editor, trial),
      block: (trial) => this.#changeAtOnce('add', { kind: 'Blocked', term: trial.query }, trial),
    };
    this.#lists = new QueryLists(insights, steps);
    this.#lists.showRules(this.rules);
    this.#report.replaceChildren(totals(insights), dayChart(insights), ...this.#lists.elements, rankChart(insights));
  }

  showFailure(error: unknown): void {
    this.#say(create('span', { class: 'problem' }, failureIn(error).message));
  }

  async #change(change: Change, rule: Rule, trial?: Trial): Promise<void> {
    await sendRule(this.#api, change, rule);
    this.#live.showChange(trial);
    this.rules = await fetchRules(this.#api);
    this.#ruleList.show(this.rules);
    this.#lists?.showRules(this.rules);
    const undo = action('Undo', () => this.#changeAtOnce(change === 'add' ? 'remove' : 'add', rule, trial));
    this.#say(create('span', {}, `${DONE[change][rule.kind]} `, create('bdi', {}, textOf(rule))), undo);
  }

  /** For a button, which has no form to show a refusal in. */
  #changeAtOnce(change: Change, rule: Rule, trial?: Trial): void {
    this.#change(change, rule, trial).catch((error) => this.showFailure(error));
  }

  #say(...content: Node[]): void {
    const { status } = this.#live;
    status.replaceChildren(...content);
    // Remove and Undo go away once they are used, and the focus would go with them.
    if (document.activeElement === document.body) status.focus({ preventScroll: true });
    // After a dialog has closed, which scrolls back to the button that opened it.
    setTimeout(() => status.scrollIntoView({ block: 'nearest' }));
  }
}
