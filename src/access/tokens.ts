import { errors, jwtVerify, SignJWT } from 'jose';
import { DocqacError, messageOf } from '../core/errors.js';
import type { RowName, TokenClaims } from '../core/token.js';

const ALGORITHM = 'HS256';
const DEFAULT_LIFE_SECONDS = 300;
const LONGEST_LIFE_SECONDS = 24 * 3600;
const CLOCK_TOLERANCE_SECONDS = 5;

export interface Token extends TokenClaims {
  expiresMs: number;
}

const isName = (value: unknown): boolean => typeof value === 'string' && value !== '';
const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);

function isRowName(value: unknown): boolean {
  const row = value as RowName;
  return isObject(row) && isName(row.index) && isName(row.id) && (row.routing === undefined || isName(row.routing));
}

const CLAIM_SHAPES = new Map<string, [shape: string, fits: (value: unknown) => boolean]>([
  ['sub', ["the user's name", isName]],
  ['collection', ["a collection's name", isName]],
  ['documents', ['a list of ids, each a string', (value) => Array.isArray(value) && value.every(isName)]],
  ['filter', ['a query clause', (value) => isObject(value) && Object.keys(value as object).length === 1]],
  ['row', ['{index, id, routing?}', isRowName]],
  ['digest', ['the digest that /v1/_row gave', isName]],
]);

const REGISTERED_CLAIMS = new Set(['iss', 'aud', 'exp', 'nbf', 'iat', 'jti']);

/** An unknown claim is refused: a misspelt `documents` would otherwise open the whole collection. */
function checkClaims(claims: Record<string, unknown>): void {
  const required = ['sub', claims.row ? 'row' : 'collection', ...('digest' in claims ? ['documents'] : [])];
  for (const name of new Set([...required, ...Object.keys(claims)])) {
    if (REGISTERED_CLAIMS.has(name)) continue;
    const [shape, fits] = CLAIM_SHAPES.get(name) ?? [];
    if (!fits) throw new Error(`docqac knows no "${name}" claim`);
    if (!fits(claims[name])) throw new Error(`the "${name}" claim must be ${shape}`);
  }
}

/** Signs a reader's token. Any JWT library can make the same: HS256 over these claims and an `exp`. */
export async function signToken(
  claims: TokenClaims,
  signingKey: string,
  lifeSeconds: number = DEFAULT_LIFE_SECONDS,
): Promise<string> {
  try {
    checkClaims({ ...claims });
  } catch (error) {
    throw new DocqacError('invalid_input', `The token cannot be signed: ${messageOf(error)}.`);
  }
  return new SignJWT({ ...claims })
    .setProtectedHeader({ alg: ALGORITHM })
    .setExpirationTime(Math.floor(Date.now() / 1000) + lifeSeconds)
    .sign(Buffer.from(signingKey));
}

/** Whether a bearer credential claims to be a docqac token. Such a credential is never sent to a cluster. */
export function looksLikeToken(credential: string): boolean {
  const parts = credential.split('.', 4);
  return parts.length === 3 && /"alg"\s*:\s*"(HS\d+|none)"/i.test(Buffer.from(parts[0], 'base64url').toString());
}

function causeOf(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'it has expired';
  if (error instanceof errors.JWSSignatureVerificationFailed)
    return "its signature is not from this server's signing key";
  return messageOf(error);
}

export async function verifyToken(token: string, signingKey: string): Promise<Token> {
  try {
    const { payload } = await jwtVerify<TokenClaims>(token, Buffer.from(signingKey), {
      algorithms: [ALGORITHM],
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
    checkClaims(payload);
    const expiresMs = 1000 * (payload.exp as number);
    if (expiresMs - Date.now() > 1000 * (LONGEST_LIFE_SECONDS + CLOCK_TOLERANCE_SECONDS)) {
      throw new Error('the "exp" claim must be in seconds, and at most a day away');
    }
    return { ...payload, expiresMs };
  } catch (error) {
    throw new DocqacError('unauthorised', `The token was refused: ${causeOf(error)}. Get a new one.`);
  }
}
