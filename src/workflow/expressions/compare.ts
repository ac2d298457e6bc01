import type { Json } from '../json.ts';

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const VERSION = /^v?(\d+(?:\.\d+){2,})(-[\w.-]+)?(?:\+[\w.-]+)?$/;

/** A number, or text that spells one. */
export function asNumber(value: Json): number | undefined {
  if (typeof value === 'number') return value;
  const number = typeof value === 'string' && DECIMAL.test(value.trim()) ? Number(value) : NaN;
  return Number.isFinite(number) ? number : undefined;
}

const naturally = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

/** A pre-release comes before its release. */
function compareVersions(a: string, b: string): number | undefined {
  const [x, y] = [VERSION.exec(a), VERSION.exec(b)];
  if (!x || !y) return undefined;
  return naturally(x[1]!, y[1]!) || Number(!x[2]) - Number(!y[2]) || naturally(x[2] ?? '', y[2] ?? '');
}

/** Negative, zero or positive; undefined unless both are numbers or both are other text. */
export function compare(a: Json, b: Json): number | undefined {
  const [x, y] = [asNumber(a), asNumber(b)];
  if (x !== undefined || y !== undefined) return x === undefined || y === undefined ? undefined : x - y;
  if (typeof a !== 'string' || typeof b !== 'string') return undefined;
  return compareVersions(a, b) ?? (a < b ? -1 : Number(a > b));
}
