import { getJson, setJson } from '../../core/json-values.js';
import type { FileOrigin } from '../../core/manifest.js';
import { hashOf } from '../../store/packing.js';
import { extensionOf } from '../readers/formats.js';
import { refusalFor } from '../readers/refusals.js';
import type { IngestSession } from './ingest-session.js';
import { skippedPicture } from './pictures.js';

/** Looking at a smaller file again costs less than remembering it. */
const LEAST_STAMPED_BYTES = 16_384;

const keyOf = ({ path }: FileOrigin): string => `textless/${hashOf(path)}`;

/** Keeps the icons and photographs of a folder from becoming documents, and remembers them for the next run. */
export class FolderPictures {
  readonly #session: IngestSession;
  /** By id, the pictures that are new and were handed to OCR. */
  readonly #admitted = new Map<string, FileOrigin>();

  constructor(session: IngestSession) {
    this.#session = session;
  }

  /** Whether the picture is to be ingested. If not, it is counted as skipped. */
  async admit(ownId: string, origin: FileOrigin): Promise<boolean> {
    const { run, context } = this.#session;
    const id = this.#session.idOf(ownId);
    if (await run.withRetries(() => run.collection.documents.entry(id))) return true;
    if (context.settings.ocr === 'on' && (await this.#mayHoldText(origin))) {
      this.#admitted.set(id, origin);
      return true;
    }
    this.#session.skip(extensionOf(ownId));
    return false;
  }

  /** Counts as skipped the pictures that a worker has dropped, since OCR found no text in them. */
  async settle(): Promise<void> {
    const { run } = this.#session;
    const refused = new Set(run.report.failures.map(({ path }) => path));
    for (const [id, origin] of this.#admitted) {
      if (refused.has(origin.path) || (await run.collection.documents.entry(id))) continue;
      run.report.created--;
      this.#session.skip(extensionOf(origin.path));
      await this.#remember(origin);
    }
  }

  async #mayHoldText(origin: FileOrigin): Promise<boolean> {
    const { run } = this.#session;
    if ((await run.withRetries(() => getJson(run.collection.values, keyOf(origin)))) === this.#stampOf(origin))
      return false;
    const { mayHoldText } = await import('../readers/ocr/image.js');
    const answer = await mayHoldText(origin.path).catch((error) =>
      run.notice(skippedPicture(origin.path, refusalFor(error))),
    );
    if (answer === false && origin.size >= LEAST_STAMPED_BYTES) await this.#remember(origin);
    return answer === true;
  }

  #remember(origin: FileOrigin): Promise<void> {
    const { run } = this.#session;
    return run.withRetries(() => setJson(run.collection.values, keyOf(origin), this.#stampOf(origin)));
  }

  #stampOf({ size, modifiedMs }: FileOrigin): string {
    const { ocrLanguage, ocrSeconds } = this.#session.context.settings;
    return [size, modifiedMs, ocrLanguage, ocrSeconds].join(' ');
  }
}
