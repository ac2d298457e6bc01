import { InvalidArgumentError } from 'commander';
import { usageError } from './exit.ts';

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const wholeNumber =
  (least: number, most = 1_000_000) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };

export function nameAndValue(flag: string, option: string): [string, string] {
  const mark = flag.indexOf('=');
  // Not quoted, since it may be a secret.
  if (mark < 1) throw usageError(`${option} takes name=value`);
  return [flag.slice(0, mark), flag.slice(mark + 1)];
}
