import { hasCode } from '../../../core/errors.js';
import { LIMITS } from '../../../core/limits.js';
import { documentFormatOf, formatOf } from '../formats.js';
import type { Layout } from '../layout.js';
import { NO_TEXT_FOUND } from '../ocr/ocr.js';
import { refusalFor, tooLarge } from '../refusals.js';
import type { Attachment, AttachmentReader } from './message.js';

type FileReader = (file: Attachment, readAttachment: AttachmentReader) => Promise<Layout>;

const leftOut = (reason: string): Layout => ({ blocks: [], leftOut: [{ part: '', reason }] });
const lengthOf = ({ blocks }: Layout): number => blocks.reduce((sum, { text }) => sum + text.length, 0);

/** Tables and calendar entries are text too, though a folder's files of these types are not read as documents. */
const isText = ({ name, mediaType = '' }: Attachment): boolean =>
  mediaType.startsWith('text/') || /\.(csv|tsv|json|xml|log)$/i.test(name);

/** Reads the attachments of one file, at any depth. One that cannot be read is named, and the rest go on. */
export function attachmentReader(readFile: FileReader): AttachmentReader {
  let count = 0;
  let length = 0;

  async function read(attachment: Attachment, depth: number): Promise<Layout> {
    const { name, bytes, mediaType, isInline } = attachment;
    if (depth > LIMITS.attachmentDepth) {
      return leftOut(`It is nested deeper than the limit of ${LIMITS.attachmentDepth} messages.`);
    }
    if (++count > LIMITS.attachments) return leftOut(`It is past the limit of ${LIMITS.attachments} attachments.`);
    const format = formatOf(name, bytes, mediaType);
    if (format === 'text' && !documentFormatOf(name, mediaType) && !isText(attachment)) {
      return leftOut('Files of its type cannot be read.');
    }
    if (format === 'image' && !(await (await import('../ocr/image.js')).mayHoldText(bytes))) {
      return isInline ? { blocks: [] } : leftOut(NO_TEXT_FOUND);
    }
    const before = length;
    const layout = await readFile(attachment, readerAt(depth + 1));
    length = before;
    // Half of the limit is kept for the body, so that no attachment can make the whole message fail.
    if (length + lengthOf(layout) > LIMITS.textLength / 2) throw tooLarge('textLength');
    length += lengthOf(layout);
    return lengthOf(layout) > 0 || layout.leftOut?.length ? layout : leftOut('It has no text.');
  }

  const readerAt =
    (depth: number): AttachmentReader =>
    (attachment) =>
      read(attachment, depth).catch((error) => {
        if (hasCode(error, 'internal')) throw error;
        return leftOut(refusalFor(error).message);
      });

  return readerAt(1);
}
