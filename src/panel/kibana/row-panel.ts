import '../element.js';
import type { Failure } from '../../core/errors.js';
import type { KibanaRoutePath, RowCall, RowOperation } from '../../core/kibana-wire.js';
import { failureIn, refusalOf } from '../shared/api.js';
import { create, styledShadow } from '../shared/dom.js';
import passageCss from '../shared/passage-list.css';
import { passageList, webAddress } from '../shared/passage-list.js';
import css from './row-panel.css';

/** Kibana's client, which adds the base path and the headers that its server asks for. */
export interface Http {
  post<Body>(path: string, options: { body: string; signal?: AbortSignal }): Promise<Body>;
}

interface HttpError {
  response?: Response;
  body?: { message: string; attributes?: Pick<Failure, 'code'> };
}

type Target = Omit<RowCall, 'operation'>;
type Call = <Body>(operation: RowOperation, signal?: AbortSignal) => Promise<Body>;

const ROUTE: KibanaRoutePath = '/internal/docqac/row';

const NOTES = {
  noId: 'This row has no _id and _index. In ES|QL, add METADATA _id, _index to the FROM command.',
  notSynced:
    'This row is not synced to docqac, has changed since it was, or has text in fields that you may not read. An administrator can sync its index with "docqac sync".',
  hint: 'Type a few letters and choose a suggestion to see where it leads in this document.',
};

function callerFor(http: Http, target: Target): Call {
  return <Body>(operation: RowOperation, signal?: AbortSignal) =>
    http
      .post<Body>(ROUTE, { body: JSON.stringify({ ...target, operation } satisfies RowCall), signal })
      .catch(({ response, body }: HttpError) => {
        throw refusalOf(response?.status, { error: { ...body?.attributes, message: body?.message } });
      });
}

const note = (text: string): HTMLElement => create('p', { class: 'note', role: 'status' }, text);

function searchPanel(call: Call): HTMLElement[] {
  const box = create('docqac-suggest', { label: 'Search this document' });
  const results = create('div', {}, note(NOTES.hint));
  box.backend = {
    suggest: (request, signal) => call({ name: 'suggest', ...request }, signal),
    passages: (q, signal) => call({ name: 'passages', q }, signal),
    logSearch: (q, outcome) => call({ name: 'log', q, outcome }),
  };
  box.addEventListener('docqac-search', ({ detail }) => {
    results.replaceChildren(passageList(detail.passages, { hrefOf: ({ url }) => webAddress(url), opensNewTab: true }));
  });
  box.addEventListener('docqac-clear', () => results.replaceChildren(note(NOTES.hint)));
  return [box, results];
}

async function contentFor(http: Http, target: Target | undefined): Promise<HTMLElement[]> {
  if (!target) return [note(NOTES.noId)];
  const call = callerFor(http, target);
  try {
    const { synced } = await call<{ synced: boolean }>({ name: 'open' });
    return synced ? searchPanel(call) : [note(NOTES.notSynced)];
  } catch (error) {
    return [note(failureIn(error).message)];
  }
}

/** The tab's content for one row. Its shadow root keeps Kibana's styles out and its own in. */
export function rowPanel(http: Http, target: Target | undefined): HTMLElement {
  const host = create('div');
  const shadow = styledShadow(host, passageCss + css);
  contentFor(http, target).then((content) => shadow.append(...content));
  return host;
}
