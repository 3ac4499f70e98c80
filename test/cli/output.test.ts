import { expect, it } from 'vitest';
import { printable } from '../../src/cli/output.js';
import { describeProgress } from '../../src/cli/progress-display.js';

it('shows progress with a rate and the time left', () => {
  expect(describeProgress({ task: 'Downloading', unit: 'bytes', done: 60e6, total: 240e6 }, 20e6)).toBe(
    'Downloading: 25% of 240.0 MB, 20.0 MB/s, 9 s left',
  );
  expect(describeProgress({ task: 'Reading', unit: 'documents', done: 12_000 }, 2.5)).toBe(
    'Reading: 12,000 documents, 2.5 documents/s',
  );
});

it("keeps a document's escape sequences from reaching the terminal", () => {
  expect(printable('a\x1b[2Jb\tc\n')).toBe('a\uFFFD[2Jb\tc\n');
});
