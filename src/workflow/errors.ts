export type ErrorCode =
  'invalid' | 'not-found' | 'conflict' | 'unauthenticated' | 'forbidden' | 'unavailable';

/** A failure that the caller can act on. Its message is shown as it is, without a stack. */
export class SignalboxError extends Error {
  override name = 'SignalboxError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Signalbox's own errors are about bad input or a missing target, which trying again does not mend. */
export const isLasting = (error: unknown): error is SignalboxError =>
  error instanceof SignalboxError && error.code !== 'unavailable';

export function messageOf(error: unknown): string {
  // A connection tried on several addresses fails with an aggregate that has no message of its own.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message || error.name : String(error);
}
