import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';
import { type GreyImage, MOST_OCR_PIXELS } from '../ocr/ocr.js';

/** PDFium's names for these are FPDF_PAGEOBJ_*, FPDF_TEXTRENDERMODE_INVISIBLE and FPDFBitmap_Gray. */
const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
const INVISIBLE_TEXT = 3;
const GREY_BITMAP = 1;
const WHITE = 0xffffffff;
const POINTS_PER_INCH = 72;

/** What a page is drawn from. */
export interface PageMakeUp {
  characters: number;
  /** The share of the page that images cover. Images that overlap count twice. */
  imageShare: number;
  paths: number;
  /** Whether it has invisible text, as a scan does that has been through OCR. */
  hasTextLayer: boolean;
}

type Pdfium = WrappedPdfiumModule & { pdfium: { HEAPU8: Uint8Array; HEAPF32: Float32Array } };

let loading: Promise<Pdfium> | undefined;

async function load(): Promise<Pdfium> {
  const wasmBinary = await readFile(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm'));
  const library = await init({ wasmBinary });
  library.PDFiumExt_Init();
  return library as Pdfium;
}

/** Draws pages with PDFium, which needs no canvas and decodes JPEG, JPEG 2000, CCITT and JBIG2. Pages count from 0. */
export class PdfRenderer {
  readonly #library: Pdfium;
  /** Addresses in PDFium's memory: the file's bytes, and room for the six floats of a matrix. */
  readonly #file: number;
  readonly #floats: number;
  readonly #document: number;

  private constructor(library: Pdfium, bytes: Uint8Array) {
    this.#library = library;
    this.#file = library.pdfium.wasmExports.malloc(bytes.length);
    this.#floats = library.pdfium.wasmExports.malloc(24);
    library.pdfium.HEAPU8.set(bytes, this.#file);
    this.#document = library.FPDF_LoadMemDocument(this.#file, bytes.length, '');
  }

  static async open(bytes: Uint8Array): Promise<PdfRenderer> {
    loading ??= load();
    return new PdfRenderer(await loading, bytes);
  }

  close(): void {
    this.#library.FPDF_CloseDocument(this.#document);
    for (const address of [this.#file, this.#floats]) this.#library.pdfium.wasmExports.free(address);
  }

  /** Undefined for a page that cannot be opened. */
  makeUpOf(index: number): PageMakeUp | undefined {
    const library = this.#library;
    return this.#withPage(index, (page) => {
      const text = library.FPDFText_LoadPage(page);
      const makeUp = { characters: library.FPDFText_CountChars(text), imageShare: 0, paths: 0, hasTextLayer: false };
      library.FPDFText_ClosePage(text);
      const pageArea = library.FPDF_GetPageWidthF(page) * library.FPDF_GetPageHeightF(page);
      for (const { object, type, magnification } of this.#objectsOf(page)) {
        if (type === OBJECT.path) makeUp.paths++;
        if (type === OBJECT.image) makeUp.imageShare += (this.#areaScaleOf(object) * magnification) / pageArea;
        if (type === OBJECT.text)
          makeUp.hasTextLayer ||= library.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE_TEXT;
      }
      return makeUp;
    });
  }

  render(index: number, { dpi, withText }: { dpi: number; withText: boolean }): GreyImage | undefined {
    const library = this.#library;
    return this.#withPage(index, (page) => {
      for (const { object, type } of this.#objectsOf(page)) {
        if (type === OBJECT.text && !withText) library.FPDFTextObj_SetTextRenderMode(object, INVISIBLE_TEXT);
      }
      const points = [library.FPDF_GetPageWidthF(page), library.FPDF_GetPageHeightF(page)];
      const scale = Math.min(dpi / POINTS_PER_INCH, Math.sqrt(MOST_OCR_PIXELS / (points[0] * points[1])));
      // PDFium pads rows to four bytes.
      const [width, height] = points.map((length) => 4 * Math.ceil((length * scale) / 4));
      const bitmap = library.FPDFBitmap_CreateEx(width, height, GREY_BITMAP, 0, 0);
      if (!bitmap) return undefined;
      library.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
      library.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0);
      const start = library.FPDFBitmap_GetBuffer(bitmap);
      const pixels = library.pdfium.HEAPU8.slice(start, start + width * height);
      library.FPDFBitmap_Destroy(bitmap);
      return { pixels, width, height };
    });
  }

  #withPage<Result>(index: number, use: (page: number) => Result): Result | undefined {
    const page = this.#library.FPDF_LoadPage(this.#document, index);
    if (!page) return undefined;
    try {
      return use(page);
    } finally {
      this.#library.FPDF_ClosePage(page);
    }
  }

  /** The objects of a page, or of a form that magnifies areas by the given factor, with those of the forms in it. */
  *#objectsOf(parent: number, formScale?: number): Generator<Record<'object' | 'type' | 'magnification', number>> {
    const library = this.#library;
    const [count, objectAt] =
      formScale === undefined
        ? [library.FPDFPage_CountObjects(parent), library.FPDFPage_GetObject]
        : [library.FPDFFormObj_CountObjects(parent), library.FPDFFormObj_GetObject];
    const magnification = formScale ?? 1;
    for (let n = 0; n < count; n++) {
      const object = objectAt(parent, n);
      const type = library.FPDFPageObj_GetType(object);
      if (type === OBJECT.form) yield* this.#objectsOf(object, magnification * this.#areaScaleOf(object));
      else yield { object, type, magnification };
    }
  }

  /** The determinant of an object's matrix. An image is a unit square, so this is its area. */
  #areaScaleOf(object: number): number {
    this.#library.FPDFPageObj_GetMatrix(object, this.#floats);
    const [a, b, c, d] = this.#library.pdfium.HEAPF32.subarray(this.#floats / 4, this.#floats / 4 + 4);
    return Math.abs(a * d - b * c);
  }
}
