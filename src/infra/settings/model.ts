import { availableParallelism, homedir } from 'node:os';
import { join } from 'node:path';
import { choice, integer, text } from './definition.js';

/** Needed wherever documents are embedded or suggestions decoded. */
export const MODEL_FILE_SETTINGS = {
  models: text('dir', 'where models are kept', join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'docqac')),
  embedder: text('name', 'the embedding model: a hub name or a folder', 'Xenova/all-MiniLM-L6-v2'),
};

export const RERANKER_SETTINGS = {
  reranker: text('name', 'the cross-encoder: a hub name or a folder', 'cross-encoder/ms-marco-MiniLM-L6-v2'),
};

export const DECODER_SETTINGS = {
  model: text('name', 'the decoder: a hub name or a folder', 'google-t5/t5-small'),
  adapter: text('file', 'an adapter made by docqac train, for the collection that it was trained for', undefined),
  prompt: choice('what the model is told of the document', ['P', 'P+TU', 'P+TUD', 'P+TUK', 'P+TUS'], 'P+TUK'),
  retrieval: choice('which passages join the prompt', ['none', 'sparse', 'dense', 'rel+dense'], 'rel+dense'),
  inferenceProcesses: integer('the most processes that run the model', Math.min(availableParallelism(), 64), 1, 256),
};
