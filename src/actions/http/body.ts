import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { SignalboxError } from '../../workflow/errors.ts';
import { LIMITS, OVER_LIMIT } from '../../workflow/limits.ts';

const UNPACKERS = new Map([
  ['gzip', unzipSync],
  ['x-gzip', unzipSync],
  ['deflate', unzipSync],
  ['br', brotliDecompressSync],
]);

function tooLarge(most: number): SignalboxError {
  const cause = most === LIMITS.resultBytes ? OVER_LIMIT.resultBytes : `it is over ${most} bytes`;
  return new SignalboxError('invalid', `The response is too large: ${cause}`);
}

/** Some servers, such as object stores, compress without being asked. */
function unpacked(bytes: Buffer, most: number, encoding = ''): Buffer {
  const unpack = UNPACKERS.get(encoding.toLowerCase());
  if (!unpack || bytes.length === 0) return bytes;
  try {
    return unpack(bytes, { maxOutputLength: most });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge(most) : error;
  }
}

export const isJson = (contentType = ''): boolean => /[/+]json\b/i.test(contentType);

/** JSON is UTF-8 whatever its header says, and so is text whose charset is unknown. */
function decoded(bytes: Buffer, contentType = ''): string {
  const charset = isJson(contentType) ? undefined : /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1];
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}

/** A response's body, which must be within the limit both as sent and as unpacked. */
export async function readText(
  body: AsyncIterable<Buffer>,
  headers: Record<string, string>,
  most: number = LIMITS.resultBytes,
): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    if ((bytes += chunk.length) > most) throw tooLarge(most);
    chunks.push(chunk);
  }
  return decoded(unpacked(Buffer.concat(chunks), most, headers['content-encoding']), headers['content-type']);
}
