const SEPARATOR = / (?:[-–—·•»]|::) |\s*\|\s*/g;
/** The words with which the name of a site ends. */
const KIND_OF_SITE =
  /\b(?:blog|confluence|docs|documentation|forums?|help(?: cent(?:er|re)| desk)|intranet|knowledge ?base|portal|sharepoint|wiki(?:pedia)?)$/i;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, '');

/**
 * A page's title without the name of its site, which all the site's pages share: "Leave policy | Acme Intranet". That is
 * a first or last part that names a kind of site or the URL's host, or else what follows the last bar.
 */
export function withoutSiteName(title: string, url = ''): string {
  const cuts = [...title.matchAll(SEPARATOR)];
  const [first, last] = [cuts[0], cuts.at(-1)];
  if (!first || !last) return title;
  const host = URL.canParse(url) ? new URL(url).hostname.split('.').map(lettersOf) : [];
  const namesSite = (part: string): boolean => KIND_OF_SITE.test(part) || host.includes(lettersOf(part));
  const beforeLast = title.slice(0, last.index);
  if (namesSite(title.slice(last.index + last[0].length))) return beforeLast || title;
  if (namesSite(title.slice(0, first.index))) return title.slice(first.index + first[0].length);
  return (last[0].includes('|') && beforeLast) || title;
}
