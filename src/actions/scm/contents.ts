import { z } from 'zod';
import type { FileToWrite } from './commit.ts';
import { base64, eitherOf, filePath } from './fields.ts';

export const fileFields = {
  path: filePath,
  content: z.string().optional().describe('Text'),
  contentBase64: base64.optional().describe('In place of `content`, for any bytes'),
  executable: z.boolean().optional().describe('Default: as the file that it replaces, else false'),
};
type FileInput = z.output<z.ZodObject<typeof fileFields>>;

export const checkContent = eitherOf('content', 'contentBase64');

export function fileOf({ path, content, contentBase64, executable }: FileInput): FileToWrite {
  const bytes = content === undefined ? Buffer.from(contentBase64!, 'base64') : Buffer.from(content);
  return { path, bytes, isExecutable: executable };
}
