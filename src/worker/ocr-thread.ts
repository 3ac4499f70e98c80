import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { DocqacError, messageOf } from '../core/errors.js';
import type { GreyImage, OcrPage } from '../ingest/readers/ocr/ocr.js';

/** Runs OCR in a thread, which can be ended when one page takes too long without losing the other pages. */
export class OcrThread {
  #languages = '';
  #thread: Worker | undefined;

  /** One page at a time. */
  async recognise(image: GreyImage, languages: string, mostSeconds: number): Promise<OcrPage> {
    if (languages !== this.#languages) await this.stop();
    this.#languages = languages;
    const entry = createRequire(import.meta.url).resolve('#dist/ocr.child.js');
    this.#thread ??= new Worker(entry, { workerData: languages });
    const signal = AbortSignal.timeout(mostSeconds * 1000);
    this.#thread.postMessage(image);
    try {
      return (await once(this.#thread, 'message', { signal }))[0];
    } catch (error) {
      await this.stop();
      // Not the file's fault, so it is kept for a retry.
      if (!signal.aborted) throw new DocqacError('internal', `OCR failed: ${messageOf(error)}`, { cause: error });
      return {
        problem: `OCR took more than ${mostSeconds} s on it. Delete the document, and ingest it with a higher --ocr-seconds.`,
      };
    }
  }

  async stop(): Promise<void> {
    await this.#thread?.terminate();
    this.#thread = undefined;
  }
}
