import { createHash } from 'node:crypto';
import { NATS_PER_STEP } from '../../src/model/graph-inputs.js';
import { TokenTree } from '../../src/model/token-tree.js';

/**
 * A decoder over a few pieces. The cost of a piece after a text is `natsFor(text, piece)`, or else is drawn from the
 * seed. A token is its own column, and token 0 is both the start and the end.
 */
export function toyModel(givenPieces, seed, natsFor = () => undefined) {
  const pieces = ['', ...givenPieces].sort();
  const tokens = [...pieces.keys()];
  const costOf = (path, token) => {
    const nats = natsFor(path.map((each) => pieces[each]).join(''), pieces[token]);
    if (nats !== undefined) return nats / NATS_PER_STEP;
    return createHash('md5').update(`${seed} ${path} ${token}`).digest().readUInt16LE() >> 3;
  };
  const pathOf = (node) => (node.parent ? [...pathOf(node.parent), node.token] : []);
  const passes = [];
  const tree = new TokenTree({ start: 0, columnOf: Int32Array.from(tokens) }, async (nodes) => {
    passes.push(nodes);
    return nodes.map((node) => ({
      costs: Uint16Array.from(tokens, (token) => costOf(pathOf(node), token)),
      state: new Float32Array(0),
    }));
  });
  const spell = (key) => {
    const spelled = [];
    for (let rest = key && ` ${key}`; rest !== ''; rest = rest.slice(pieces[spelled.at(-1)].length)) {
      spelled.push(pieces.findLastIndex((piece) => rest.startsWith(piece)));
      if (spelled.at(-1) === 0) return undefined;
    }
    return spelled;
  };
  const spelling = {
    pieces,
    tokens,
    end: 0,
    spell,
    startsWord: (token) => pieces[token][0] === ' ',
  };
  return { tree, spelling, passes, logProbability: (path, token) => -NATS_PER_STEP * costOf(path, token) };
}
