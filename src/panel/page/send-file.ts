import type { Failure } from '../../core/errors.js';
import type { FileRules } from '../../core/page-wire.js';
import type { DocumentSummary } from '../../core/wire.js';
import { type Api, failureIn, queryString } from '../shared/api.js';
import { counted } from '../shared/dom.js';
import { type DroppedFile, extensionOf } from './dropped-files.js';
import { documentPath } from './frame.js';

/** How far a file has come. `taken`: it would replace what is stored, and the user has yet to agree. */
export interface Outcome {
  stage: 'waiting' | 'sending' | 'indexing' | 'added' | 'failed' | 'taken' | 'skipped' | 'cancelled';
  message?: string;
}

/** A request may take this long, and as long again for each megabyte that it carries. */
const PATIENCE_MS = 30_000;

const bodyOf = (file: File, signal: AbortSignal) => ({
  headers: { 'content-type': 'application/octet-stream' },
  body: file,
  signal,
  timeoutMs: Math.round(PATIENCE_MS * (1 + file.size / 2 ** 20)),
});

export async function summaryOf(api: Api, id: string, signal?: AbortSignal): Promise<DocumentSummary | undefined> {
  try {
    return await api.get(documentPath(id), { text: 'false' }, signal);
  } catch (error) {
    if (failureIn(error).code === 'not_found') return undefined;
    throw error;
  }
}

/** A file counts as added only once its text is the one that is served. */
export function outcomeOf(summary: DocumentSummary | undefined): Outcome {
  if (!summary) return { stage: 'failed', message: 'It was removed meanwhile.' };
  if (summary.state !== 'failed') return { stage: summary.state === 'queued' ? 'indexing' : 'added' };
  const kept = summary.words === undefined ? '' : ' The earlier text is still in use.';
  return { stage: 'failed', message: `${summary.error?.message}${kept}` };
}

interface Sending {
  api: Api;
  mayReplace: boolean;
  signal: AbortSignal;
}

async function sendDocument(id: string, file: File, { api, mayReplace, signal }: Sending): Promise<Outcome> {
  const stored = mayReplace ? undefined : await summaryOf(api, id, signal);
  // After a failed replacement the earlier text is still there.
  if (stored && (stored.state !== 'failed' || stored.words !== undefined)) return { stage: 'taken' };
  return outcomeOf(await api.send(documentPath(id), { method: 'PUT', ...bodyOf(file, signal) }));
}

async function sendRecords(format: string, file: File, { api, mayReplace, signal }: Sending): Promise<Outcome> {
  const path = `bulk?${queryString({ format, replace: String(mayReplace) })}`;
  const body = bodyOf(file, signal);
  // The answer begins with the first record, so the time limit must cover its end too.
  const whole = AbortSignal.any([signal, AbortSignal.timeout(body.timeoutMs)]);
  const response = await api.open(path, { method: 'POST', ...body, signal: whole });
  const lines = (await response.text()).trim().split('\n');
  const results: { line?: number; error?: Failure }[] = lines.map((line) => JSON.parse(line));
  const taken = results.filter(({ error }) => !mayReplace && error?.code === 'conflict').length;
  const bad = results.filter(({ error }) => error && (mayReplace || error.code !== 'conflict'));
  const [first] = bad;
  const message = [
    `${counted(results.length - taken - bad.length, 'document')} stored.`,
    first &&
      `${counted(bad.length, 'problem')}${first.line ? `, the first on line ${first.line}` : ''}: ${first.error?.message}`,
    taken > 0 && `${counted(taken, 'other')} would replace a different text.`,
  ];
  return { stage: taken > 0 ? 'taken' : first ? 'failed' : 'added', message: message.filter(Boolean).join(' ') };
}

/** Stores a file as one document, or a file of records as many. In a folder, what holds no document is skipped. */
export async function sendFile(dropped: DroppedFile, rules: FileRules, sending: Sending): Promise<Outcome> {
  const { id, isInFolder } = dropped;
  const extension = extensionOf(id);
  const [format] = Object.entries(rules.records).find(([, extensions]) => extensions.includes(extension)) ?? [];
  if (isInFolder && !format && !rules.documents.includes(extension)) return { stage: 'skipped' };
  const file = await dropped.read().catch(() => undefined);
  if (!file) return { stage: 'failed', message: 'The browser could not read it. Check its permissions.' };
  if (!format && file.size > rules.mostBytes) {
    return { stage: 'failed', message: `It is larger than ${rules.mostBytes / 2 ** 20} MB. Split it.` };
  }
  try {
    return await (format ? sendRecords(format, file, sending) : sendDocument(id, file, sending));
  } catch (error) {
    const { code, message } = failureIn(error);
    if (sending.signal.aborted) return { stage: 'cancelled' };
    return isInFolder && format && code === 'unsupported_format' ? { stage: 'skipped' } : { stage: 'failed', message };
  }
}
