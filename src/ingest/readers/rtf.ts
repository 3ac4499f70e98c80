import iconv from 'iconv-lite';
import { Tokenize } from 'rtf-stream-parser';
import { ToPlainText } from 'rtf-stream-parser/dist/src/ToPlainText.js';
import type { Token } from 'rtf-stream-parser/dist/src/tokenize.js';
import { LIMITS } from '../../core/limits.js';
import { asBuffer } from '../../infra/backend.js';
import { type Block, heading, type Layout, paragraph, tableRow } from './layout.js';
import { tooDeep } from './refusals.js';

export const RTF_OPTIONS = { decode: iconv.decode, replaceSymbolFontChars: true, warn() {} };

/** Destinations whose text is not the document's. Those marked with `\*` are skipped too. */
const SKIPPED =
  /^((header|footer)[lrf]?|colortbl|info|pict|nonshppict|fldinst|xe|tc|sp|shprslt|nonesttables|list(override)?table)$/;
const CELL_END = '\x07';

/** A group's state inherits from that of the group around it. */
interface Formatting {
  style?: number;
  outlineLevel?: number;
  isInTable?: boolean;
  isHidden?: boolean;
  isDeleted?: boolean;
}

/** The library decodes the text and tracks groups. This adds paragraphs, headings, tables and notes. */
class RtfBlocks extends ToPlainText {
  readonly #blocks: Block[] = [];
  readonly #styleNames = new Map<number | undefined, string>();
  #text = '';
  #notes = '';
  #title = '';

  get layout(): Layout {
    const blocks = [...this.#blocks, ...[this.#text, ...this.#notes.split('\n')].map(paragraph)];
    return { blocks, title: this.#title };
  }

  accept(token: Token): void {
    if (this._state.groupDepth > LIMITS.nesting) throw tooDeep();
    const error: unknown = this._handleToken(token);
    if (error) throw error;
    if ('word' in token && token.word) this.#control(token.word, token.param);
  }

  override _pushOutput(data: Buffer | string): void {
    const target = this.#target();
    if (target === 'fonts') super._pushOutput(data);
    if (!target || target === 'fonts') return;
    const [text] = this._getOutputAsString(data, this._getCurrentFont());
    const { style } = this._state as Formatting;
    if (target === 'style') this.#styleNames.set(style, (this.#styleNames.get(style) ?? '') + text);
    else if (target === 'title') this.#title += text;
    else if (target === 'notes') this.#notes += text;
    else this.#text += text;
  }

  #target(): 'fonts' | 'style' | 'title' | 'notes' | 'body' | undefined {
    const { allDestinations: within = {}, destination = '', destIgnorable } = this._state;
    const { isHidden, isDeleted } = this._state as Formatting;
    if (within.fonttbl) return 'fonts';
    if (within.stylesheet) return destIgnorable ? undefined : 'style';
    if (destination === 'title' && !destIgnorable) return 'title';
    for (const name in within) if (SKIPPED.test(name)) return undefined;
    const isKept = !destIgnorable || ['shptxt', 'footnote', 'fldrslt'].includes(destination);
    if (!isKept || isHidden || isDeleted) return undefined;
    return within.footnote ? 'notes' : 'body';
  }

  #control(word: string, value: number | undefined): void {
    const state = this._state as Formatting;
    if (word === 'pard') Object.assign(state, { style: undefined, outlineLevel: undefined, isInTable: false });
    else if (word === 'plain') Object.assign(state, { isHidden: false, isDeleted: false });
    else if (word === 's') state.style = value;
    else if (word === 'outlinelevel') state.outlineLevel = value;
    else if (word === 'intbl') state.isInTable = true;
    else if (word === 'v') state.isHidden = value !== 0;
    else if (word === 'deleted') state.isDeleted = value !== 0;
    else if (word === 'footnote') this.#notes += '\n';
    else if (word === 'cell' || word === 'nestcell') this._pushOutput(CELL_END);
    else if (word === 'row' || (!state.isInTable && ['par', 'sect', '\n', '\r'].includes(word))) this.#endBlock(state);
  }

  #endBlock({ style, outlineLevel = 9 }: Formatting): void {
    if (this.#target() !== 'body') return;
    const name = this.#styleNames.get(style)?.trim() ?? '';
    const level = /^title;/i.test(name) ? 1 : Number(/^heading (\d)/i.exec(name)?.[1] ?? (outlineLevel + 1) % 10);
    if (this.#text.includes(CELL_END)) this.#blocks.push(tableRow(this.#text.split(CELL_END)));
    else if (!/^(toc|contents) \d/i.test(name))
      this.#blocks.push(level ? heading(this.#text, level) : paragraph(this.#text));
    this.#text = '';
  }
}

export function readRtf(bytes: Uint8Array): Layout {
  const reader = new RtfBlocks(RTF_OPTIONS);
  const tokeniser = new Tokenize();
  const check = (error?: Error | null): void => {
    if (error) throw error;
  };
  // The library's streams are driven directly, as its own synchronous entry does.
  tokeniser.push = (token: Token): boolean => {
    reader.accept(token);
    return true;
  };
  tokeniser._transform(asBuffer(bytes), undefined, check);
  tokeniser._flush(check);
  if (!reader._done) throw new Error('it ends in the middle of a group');
  return reader.layout;
}
