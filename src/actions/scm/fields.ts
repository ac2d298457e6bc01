import { z } from 'zod';
import { httpUrl, name } from '../../workflow/format/fields.ts';

export const isName = (text: string): boolean => /^[\w.-]+$/.test(text) && !/^\.+$/.test(text);

const repoName = z
  .string()
  .min(1, { abort: true })
  .max(100, 'must be at most 100 characters')
  .refine(isName, 'may hold only letters, digits, ".", "_" and "-"; the owner goes in "owner"')
  .refine((text) => !/\.git$/i.test(text), 'must not end in ".git"');

const ownerName = name.refine(
  (text) => text.split('/').every(isName),
  'must be a user, an organisation or a group, such as platform or platform/tools',
);

export const addressSchema = z.object({ owner: ownerName.optional(), repo: repoName });

/** Git's rules for the name of a ref. */
export const branchName = name.refine(
  (text) => !/[ ~^:?*[\\]|\.\.|@\{|^[-/]|\/\/|(^|\/)\.|\.lock(\/|$)|[./]$|^(@|HEAD)$/.test(text),
  "is not a branch's name",
);

const partsOf = (path: string): string[] => path.split('/').filter((part) => part !== '' && part !== '.');

/** May name the repository's root, which reads as ''. */
export const folderPath = name
  .refine(
    (text) => !/^\/|\\/.test(text) && !partsOf(text).includes('..'),
    'must stay inside the repository: no leading "/", no ".." and no "\\"',
  )
  .refine(
    (text) => !partsOf(text).some((part) => /^(\.git[. ]*|git~1)$/i.test(part)),
    'must not lead into .git',
  )
  .overwrite((text) => partsOf(text).join('/'));

export const filePath = folderPath.refine((text) => text !== '', 'must name a file');

export const base64 = z
  .string()
  .overwrite((text) => text.replace(/\s/g, ''))
  .refine(
    (text) => /^[\w+/-]*={0,2}$/.test(text) && text.replace(/=+$/, '').length % 4 !== 1,
    'is not base64; plain text goes in "content"',
  );

const provider = name
  .optional()
  .describe('The connection of this name, else the only one of this type. Default: the only Git connection');
const owner = ownerName.optional().describe("Default: the connection's owner, else the token's user");

/** The three ways to name a repository. */
export const targetFields = {
  provider,
  owner,
  repo: z
    .union([
      repoName,
      z.strictObject({ provider, owner, repo: repoName, defaultBranch: branchName.optional() }),
    ])
    .optional()
    .describe('Its name, or `{ provider, owner, repo, defaultBranch }`'),
  repoUrl: httpUrl.optional().describe("In place of `owner` and `repo`. It must be on a connection's host"),
};
export type Target = z.output<z.ZodObject<typeof targetFields>>;

export const branchFields = {
  branch: branchName.optional().describe('Made if it is missing. Default: the default branch'),
  defaultBranch: branchName.optional().describe("Where a new branch starts. Default: the repository's own"),
};

export const linksOutput = z.array(z.object({ title: z.string(), url: z.string() }));

/** Checks that an input has one of two keys, and not both. */
export const eitherOf =
  (key: string, other: string) =>
  ({ value, issues }: z.core.ParsePayload<Record<string, unknown>>): void => {
    const input = value[key];
    if ((input === undefined) !== (value[other] === undefined)) return;
    const message = input === undefined ? `is required without "${other}"` : `cannot go with "${other}"`;
    issues.push({ code: 'custom', path: [key], message, input });
  };

/** An action's input that names one repository. */
export function inRepository<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<typeof targetFields & Shape, z.core.$strict> {
  return z.strictObject({ ...targetFields, ...shape }).check(eitherOf('repo', 'repoUrl'));
}
