import type { DocumentContent } from '../../core/document.js';
import { LIMITS } from '../../core/limits.js';
import { textsAt } from '../../infra/elasticsearch/row.js';
import type { FieldChoice } from '../../store/sync-source.js';

/** A value that is markup from its first character to its last, as a CMS stores it, needs no flag. */
function isMarkup(value: string): boolean {
  const text = value.trim();
  return (
    text.endsWith('>') && /^<(!doctype html|html|body|div|p|h[1-6]|article|section|main|ul|ol|table)[\s>]/i.test(text)
  );
}

async function textOfHtml(html: string): Promise<string> {
  const [{ readWebPage }, { contentOf }] = await Promise.all([
    import('../readers/html/page.js'),
    import('../readers/layout.js'),
  ]);
  return contentOf(readWebPage(html)).text;
}

/** A row's document, or undefined where it has no text. */
export async function contentOfRow(source: unknown, fields: FieldChoice): Promise<DocumentContent | undefined> {
  const parts: string[] = [];
  for (const field of fields.text) {
    for (const value of textsAt(source, field)) {
      parts.push(fields.html.includes(field) || isMarkup(value) ? await textOfHtml(value) : value);
    }
  }
  const text = parts.join('\n\n');
  if (!/\S/.test(text)) return undefined;
  const [title, url] = [fields.title, fields.url].map((field) => field && textsAt(source, field)[0]);
  return {
    text,
    title: title?.slice(0, LIMITS.titleLength),
    url: url && url.length <= LIMITS.urlLength ? url : undefined,
  };
}
