import type { Insights } from '../../core/insights-wire.js';
import { counted, create, formatNumber } from '../shared/dom.js';
import { card, formatPercent, note, sized, table, tableRow } from './parts.js';

const DAY_FORMAT = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const formatDay = (day: string): string => DAY_FORMAT.format(new Date(day));
/** Later rows share one bar. */
const RANKS_SHOWN = 8;

export function totals({ searches, users, noResults, taken, takenRate, keystrokesSaved }: Insights): HTMLElement {
  const total = (name: string, value: string, detail: string): HTMLElement =>
    create('div', { class: 'card' }, create('dt', {}, name), create('dd', {}, create('b', {}, value), detail));
  return create(
    'dl',
    { class: 'totals' },
    total('Searches', formatNumber(searches), `by ${counted(users, 'user')}`),
    total('Found nothing', searches ? formatPercent(noResults / searches) : '–', `${formatNumber(noResults)} in all`),
    total(
      'Took a suggestion',
      takenRate === undefined ? '–' : formatPercent(takenRate),
      `${formatNumber(taken)} in all`,
    ),
    total('Keystrokes saved', formatNumber(keystrokesSaved), `by ${counted(taken, 'suggestion')}`),
  );
}

/** A round number that is at least `most`, and whose half is a whole number. */
function axisTop(most: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 3)));
  return Math.max(1, Math.ceil(most / step)) * step;
}

export function dayChart({ days }: Insights): HTMLElement {
  const busiest = days.reduce((best, each) => (each.searches > best.searches ? each : best));
  const top = axisTop(busiest.searches);
  const bars = days.map(({ day, searches, noResults }) =>
    create(
      'div',
      { title: `${formatDay(day)}: ${formatNumber(searches)}, of which ${formatNumber(noResults)} found nothing` },
      sized((searches - noResults) / top, create('i', { class: 'found' })),
      sized(noResults / top, create('i', { class: 'nothing' })),
    ),
  );
  const labels = (kind: string, texts: string[]): HTMLElement =>
    create('div', { class: kind }, ...texts.map((text) => create('span', {}, text)));
  const dates = [0, days.length >> 1, days.length - 1].map((n) => formatDay(days[n].day));
  const summary = `Searches from ${dates[0]} to ${dates[2]}. The most was ${busiest.searches}, on ${formatDay(busiest.day)}.`;
  const key = (kind: string, text: string): HTMLElement => create('span', {}, create('i', { class: kind }), text);
  const rows = days.map(({ day, searches, noResults, taken }) =>
    tableRow([formatDay(day)], ...[searches, noResults, taken].map((count) => formatNumber(count))),
  );
  return card(
    'Searches per day',
    create('p', { class: 'legend' }, key('found', 'Found something'), key('nothing', 'Found nothing')),
    create(
      'div',
      { class: 'chart', role: 'img', 'aria-label': summary },
      labels('counts', [formatNumber(top), formatNumber(top / 2), '0']),
      create('div', { class: 'bars' }, ...bars),
      labels('dates', dates),
    ),
    create(
      'details',
      {},
      create('summary', {}, 'Show as a table'),
      table(['Day (UTC)', 'Searches', 'Found nothing', 'Took a suggestion'], ...rows),
    ),
  );
}

export function rankChart({ ranks, taken }: Insights): HTMLElement {
  const bars = ranks.slice(0, RANKS_SHOWN).map((each): [string, number] => [`Row ${each.rank}`, each.taken]);
  const later = ranks.slice(RANKS_SHOWN).reduce((sum, each) => sum + each.taken, 0);
  if (later > 0) bars.push(['Later', later]);
  const items = bars.map(([name, count]) =>
    create(
      'li',
      {},
      name,
      sized(count / taken, create('i', { class: 'found' })),
      create('span', {}, `${formatNumber(count)} (${formatPercent(count / taken)})`),
    ),
  );
  const content = taken > 0 ? create('ul', { class: 'ranks' }, ...items) : note('None was taken in this period.');
  return card('Which suggestion was taken', content);
}
