import { homedir } from 'node:os';
import { join } from 'node:path';
import { text } from './definition.js';

/** Needed wherever documents are embedded or suggestions decoded. */
export const MODEL_FILE_SETTINGS = {
  models: text('dir', 'where models are kept', join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'docqac')),
  embedder: text('name', 'the embedding model: a hub name or a folder', 'Xenova/all-MiniLM-L6-v2'),
};

export const DECODER_SETTINGS = {
  model: text('name', 'the decoder: a hub name or a folder', 'google-t5/t5-small'),
};
