import { z } from 'zod';
import { type Page, pageOf, type PageRequest } from '../database/page.ts';
import { name } from '../workflow/format/fields.ts';

// A path and a query hold only text.

export const whole = (least: number, most = 2 ** 31 - 1): z.ZodType<number> =>
  z.preprocess(
    (text) => (typeof text === 'string' && /^\d+$/.test(text) ? Number(text) : text),
    z.int().min(least).max(most),
  );

export const flag = z.stringbool({ error: 'must be true or false' }).default(false);

export const id = z.guid('must be an id').toLowerCase();

export const instant = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'must be a date, or a date and time with its zone')
  .refine((text) => Date.parse(text) >= 0, 'must not be before 1970')
  .transform((text) => new Date(text).toISOString());

export const named = z.object({ name });

export const inProject = z.strictObject({ project: name.optional() });

export const creating = { onlyNew: flag.describe('Refuse with 409 if the name is taken') };

export function paging<Cursor extends z.ZodType<string>>(
  cursor: Cursor,
): { limit: z.ZodDefault<z.ZodType<number>>; cursor: z.ZodOptional<Cursor> } {
  return {
    limit: whole(1, 1000).default(100),
    cursor: cursor.optional().describe('The `next` of the page before'),
  };
}

export const byKey = paging(z.base64url('is not a cursor of this list'));
export const byPattern = (cursor: RegExp): ReturnType<typeof paging<z.ZodString>> =>
  paging(z.string().regex(cursor, 'is not a cursor of this list'));
export const byNumber = byPattern(/^\d{1,15}$/);

export function pageSchema<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

/** For a list that is small enough to be held whole. */
export function pageByKey<Item>(
  all: readonly Item[],
  keyOf: (item: Item) => (string | null | undefined)[],
  { limit, cursor = '' }: PageRequest,
): Page<Item> {
  const after = Buffer.from(cursor, 'base64url').toString();
  const rest = all
    .map((item) => ({ item, key: keyOf(item).join('\n') }))
    .filter(({ key }) => key > after)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const { items, next } = pageOf(rest, limit, ({ key }) => Buffer.from(key).toString('base64url'));
  return { items: items.map(({ item }) => item), next };
}

export const byName = ({
  project,
  name: own,
}: {
  project?: string | null;
  name: string;
}): (string | null | undefined)[] => [project, own];
