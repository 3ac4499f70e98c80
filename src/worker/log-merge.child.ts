import { serveParent } from '../infra/child-process.js';
import { mergeLogTrie } from '../query-log/log-trie.js';

const functions = { mergeLogTrie };
export type MergeFunctions = typeof functions;

serveParent(functions);
