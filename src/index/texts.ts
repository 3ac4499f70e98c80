import { BlobFormat, bufferOf } from './bytes.js';

/** A blob that holds a short list of strings. */
class TextListFormat {
  readonly #format: BlobFormat<{ json: 'u8' }>;

  constructor(name: string) {
    this.#format = new BlobFormat(name, 1, { json: 'u8' });
  }

  encode(texts: readonly string[]): Uint8Array {
    return this.#format.encode({ json: Buffer.from(JSON.stringify(texts)) });
  }

  decode(bytes: Uint8Array): string[] {
    return JSON.parse(bufferOf(this.#format.decode(bytes).json).toString());
  }
}

/** Best first. */
export const KEYPHRASES = new TextListFormat('keyphrases');

/** The summary's sentences, the most telling first, so that a prompt can cut it anywhere. */
export const SUMMARY = new TextListFormat('summary');
