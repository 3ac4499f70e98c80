import type { DocumentContent } from '../../core/document.js';
import { hasCode } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { fitMetadata, isObject } from '../../core/metadata.js';
import type { Hit } from '../../infra/elasticsearch/driver.js';
import { textsAt, valuesAt } from '../../infra/elasticsearch/row.js';
import type { FieldChoice } from '../../store/sync-source.js';
import { isMarkdown } from '../readers/markup-signs.js';
import { chunksAt, inReadingOrder } from './chunk-order.js';
import { joinChunks } from './join-chunks.js';

type Part = Pick<DocumentContent, 'text' | 'format'>;

/** Consecutive chunks of one field. */
interface Run {
  field: string;
  chunks: string[];
}

/** A value that is markup from its first character to its last, as a CMS stores it, needs no flag. */
function isHtml(value: string): boolean {
  const text = value.trim();
  return (
    text.endsWith('>') && /^<(!doctype html|html|body|div|p|h[1-6]|article|section|main|ul|ol|table)[\s>]/i.test(text)
  );
}

/** A value that each row repeats, such as its section's heading, is taken once. */
function runsOf(sources: unknown[], { text, order }: FieldChoice): Run[] {
  const runs: Run[] = [];
  const latest = new Map<string, string>();
  for (const source of sources) {
    for (const field of text) {
      for (const chunk of chunksAt(source, field, order)) {
        if (latest.get(field) === chunk) continue;
        latest.set(field, chunk);
        if (runs.at(-1)?.field !== field) runs.push({ field, chunks: [] });
        runs.at(-1)?.chunks.push(chunk);
      }
    }
  }
  return runs;
}

function partsOf({ field, chunks }: Run, fields: FieldChoice, names: (string | undefined)[]): Part[] {
  if (fields.markdown?.includes(field)) return [{ text: joinChunks(chunks), format: 'markdown' }];
  // Only one page's main content would be read if whole pages were joined.
  if (chunks.every(isHtml)) return chunks.map((text) => ({ text, format: 'html' }));
  const text = joinChunks(chunks);
  if (fields.html.includes(field) || isHtml(text)) return [{ text, format: 'html' }];
  return [{ text, format: isMarkdown(text, names) ? 'markdown' : undefined }];
}

/** Markup with no words, such as an editor's empty paragraph, is a part with no text rather than a failure. */
async function read(id: string, part: Part): Promise<Pick<DocumentContent, 'text' | 'title'>> {
  if (!part.format) return part;
  const { readFormatted } = await import('../readers/formatted.js');
  return readFormatted({ id, ...part }).catch((error) => {
    if (hasCode(error, 'unreadable_file') && /has no text/.test(error.message)) return { text: '' };
    throw error;
  });
}

/** A field with several values, in one row or over all of them, becomes a list of strings. */
function metadataOf(sources: unknown[], paths: readonly string[] = []): ReturnType<typeof fitMetadata> {
  return fitMetadata(
    paths.map((path) => {
      const values = [...new Set(valuesAt(sources, path))].filter((value) => !isObject(value));
      return [path, values.length === 1 ? values[0] : values.map(String)];
    }),
  );
}

/** Where a parent's own row holds the whole text, its chunks add nothing to it. */
function textSourcesOf(sources: unknown[], { parent, text }: FieldChoice): unknown[] {
  if (parent === undefined || textsAt(sources[0], parent).length > 0) return sources;
  const whole = text.flatMap((field) => textsAt(sources[0], field)).join('\n');
  const isNew = (source: unknown): boolean =>
    text.some((field) => textsAt(source, field).some((chunk) => !whole.includes(chunk)));
  return [sources[0], ...sources.slice(1).filter(isNew)];
}

/**
 * The document of one row, or of the rows that share a parent. Undefined where they have no text. `leftOut` names the
 * metadata fields that are past a limit.
 */
export async function contentOfRows(
  id: string,
  hits: readonly Hit[],
  fields: FieldChoice,
): Promise<{ document: DocumentContent; leftOut: string[] } | undefined> {
  const sources = inReadingOrder(hits, fields).map((hit) => hit._source);
  const [title, url] = [fields.title, fields.url].map((field) => field && textsAt(sources, field)[0]);
  const parts = runsOf(textSourcesOf(sources, fields), fields).flatMap((run) => partsOf(run, fields, [id, url]));
  // A worker reads Markdown that is all of the text, under its deadline and only if it has changed.
  const format = parts.length === 1 && parts[0].format === 'markdown' ? parts[0].format : undefined;
  const contents: Pick<DocumentContent, 'text' | 'title'>[] = format
    ? parts
    : await Promise.all(parts.map((part) => read(id, part)));
  const text = contents.flatMap((content) => content.text || []).join('\n\n');
  if (!/\S/.test(text)) return undefined;
  const { metadata, leftOut } = metadataOf(sources, fields.metadata);
  const document = {
    text,
    title: title?.slice(0, LIMITS.titleLength) ?? contents[0].title,
    url: url && url.length <= LIMITS.urlLength ? url : undefined,
    metadata,
    format,
  };
  return { document, leftOut };
}
