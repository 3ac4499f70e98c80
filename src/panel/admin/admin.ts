import type { Insights } from '../../core/insights-wire.js';
import { Api, failureIn, queryString } from '../shared/api.js';
import { reloadWhenRestored, signIn, signOut, storedCredential } from '../shared/credential.js';
import { type Child, create } from '../shared/dom.js';
import { Dashboard } from './dashboard.js';
import { action, field } from './parts.js';
import { fetchRules } from './rules.js';

const PERIOD_DAYS = [7, 30, 90, 365];
const DEFAULT_DAYS = 30;
const DAY_MS = 86_400_000;

const address = new URL(location.href);
const collection = address.searchParams.get('collection') || (document.body.dataset.collection as string);
const credential = storedCredential();
// Relative to the page, so that it works below a proxy's path too.
const api = new Api(new URL('.', address).href, collection, credential);

/** The last days up to today, in UTC as the server counts them. */
function periodOf(days: number): { from: string; to: string } {
  const [from, to] = [days - 1, 0].map((ago) => new Date(Date.now() - ago * DAY_MS).toISOString().slice(0, 10));
  return { from, to };
}

/** A plain link could not carry the credential. */
async function downloadCsv(period: { from: string; to: string }): Promise<void> {
  const response = await api.open(`insights?${queryString({ ...period, format: 'csv' })}`, {});
  const href = URL.createObjectURL(await response.blob());
  create('a', { href, download: `${collection}-${period.from}-${period.to}.csv` }).click();
  URL.revokeObjectURL(href);
}

function showPage(main: HTMLElement, ...tools: Child[]): void {
  const logo = create('img', { src: 'panel/icon.svg', alt: '', width: 26, height: 26 });
  const title = create('h1', {}, 'Insights ', create('bdi', {}, collection));
  const documents = create('a', { href: `./?${queryString({ collection })}` }, 'Documents');
  const bar = create('div', { class: 'tools' }, ...tools, documents, credential && action('Sign out', signOut));
  document.body.replaceChildren(create('header', {}, logo, title, bar), main);
}

function showMessage(title: string, explanation: string, next: HTMLElement): void {
  showPage(create('main', { class: 'notice' }, create('h2', {}, title), create('p', {}, explanation), next));
}

function showSignIn(): void {
  const key = create('input', { type: 'password', autocomplete: 'current-password', required: '', pattern: '[ -~]+' });
  const form = create('form', {}, field('Admin key', key), create('button', { class: 'primary' }, 'Sign in'));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    signIn(`Bearer ${key.value.trim()}`);
  });
  const explanation = credential ? 'Your credential is not the admin key.' : 'The key stays in this tab.';
  showMessage('Sign in', `Only the admin sees this page. ${explanation}`, form);
  key.focus();
}

async function showDashboard(): Promise<void> {
  const choice = create(
    'select',
    { 'aria-label': 'Period' },
    ...PERIOD_DAYS.map((value) => create('option', { value }, `Last ${value} days`)),
  );
  choice.value = String(PERIOD_DAYS.find((days) => days === Number(address.searchParams.get('days'))) ?? DEFAULT_DAYS);
  const period = (): { from: string; to: string } => periodOf(Number(choice.value));
  const [insights, rules] = await Promise.all([api.get<Insights>('insights', period()), fetchRules(api)]);
  const dashboard = new Dashboard(api, collection, rules);
  dashboard.show(insights);
  choice.addEventListener('change', async () => {
    const days = choice.value;
    address.searchParams.set('days', days);
    history.replaceState(null, '', address);
    try {
      const next = await api.get<Insights>('insights', period());
      if (choice.value === days) dashboard.show(next);
    } catch (error) {
      dashboard.showFailure(error);
    }
  });
  const download = action('Export CSV', () => downloadCsv(period()).catch((error) => dashboard.showFailure(error)));
  showPage(dashboard.element, choice, download);
}

reloadWhenRestored();
showDashboard().catch((error) => {
  const { code, message } = failureIn(error);
  if (code === 'unauthorised' || code === 'forbidden') showSignIn();
  else
    showMessage(
      'This page cannot be shown',
      message,
      action('Try again', () => location.reload()),
    );
});
