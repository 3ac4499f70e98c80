import type { Document } from '../core/document.js';
import type { Reporter } from '../core/progress.js';
import { serveParent } from '../infra/child-process.js';
import type { Settings } from '../infra/settings/settings.js';
import { readInput } from '../ingest/read-input.js';
import { DEFAULT_LANGUAGE } from '../ingest/readers/ocr/languages.js';
import type { Ocr } from '../ingest/readers/ocr/ocr.js';
import { openBlob, type StoredBlob } from '../store/stored-blob.js';
import { capMemory } from './memory-cap.js';
import { OcrThread } from './ocr-thread.js';

const thread = new OcrThread();

function read(
  id: string,
  input: StoredBlob,
  settings: Pick<Settings, 'ocrLanguage' | 'ocrSeconds'>,
): Promise<Document> {
  const report = (task: string) => (done: number, total: number) =>
    void parent.progress.asEvent({ task, unit: 'pages', done, total });
  const ocrIn = (language = settings.ocrLanguage ?? DEFAULT_LANGUAGE): Ocr => ({
    recognise: (image) => thread.recognise(image, language, settings.ocrSeconds),
    onPage: report(`OCR of ${id}`),
  });
  return readInput(id, openBlob(input), report(`Reading ${id}`), ocrIn);
}

const functions = { capMemory, read };

export type ReadFunctions = typeof functions;

const parent = serveParent<Reporter>(functions);
