import { Option } from 'commander';

export const encodingFlag = (): Option =>
  new Option('--encoding <name>', 'the encoding of text that is not valid Unicode, such as windows-1252');
