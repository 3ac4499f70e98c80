import { OFFSET_BITS, OFFSET_MASK } from './trie-format.js';

/** The keys from `first` to before `end`, which share their first `depth` bytes. */
export interface TrieNode {
  readonly first: number;
  readonly end: number;
  readonly depth: number;
}

/** The length of the UTF-8 character that starts with this byte. */
export function characterLength(lead: number): number {
  return lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

/** Reused by every look-up: allocating would cost more than the search. */
let sought = Buffer.alloc(1024);

/** Puts the text's UTF-8 in `sought` and returns its length, or −1 if it holds a zero, as no key does. */
function encodeSought(text: string): number {
  if (sought.length <= 3 * text.length) sought = Buffer.alloc(4 * text.length);
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit === 0 || unit >= 0x80) return text.includes('\0') ? -1 : sought.write(text);
    sought[at] = unit;
  }
  return text.length;
}

/** Sorted, zero-ended UTF-8 keys, walked as a trie: a table's rows or, given `wordStarts`, the tails that those name. */
export class SortedKeys {
  readonly root: TrieNode;

  constructor(
    readonly bytes: Buffer,
    private readonly offsets: Uint32Array,
    private readonly wordStarts?: Uint32Array,
  ) {
    this.root = { first: 0, end: wordStarts ? wordStarts.length : offsets.length - 1, depth: 0 };
  }

  /** Where key `n` starts in `bytes`. */
  startOf(n: number): number {
    if (!this.wordStarts) return this.offsets[n];
    return this.offsets[this.wordStarts[n] >>> OFFSET_BITS] + (this.wordStarts[n] & OFFSET_MASK);
  }

  find(prefix: string, from = this.root): TrieNode | undefined {
    const length = encodeSought(prefix);
    return length < 0 ? undefined : this.descend(from, sought, 0, length);
  }

  /** Where the key itself stands, or −1. */
  indexOf(key: string): number {
    const length = encodeSought(key);
    if (length < 0) return -1;
    sought[length] = 0;
    for (let low = 0, high = this.root.end; low < high; ) {
      const middle = (low + high) >>> 1;
      const order = this.#compare(middle, 0, sought, 0, length + 1);
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return -1;
  }

  /** The node that the bytes of `path` from `from` to `to` lead to. */
  descend(node: TrieNode, path: Uint8Array, from: number, to: number): TrieNode | undefined {
    let { first, end } = node;
    while (first < end) {
      const middle = (first + end) >>> 1;
      const order = this.#compare(middle, node.depth, path, from, to);
      if (order < 0) first = middle + 1;
      else if (order > 0) end = middle;
      else {
        return {
          first: this.#firstAbove(-1, first, middle, node.depth, path, from, to),
          end: this.#firstAbove(0, middle + 1, end, node.depth, path, from, to),
          depth: node.depth + to - from,
        };
      }
    }
    return undefined;
  }

  /** Whether the prefix that the node's keys share is itself the first of them. */
  isKey({ first, depth }: TrieNode): boolean {
    return this.bytes[this.startOf(first) + depth] === 0;
  }

  /** One child node for each character that can come next. */
  children({ first, end, depth }: TrieNode): TrieNode[] {
    const children: TrieNode[] = [];
    for (let n = first; n < end; ) {
      const at = this.startOf(n) + depth;
      if (this.bytes[at] === 0) n++;
      else {
        const length = characterLength(this.bytes[at]);
        const childEnd = this.#firstAbove(0, n + 1, end, depth, this.bytes, at, at + length);
        children.push({ first: n, end: childEnd, depth: depth + length });
        n = childEnd;
      }
    }
    return children;
  }

  /** The prefix that the node's keys share. */
  pathOf({ first, depth }: TrieNode): string {
    const start = this.startOf(first);
    return this.bytes.toString('utf8', start, start + depth);
  }

  #compare(n: number, depth: number, path: Uint8Array, from: number, to: number): number {
    const { bytes } = this;
    const shift = this.startOf(n) + depth - from;
    for (let at = from; at < to; at++) {
      const order = bytes[shift + at] - path[at];
      if (order !== 0) return order;
    }
    return 0;
  }

  #firstAbove(
    order: number,
    first: number,
    end: number,
    depth: number,
    path: Uint8Array,
    from: number,
    to: number,
  ): number {
    let low = first;
    for (let high = end; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.#compare(middle, depth, path, from, to) > order) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
