import type { ReadingResponse, TextBlock } from '../../core/page-wire.js';
import { failureIn } from '../shared/api.js';
import { create } from '../shared/dom.js';
import type { DocumentView } from './document-view.js';
import { type Frame, notify } from './frame.js';
import { currentAddress, followAddress, hrefOf } from './navigation.js';
import { openPdf } from './open-pdf.js';
import { PdfView } from './pdf-view.js';
import { TextView } from './text-view.js';

export type Reading = ReadingResponse & { text: string };

/** A scan has no text to mark, so it opens as what OCR read of it. */
const usualViewOf = ({ ocr }: Reading): string => (ocr ? 'text' : 'pdf');

async function openPdfView({ api, fail }: Frame, reading: Reading, version: string): Promise<PdfView> {
  let isOpen = false;
  const view = await new Promise<PdfView>((resolve, reject) => {
    const onError = (error: unknown): void => (isOpen ? fail(error) : reject(error));
    openPdf(api, reading.id, version, onError)
      .then((pdf) => PdfView.of(pdf, reading.text, reading.pages ?? []))
      .then(resolve, reject);
  });
  isOpen = true;
  return view;
}

/** The document's PDF, if it has one and the address does not ask for its text. */
export async function openView(frame: Frame, reading: Reading, blocks: TextBlock[]): Promise<DocumentView> {
  const { text, pages, fileVersion } = reading;
  try {
    if (fileVersion && (currentAddress().view ?? usualViewOf(reading)) === 'pdf') {
      return await openPdfView(frame, reading, fileVersion);
    }
  } catch (error) {
    notify(`The PDF cannot be shown, so this is its text. ${failureIn(error).message}`);
  }
  return new TextView(text, blocks, pages);
}

/** Leads to the same place in the other view. */
export function otherViewLink(shown: DocumentView): HTMLElement {
  const [view, name] = shown instanceof PdfView ? ['text', 'Text'] : ['pdf', 'PDF'];
  const link = create('a', { class: 'other-view', title: `Show as ${name}` }, name);
  followAddress((address) => {
    link.href = hrefOf({ ...address, view });
  });
  return link;
}
