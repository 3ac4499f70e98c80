import { ADMIN_KEY } from './servers.js';

export const NARROW = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };

/** 300 pages, each a chapter. The turbine is named on pages 100, 200 and 300. */
export function manual() {
  const pageTexts = Array.from({ length: 300 }, (_, n) => {
    const rare = (n + 1) % 100 === 0 ? 'Inspect the steam turbine.\n\n' : '';
    return `## Chapter ${n + 1}\n\n${'Keep the boiler room clean, and read the pressure gauge daily. '.repeat(20)}\n\n${rare}`;
  });
  const pages = pageTexts.map((_, n) => pageTexts.slice(0, n).join('').length);
  return { id: 'manual', title: 'Boiler manual', text: pageTexts.join(''), pages };
}

export const isOnScreen = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top > 0 && bottom < innerHeight;
  });

export const signedIn = (page, key = ADMIN_KEY) =>
  page.addInitScript((key) => sessionStorage.setItem('docqac-credential', key), key);
export const addressOf = (page) => Object.fromEntries(new URL(page.url()).searchParams);
export const textOf = (page, selector) => () => page.locator(selector).allTextContents();
export const position = (page) => textOf(page, '.stepper [role=status]');

export async function search(page, query) {
  await page.getByRole('combobox', { name: /^Search/ }).fill(query);
  await page.keyboard.press('Enter');
}
