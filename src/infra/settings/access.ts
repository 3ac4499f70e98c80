import { text } from './definition.js';

export const ACCESS_SETTINGS = {
  adminKey: text('key', 'the key that may read and change everything', undefined),
};
