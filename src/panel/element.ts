import type { Failure } from '../core/errors.js';
import type { Passage } from '../core/wire.js';
import { Api, type Token } from './shared/api.js';
import { setAttributes } from './shared/dom.js';
import { type Backend, httpBackend } from './suggest/backend.js';
import { Combobox } from './suggest/combobox.js';
import { MESSAGES, type Messages } from './suggest/messages.js';
import { View } from './suggest/view.js';

export interface SearchDetail {
  query: string;
  /** The document that was searched; absent for a whole collection. */
  document?: string;
  /** Best first. */
  passages: Passage[];
}

interface Events {
  'docqac-search': CustomEvent<SearchDetail>;
  'docqac-clear': CustomEvent<undefined>;
  'docqac-error': CustomEvent<Failure>;
}

const TAG = 'docqac-suggest';
const DEFAULT_SIZE = 8;
/** A change in one of these makes every earlier answer stale. */
const SCOPE_ATTRIBUTES = ['endpoint', 'collection', 'document', 'filter', 'user'];
const REFLECTED_ATTRIBUTES = [...SCOPE_ATTRIBUTES, 'label', 'placeholder', 'size'];
const PROPERTIES = [...REFLECTED_ATTRIBUTES, 'token', 'backend', 'messages', 'value'];

// A server that renders React imports this file too, and has no DOM.
const Base: typeof HTMLElement = globalThis.HTMLElement ?? Object;

/** A search box that completes queries for one document, or for a whole collection. */
class DocqacSuggestElement extends Base {
  static readonly observedAttributes = [...REFLECTED_ATTRIBUTES, 'token'];

  /** docqac's address; by default, the page's own origin. */
  declare endpoint?: string;
  declare collection?: string;
  /** Without one, the whole collection is searched. */
  declare document?: string;
  /** `FIELD:VALUE` or `FIELD:LOW..HIGH`, or a list of them, which the attribute holds as JSON. */
  declare filter?: string | string[];
  /** Who makes the searches, where the token names nobody; by default, a random id that the browser keeps. */
  declare user?: string;
  declare label?: string;
  declare placeholder?: string;
  declare size?: string | number;

  readonly #view = new View(this);
  readonly #combobox = new Combobox(this.#view, {
    backend: () => this.backend,
    messages: () => this.#messages,
    size: () => Number(this.size) || DEFAULT_SIZE,
    isCollection: () => !this.document && !this.#givenBackend,
    onSearch: (query, passages) => this.#raise('docqac-search', { query, document: this.document, passages }),
    onClear: () => this.#raise('docqac-clear', undefined),
    onError: (failure) => this.#raise('docqac-error', failure),
  });
  #messages = MESSAGES;
  #token?: Token;
  #givenBackend?: Backend;
  #httpBackend?: Backend;

  get value(): string {
    return this.#view.input.value;
  }

  set value(text: string) {
    this.#view.input.value = text ?? '';
    this.#combobox.reset();
  }

  get token(): Token | undefined {
    return this.#token;
  }

  /** React may set a new function at each render, so setting a token does not clear the visible list. */
  set token(token: Token | undefined) {
    this.#token = token;
    this.#httpBackend = undefined;
  }

  get backend(): Backend {
    this.#httpBackend ??= httpBackend(new Api(this.endpoint ?? '', this.collection ?? 'default', this.#token), {
      document: this.document,
      filter: this.getAttribute('filter') || undefined,
      user: this.user,
    });
    return this.#givenBackend ?? this.#httpBackend;
  }

  /** Replaces the HTTP requests, for a host that reaches docqac through a route of its own. */
  set backend(backend: Backend | undefined) {
    this.#givenBackend = backend;
    this.#changeScope();
  }

  get messages(): Messages {
    return this.#messages;
  }

  set messages(messages: Partial<Messages> | undefined) {
    this.#messages = { ...MESSAGES, ...messages };
    this.#relabel();
  }

  connectedCallback(): void {
    // A property set before the element was defined sits on the instance, and hides its accessor.
    for (const name of PROPERTIES.filter((each) => Object.hasOwn(this, each))) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#relabel();
  }

  disconnectedCallback(): void {
    this.#combobox.reset();
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null): void {
    if (value === before) return;
    if (name === 'token') this.token = value ?? undefined;
    if (SCOPE_ATTRIBUTES.includes(name)) this.#changeScope();
    this.#relabel();
  }

  #changeScope(): void {
    this.#httpBackend = undefined;
    this.#combobox.reset();
    if (this.#view.hasFocus) this.#combobox.suggest();
  }

  #relabel(): void {
    const label = this.label ?? (this.document ? this.#messages.searchDocument : this.#messages.searchCollection);
    this.#view.label(label, this.placeholder ?? label, this.#messages);
  }

  #raise<Type extends keyof Events>(type: Type, detail: Events[Type]['detail']): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}

for (const name of REFLECTED_ATTRIBUTES) {
  Object.defineProperty(DocqacSuggestElement.prototype, name, {
    get(this: Element): string | undefined {
      return this.getAttribute(name) || undefined;
    },
    set(this: Element, value: string | string[] | null | undefined): void {
      setAttributes(this, { [name]: Array.isArray(value) ? JSON.stringify(value) : (value ?? undefined) });
    },
  });
}

if (globalThis.customElements && !customElements.get(TAG)) customElements.define(TAG, DocqacSuggestElement);

declare global {
  interface HTMLElementTagNameMap {
    [TAG]: DocqacSuggestElement;
  }
  interface GlobalEventHandlersEventMap extends Events {}
}

// Types only: with no export at run time, one bundle serves as a classic script, a module and the package's export.
export type { Backend, DocqacSuggestElement, Messages, Passage, Token };
