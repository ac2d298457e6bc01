export function sqlState(error: unknown): string | undefined {
  const { code, severity } = error as { code?: string; severity?: string };
  return severity === undefined ? undefined : code;
}

export const isDuplicate = (error: unknown): boolean => sqlState(error) === '23505';

// Bad data, a broken constraint, a limit of the database.
const REFUSED_CLASSES = ['22', '23', '54'];

/** Whether the same statement would fail again. Anything else may be the connection or the server, and may pass. */
export function isRefusal(error: unknown): boolean {
  return error instanceof RangeError || REFUSED_CLASSES.includes(sqlState(error)?.slice(0, 2) ?? '');
}
