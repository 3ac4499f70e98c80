import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import { UNSPACED_SIGN } from '../layout.js';
import { modelFilesOf } from './languages.js';
import type { GreyImage, OcrLine, OcrPage } from './ocr.js';
import { looksPrinted } from './print.js';

/** The part of Tesseract's `TessBaseAPI` that is used here. */
interface Api {
  Init(folder: string, languages: string, engine: number): number;
  SetVariable(name: string, value: string): boolean;
  SetImageFile(exifOrientation: number, radians: number): number;
  FindLines(): number;
  GetGradient(): number;
  Recognize(monitor: null): number;
  GetJSONText(): string;
}

interface Core {
  FS: { writeFile(path: string, bytes: Uint8Array): void };
  TessBaseAPI: new () => Api;
}

interface Line {
  rowAttributes: { rowHeight: number };
  /** Confidence runs from 0 to 100. */
  words: { text: string; confidence: number }[];
}

const LSTM_ENGINE = 1;
const FIND_COLUMNS = '3';
/** As EXIF numbers them: upright, on one side, on the other, and upside down. */
const ORIENTATIONS = [1, 6, 8, 3];
/** A smaller skew is not worth resampling for. */
const LEAST_SKEW_RADIANS = 0.005;
/** Mean confidences. Print that is the right way up passes the first; pictures and foreign scripts miss the second. */
const UPRIGHT = 70;
const LEGIBLE = 55;

const SPACE_IN_UNSPACED = new RegExp(`(?<=${UNSPACED_SIGN}) (?=${UNSPACED_SIGN})`, 'gu');
const ILLEGIBLE = 'OCR could not make out its text. Scan it more sharply, or name its language with --ocr-language.';

/** Weighted by length, so that specks count for little. */
function confidenceOf(lines: Line[]): number {
  const words = lines.flatMap((line) => line.words);
  const length = words.reduce((sum, { text }) => sum + text.length, 0);
  return length && words.reduce((sum, { text, confidence }) => sum + text.length * confidence, 0) / length;
}

function lineOf({ words, rowAttributes }: Line): OcrLine {
  const text = words.map((word) => word.text).join(' ');
  return { text: text.replace(SPACE_IN_UNSPACED, ''), size: rowAttributes.rowHeight };
}

/** Tesseract, compiled to WebAssembly. It blocks its thread for seconds on each page. */
export class Tesseract {
  readonly #core: Core;
  readonly #api: Api;

  private constructor(core: Core, languages: string) {
    for (const [language, path] of Object.entries(modelFilesOf(languages))) {
      core.FS.writeFile(`/${language}.traineddata`, gunzipSync(readFileSync(path)));
    }
    this.#core = core;
    this.#api = new core.TessBaseAPI();
    if (this.#api.Init('/', languages, LSTM_ENGINE) !== 0) throw new Error(`Tesseract cannot load "${languages}"`);
    this.#api.SetVariable('tessedit_pageseg_mode', FIND_COLUMNS);
    this.#api.SetVariable('debug_file', '/dev/null');
  }

  static async load(languages: string): Promise<Tesseract> {
    const createCore = createRequire(import.meta.url)('tesseract.js-core/tesseract-core-simd-lstm.js');
    return new Tesseract(await createCore({ print() {}, printErr() {} }), languages);
  }

  recognise(image: GreyImage): OcrPage {
    const { pixels, width, height } = image;
    this.#core.FS.writeFile('/input', Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]));
    const isPrint = looksPrinted(image);
    let best: Line[][] = [];
    for (const orientation of isPrint ? ORIENTATIONS : ORIENTATIONS.slice(0, 1)) {
      const paragraphs = this.#read(orientation);
      if (confidenceOf(paragraphs.flat()) > confidenceOf(best.flat())) best = paragraphs;
      if (confidenceOf(best.flat()) >= UPRIGHT) break;
    }
    if (isPrint && best.length > 0 && confidenceOf(best.flat()) < LEGIBLE) return { problem: ILLEGIBLE };
    // On a legible page, only what is far below the rest is taken for part of a picture.
    const least = isPrint ? LEGIBLE / 2 : UPRIGHT;
    return { paragraphs: best.filter((lines) => confidenceOf(lines) >= least).map((lines) => lines.map(lineOf)) };
  }

  #read(orientation: number): Line[][] {
    const api = this.#api;
    api.SetImageFile(orientation, 0);
    api.FindLines();
    const skew = api.GetGradient();
    if (Math.abs(skew) >= LEAST_SKEW_RADIANS) api.SetImageFile(orientation, skew);
    api.Recognize(null);
    const { blocks }: { blocks: { paragraphs: { lines: Line[] }[] }[] } = JSON.parse(api.GetJSONText());
    return blocks.flatMap((block) => block.paragraphs.map(({ lines }) => lines));
  }
}
