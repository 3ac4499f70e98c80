import type * as Pdfjs from 'pdfjs-dist';
import { type Api, queryString } from '../shared/api.js';

export interface Pdf {
  library: typeof Pdfjs;
  file: Pdfjs.PDFDocumentProxy;
}

interface TrustedTypes {
  createPolicy(name: string, rules: { createScriptURL(url: string): string }): { createScriptURL(url: string): string };
}

const CHUNK_BYTES = 2 ** 18;

const assetUrl = (path: string): string => new URL(`panel/pdfjs/${path}`, location.href).href;

/** The page's policy lets no plain string name a script, so PDF.js cannot start its worker itself. */
function startWorker(): Worker {
  const { trustedTypes } = window as { trustedTypes?: TrustedTypes };
  const rules = { createScriptURL: () => assetUrl('build/pdf.worker.min.mjs') };
  return new Worker((trustedTypes?.createPolicy('pdf-worker', rules) ?? rules).createScriptURL(''), { type: 'module' });
}

/**
 * Loads PDF.js, and opens one version of a document's file, of which only the parts in use are fetched.
 * PDF.js would wait for ever for a part that does not come, so that is reported to `onError`.
 */
export async function openPdf(api: Api, id: string, version: string, onError: (error: unknown) => void): Promise<Pdf> {
  const fetchRange = (start: number, end: number): Promise<Response> =>
    api.open(`file?${queryString({ document: id, version })}`, { headers: { range: `bytes=${start}-${end - 1}` } });
  const bytesOf = async (response: Response): Promise<Uint8Array> => new Uint8Array(await response.arrayBuffer());
  const worker = startWorker();
  worker.addEventListener('error', () => onError(new Error('Its viewer could not be loaded.')));
  const [library, first] = await Promise.all([
    import(assetUrl('build/pdf.min.mjs')) as Promise<typeof Pdfjs>,
    fetchRange(0, CHUNK_BYTES),
  ]);
  const start = await bytesOf(first);
  const length = Number(first.headers.get('content-range')?.split('/')[1] ?? start.length);
  const range = new library.PDFDataRangeTransport(length, start, true);
  range.requestDataRange = (from, to) => {
    fetchRange(from, to)
      .then(bytesOf)
      .then((bytes) => range.onDataRange(from, bytes), onError);
  };
  library.GlobalWorkerOptions.workerPort = worker;
  const file = await library.getDocument({
    ...(start.length === length ? { data: start } : { range }),
    rangeChunkSize: CHUNK_BYTES,
    disableAutoFetch: true,
    disableStream: true,
    isEvalSupported: false,
    cMapUrl: assetUrl('cmaps/'),
    iccUrl: assetUrl('iccs/'),
    standardFontDataUrl: assetUrl('standard_fonts/'),
    wasmUrl: assetUrl('wasm/'),
  }).promise;
  return { library, file };
}
