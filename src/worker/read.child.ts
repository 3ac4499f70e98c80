import type { Document } from '../core/document.js';
import type { Reporter } from '../core/progress.js';
import { serveParent } from '../infra/child-process.js';
import type { Settings } from '../infra/settings/settings.js';
import { readInput } from '../ingest/read-input.js';
import type { Ocr } from '../ingest/readers/ocr/ocr.js';
import { openBlob, type StoredBlob } from '../store/stored-blob.js';
import { capMemory } from './memory-cap.js';
import { OcrThread } from './ocr-thread.js';

let thread: OcrThread | undefined;

function read(
  id: string,
  input: StoredBlob,
  settings: Pick<Settings, 'ocrLanguage' | 'ocrSeconds'>,
): Promise<Document> {
  thread ??= new OcrThread(settings.ocrLanguage);
  const running = thread;
  const report = (task: string) => (done: number, total: number) =>
    void parent.progress.asEvent({ task, unit: 'pages', done, total });
  const ocr: Ocr = {
    recognise: (image) => running.recognise(image, settings.ocrSeconds),
    onPage: report(`OCR of ${id}`),
  };
  return readInput(id, openBlob(input), report(`Reading ${id}`), ocr);
}

const functions = { capMemory, read };

export type ReadFunctions = typeof functions;

const parent = serveParent<Reporter>(functions);
