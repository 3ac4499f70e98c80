const STATUS_BY_CODE = {
  invalid_input: 400,
  invalid_setting: 400,
  unauthorised: 401,
  forbidden: 403,
  not_found: 404,
  wrong_method: 405,
  conflict: 409,
  still_indexing: 409,
  too_large: 413,
  unsupported_format: 415,
  bad_range: 416,
  unreadable_file: 422,
  rate_limited: 429,
  internal: 500,
  damaged_data: 500,
  newer_format: 500,
  model_unavailable: 503,
  store_full: 503,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof STATUS_BY_CODE;

/** An error as it is stored, sent over HTTP or passed between processes. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

/** Every error that docqac raises on purpose. The message names the cause and the remedy. */
export class DocqacError extends Error {
  override readonly name = 'DocqacError';
  /** What an HTTP client is told. It differs from the message where that names a host or a path of the deployment. */
  readonly publicMessage: string;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions & { publicMessage?: string },
  ) {
    super(message, options);
    this.publicMessage = options?.publicMessage ?? message;
  }

  get status(): number {
    return STATUS_BY_CODE[this.code];
  }

  /** Whether the same input may succeed later. */
  get retryable(): boolean {
    return this.status === 503 || this.status === 429;
  }
}

/** Throws if `what` was written in a later format than the one this release supports. */
export function refuseNewerFormat(what: string, format: number, supported: number): void {
  if (format > supported) {
    const cause = `${what} has format ${format}, newer than the format ${supported} that this release reads.`;
    throw new DocqacError('newer_format', `${cause} It was left untouched. Upgrade docqac.`);
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is DocqacError {
  return error instanceof DocqacError && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function failureOf(error: unknown): Failure {
  return { code: error instanceof DocqacError ? error.code : 'internal', message: messageOf(error) };
}

/** For a loop over records: one that this release cannot read must not block the others. */
export function ignoreUnreadable(error: unknown): undefined {
  if (hasCode(error, 'newer_format') || hasCode(error, 'damaged_data')) return undefined;
  throw error;
}
