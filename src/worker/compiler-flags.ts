import { setFlagsFromString } from 'node:v8';

/**
 * Makes V8 optimise less eagerly. By default, compiling the ranker takes as long as running it on 400,000 words, partly
 * because an inlined `map` makes another kind of array, which sends its callers back to be compiled again. Once it is
 * compiled, it runs no slower with these.
 */
export function compileSparingly(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=50');
  setFlagsFromString('--no-turbo-inline-array-builtins');
  setFlagsFromString('--no-turbo-loop-peeling');
}
