import type { Mode, Outcome, PassagesResponse, SuggestResponse } from '../../core/wire.js';
import type { Api } from '../shared/api.js';

/** All that the element asks of a server, for one document or one collection. */
export interface Backend {
  suggest(request: { q: string; mode: Mode; size: number }, signal: AbortSignal): Promise<SuggestResponse>;
  passages(query: string, signal: AbortSignal): Promise<PassagesResponse>;
  /** Post the outcome's fields with the query, for the insights. */
  logSearch(query: string, outcome: Outcome): Promise<unknown>;
}

const USER_KEY = 'docqac-user';
let anonymousUser: string | undefined;

/**
 * A query is offered to others only once three users have made it, so one reader must not count as several:
 * where the browser will not keep an id, all such readers count as one.
 */
function keptUserId(): string {
  try {
    const id = localStorage.getItem(USER_KEY) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
    localStorage.setItem(USER_KEY, id);
    return id;
  } catch {
    return 'anonymous';
  }
}

/** One condition, or several as a JSON list. What is neither goes to the server, which says what is wrong with it. */
function conditionsOf(filter?: string): string | string[] | undefined {
  try {
    return filter?.trimStart().startsWith('[') ? JSON.parse(filter) : filter;
  } catch {
    return filter;
  }
}

export function httpBackend(api: Api, scope: { document?: string; filter?: string; user?: string }): Backend {
  const { document, user } = scope;
  const filter = conditionsOf(scope.filter);
  return {
    suggest: (request, signal) => api.get('suggest', { ...request, document, filter }, signal),
    passages: (q, signal) => api.get('passages', { q, document, filter }, signal),
    logSearch(query, outcome) {
      if (!user) anonymousUser ??= keptUserId();
      return api.send('queries', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ query, document, user: user || anonymousUser, ...outcome }),
        // The host may navigate away as soon as it has the passages.
        keepalive: true,
      });
    },
  };
}
