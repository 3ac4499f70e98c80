import { serveParent } from '../infra/child-process.js';
import { mergeLogTrie } from '../query-log/log-trie.js';

serveParent({ mergeLogTrie });
