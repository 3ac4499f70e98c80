import cors from '@fastify/cors';
import rateLimit from '@fastify/rate-limit';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { type Credential, Credentials, hasKeys } from '../../access/credentials.js';
import { Gate } from '../../access/gate.js';
import type { Caller } from '../../core/caller.js';
import { checkCollectionName } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import type { Store } from '../../core/store.js';
import { DEFAULT_RATE_LIMIT } from '../../infra/settings/access.js';
import type { Settings } from '../../infra/settings/settings.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Who may call the route. The default is `admin`. A `batch` route must call `admit` for each of its parts. */
    access?: 'open' | 'read' | 'admin' | 'batch';
  }
  interface FastifyInstance {
    /** The caller of one part of a batch, which counts towards the rate limit. Throws where they may read nothing. */
    admit(request: FastifyRequest, reply: FastifyReply, collection: string): Promise<Caller>;
  }
  interface FastifyRequest {
    /** Set on every route that is neither open nor a batch. */
    caller: Caller;
    credential: Credential;
  }
}

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i;
const SHORTEST_EXPOSED_KEY = 16;
/** Chromium keeps a preflight no longer than this. */
const PREFLIGHT_SECONDS = 7200;
const NO_CREDENTIAL: Credential = { kind: 'none' };

/** Call before listening. */
export function checkListenAddress(settings: Settings): void {
  if (LOOPBACK.test(settings.host)) return;
  const refusal = (cause: string, remedy: string): DocqacError =>
    new DocqacError('invalid_setting', `docqac will not listen on ${settings.host} with ${cause}. ${remedy}`);
  if (!hasKeys(settings)) throw refusal('no key set', 'Set --admin-key (DOCQAC_ADMIN_KEY), or listen on 127.0.0.1.');
  if ([settings.adminKey, ...settings.readKeys].some((key) => key && key.length < SHORTEST_EXPOSED_KEY)) {
    throw refusal('a key short enough to guess', `Give each key at least ${SHORTEST_EXPOSED_KEY} characters.`);
  }
}

/** Prevents DNS rebinding: with no key, a site whose name resolves to 127.0.0.1 would count as this machine. */
function checkHost({ hostname }: FastifyRequest): void {
  if (LOOPBACK.test(hostname)) return;
  throw new DocqacError('forbidden', 'With no key set, this server answers only as localhost. Set --admin-key.');
}

/** Browsers say where a request comes from, in `Sec-Fetch-Site` or at least in `Origin`; other clients send neither. */
function checkOrigin({ headers }: FastifyRequest, allowed: readonly string[]): void {
  const { origin, host, 'sec-fetch-site': site } = headers;
  if (site === 'same-origin' || site === 'none' || (origin === undefined && site === undefined)) return;
  if (origin && (allowed.includes(origin) || origin === `http://${host}` || origin === `https://${host}`)) return;
  throw new DocqacError('forbidden', 'Pages of another site may not call this server. List it in --allow-origins.');
}

type RateCheck = (request: FastifyRequest, reply: FastifyReply) => Promise<void>;

/** Readers behind one proxy share an address, so a token's holder is counted by name. */
function rateCheckOf(app: FastifyInstance, max: number): RateCheck {
  const count = app.createRateLimit({
    max,
    timeWindow: 1000,
    keyGenerator: ({ credential, ip }) =>
      credential.kind === 'token' ? `user ${credential.token.sub}` : `${credential.kind} ${ip}`,
  });
  return async (request, reply) => {
    const rate = await count(request);
    if (rate.isAllowed || !rate.isExceeded) return;
    reply.header('retry-after', 1);
    throw new DocqacError('rate_limited', `More than ${max} requests in a second. Slow down, or raise --rate-limit.`);
  };
}

/** Guards every route by its `config.access`, and sets `request.caller`. Call it before adding routes. */
export function addGuards(app: FastifyInstance, { settings, store }: { settings: Settings; store: Store }): void {
  const credentials = new Credentials(settings);
  const gate = new Gate(settings);
  const isKeyless = !hasKeys(settings);
  let checkRate: RateCheck;

  /** A keyless server's callers are all local, and a request without a credential is the admin's. */
  const isUnlimited = ({ kind }: Credential): boolean =>
    settings.rateLimit === undefined && (isKeyless || kind === 'admin-key');

  async function identify(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    request.credential = NO_CREDENTIAL;
    try {
      request.credential = await credentials.identify(request.headers);
    } finally {
      if (!isUnlimited(request.credential)) await checkRate(request, reply);
    }
  }

  async function guard(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    if (isKeyless) checkHost(request);
    const { access = 'admin' } = request.routeOptions.config;
    if (access === 'open' || request.is404) return;
    reply.header('cache-control', 'private, no-store');
    checkOrigin(request, settings.allowOrigins);
    await identify(request, reply);
    if (access === 'batch') return;
    const name = (request.params as { collection?: string }).collection;
    const collection = name === undefined ? undefined : store.collection(checkCollectionName(name));
    request.caller = await gate.admit(request.credential, collection);
    if (access === 'admin' && !request.caller.isAdmin) {
      throw new DocqacError('forbidden', 'This credential may only read. Send the admin key.');
    }
  }

  app.decorate('admit', async (request, reply, name) => {
    if (!isUnlimited(request.credential)) await checkRate(request, reply);
    return gate.admit(request.credential, store.collection(checkCollectionName(name)));
  });
  app.addHook('onClose', () => gate.close());
  app.decorateRequest('caller');
  app.decorateRequest('credential');
  if (settings.allowOrigins.length > 0) {
    const methods = ['GET', 'POST', 'PUT', 'DELETE'];
    app.register(cors, { origin: settings.allowOrigins, methods, maxAge: PREFLIGHT_SECONDS });
  }
  app.register(rateLimit, { global: false }).after(() => {
    checkRate = rateCheckOf(app, settings.rateLimit ?? DEFAULT_RATE_LIMIT);
    app.addHook('onRequest', guard);
    app.addHook('onError', (_request, reply, error, done) => {
      if (error instanceof DocqacError && error.code === 'unauthorised') reply.header('www-authenticate', 'Bearer');
      done();
    });
  });
}
