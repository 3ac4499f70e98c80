import { counted } from '../shared/dom.js';

export const MESSAGES = {
  searchDocument: 'Search this document',
  searchCollection: 'Search all documents',
  clear: 'Clear',
  topics: 'Main topics',
  suggestions: 'Suggestions',
  announceSuggestions: (count: number): string => counted(count, 'suggestion'),
  announcePassages: (count: number): string => `${counted(count, 'passage')} found`,
  occurrences: (count: number): string => counted(count, 'occurrence'),
  noSuggestions: 'No suggestions. Press Enter to search for what you typed.',
  noPassages: 'Nothing matches this search.',
  stillIndexing: 'This document is still being indexed. Suggestions will appear in a moment.',
  noAccess: 'You do not have access to this, or it no longer exists.',
  noDocuments: 'There are no documents here yet.',
  tooFast: 'Too many requests. Wait a moment, then keep typing.',
  unavailable: 'Search is unavailable right now. Keep typing to try again.',
};

export type Messages = typeof MESSAGES;

export type Notice =
  'noSuggestions' | 'noPassages' | 'stillIndexing' | 'noAccess' | 'noDocuments' | 'tooFast' | 'unavailable';

const NOTICE_BY_CODE: Partial<Record<string, Notice>> = {
  still_indexing: 'stillIndexing',
  unauthorised: 'noAccess',
  forbidden: 'noAccess',
  not_found: 'noAccess',
  rate_limited: 'tooFast',
};

/** A collection is not found until its first write. */
export function noticeFor(code: string, isCollection: boolean): Notice {
  if (code === 'not_found' && isCollection) return 'noDocuments';
  return NOTICE_BY_CODE[code] ?? 'unavailable';
}
