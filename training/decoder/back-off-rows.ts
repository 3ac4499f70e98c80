import type { Tries } from '../../src/decoder/candidate.js';
import { listOptions } from '../../src/decoder/instant/back-off.js';
import { BACK_OFF_FEATURES, describeContinuation, describeNone } from '../../src/decoder/instant/features.js';
import { Head } from '../../src/decoder/instant/head.js';
import { parseTyped } from '../../src/decoder/instant/typed.js';
import { candidatesFor } from '../../src/decoder/list.js';
import { LIST_SIZE, prefixesOf } from '../../src/eval/metrics.js';
import { normalise } from '../../src/text/normalise.js';

/** The columns that are zero outside English. */
const ENGLISH_ONLY = BACK_OFF_FEATURES.flatMap((name, n) => (/^(?:isEnglish$|head\.|last\.)/.test(name) ? n : []));

/** The options of one prefix, then "none of these". */
export interface Choice {
  rows: Float32Array[];
  wanted: number;
}

/** One for each prefix of a query that has a finished word. With `asForeign`, the rows lack what only English has. */
export function choicesOf(query: string, tries: Tries, asForeign: boolean): Choice[] {
  return prefixesOf(query)
    .map(parseTyped)
    .filter(({ splits }) => splits.length > 0)
    .flatMap((typed) => {
      const head = Head.of(typed, tries);
      // No prefix here is a whole query, which would teach that what is typed is never meant.
      const options = listOptions(typed, head, tries, candidatesFor(LIST_SIZE)).filter(({ key }) => key !== typed.key);
      if (options.length === 0) return [];
      const rows = options.map((option) => describeContinuation(option, head, tries).slice());
      rows.push(describeNone(typed.splits[0].tail, options.length, head, tries).slice());
      if (asForeign) for (const row of rows) for (const column of ENGLISH_ONLY) row[column] = 0;
      const wanted = options.findIndex(({ key }) => key === normalise(query));
      return { rows, wanted: wanted < 0 ? options.length : wanted };
    });
}
