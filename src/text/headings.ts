/** `4.2`, `F.30.`, `IV.`, `(a)`, `§ 7`, `Chapter 3:` */
const NUMBERING =
  /^(?:(?:chapter|section|article|part|appendix|step) [\dA-Z]{1,4}(?:\.\d+)*[.:]?|§ ?\d+\w?|(?:\d{1,3}|[A-Z])(?:\.\d+)+\.?|\d{1,3}\.?|(?:[IVX]+|[A-Z])\.|\(\w{1,3}\))\s+/i;

/** A heading as a reader would ask for it: without its number, its emphasis marks and its full stop. */
export function bareHeading(heading: string): string {
  return heading
    .replace(/[*`¶]/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(NUMBERING, '')
    .replace(/(?<!\b[A-Z])[.:]$/, '');
}
