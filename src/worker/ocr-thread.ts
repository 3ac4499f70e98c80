import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { GreyImage, OcrPage } from '../ingest/readers/ocr/ocr.js';

/** Runs OCR in a thread, which can be ended when one page takes too long without losing the other pages. */
export class OcrThread {
  readonly #languages: string;
  #thread: Worker | undefined;

  constructor(languages: string) {
    this.#languages = languages;
  }

  /** One page at a time. */
  async recognise(image: GreyImage, mostSeconds: number): Promise<OcrPage> {
    const entry = createRequire(import.meta.url).resolve('#dist/ocr.child.js');
    this.#thread ??= new Worker(entry, { workerData: this.#languages });
    const signal = AbortSignal.timeout(mostSeconds * 1000);
    this.#thread.postMessage(image);
    try {
      return (await once(this.#thread, 'message', { signal }))[0];
    } catch (error) {
      await this.stop();
      if (!signal.aborted) throw error;
      return { problem: `OCR took more than ${mostSeconds} s on it. Raise --ocr-seconds.` };
    }
  }

  async stop(): Promise<void> {
    await this.#thread?.terminate();
    this.#thread = undefined;
  }
}
