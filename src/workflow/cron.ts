import { Cron } from 'croner';
import { messageOf } from './errors.ts';

const DAY_MS = 86_400_000;

export function isTimezone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}

/** How far the zone's clocks are ahead of UTC at an instant. */
function offsetsOf(timeZone: string): (instant: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (instant) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(instant)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
}

/** When the zone's clocks first show this time or, if they skip it, a later one. */
function firstReached(shown: number, offsetAt: (instant: number) => number): number {
  const [before, after] = [offsetAt(shown - DAY_MS), offsetAt(shown + DAY_MS)];
  const offset = [before, after].find((one) => offsetAt(shown - one) === one);
  if (offset !== undefined) return shown - offset;
  let [early, late] = [shown - after, shown - before];
  while (late - early > 1) {
    const middle = Math.floor((early + late) / 2);
    if (offsetAt(middle) === before) early = middle;
    else late = middle;
  }
  return late;
}

/** The first instant after one, if there is any. */
export type Next = (after: number) => number | undefined;

/** Turns a series of times on a clock, each written as if in UTC, into the instants when a zone's clocks reach them. */
export function byTheClock(timezone: string, nextShown: Next): Next {
  const offsetAt = offsetsOf(timezone);
  return (after) => {
    for (let shown = nextShown(after + offsetAt(after)); shown !== undefined; shown = nextShown(shown)) {
      const instant = firstReached(shown, offsetAt);
      if (instant > after) return instant;
    }
    return undefined;
  };
}

export function take(count: number, next: Next, after: number): number[] {
  const instants: number[] = [];
  for (let last: number | undefined = after; instants.length < count && (last = next(last)) !== undefined;) {
    instants.push(last);
  }
  return instants;
}

const fieldsOf = (pattern: string): string[] => pattern.trim().split(/\s+/);

function isForEveryHour(pattern: string): boolean {
  const fields = fieldsOf(pattern);
  return /^([*?]|\*\/1|@hourly)$/i.test(fields[fields.length > 5 ? 2 : 1] ?? fields[0]!);
}

/** The instants after a time, in milliseconds. Every hour goes by elapsed time, and chosen hours by the clock. */
export function nextFirings(
  pattern: string,
  timezone: string | undefined,
  after: number,
  count: number,
): number[] {
  if (timezone === undefined || isForEveryHour(pattern)) {
    // Naming a zone, even UTC, makes the library many times slower.
    return new Cron(pattern, timezone === undefined ? { utcOffset: 0 } : { timezone })
      .nextRuns(count, new Date(after))
      .map((instant) => instant.getTime());
  }
  // Given a zone, the library repeats or drops the times of a pattern that has several in the hour that changes.
  const clockTimes = new Cron(pattern, { utcOffset: 0 });
  const next = byTheClock(timezone, (shown) => clockTimes.nextRun(new Date(shown))?.getTime());
  return take(count, next, after);
}

export function cronProblem(pattern: string): string | undefined {
  // The library would take a date, and fire once.
  if (pattern.includes(':')) return 'must be a cron pattern, such as "30 2 * * *" for 02:30';
  // With a year that has passed, it would be accepted and never fire.
  if (fieldsOf(pattern).length > 6) return 'must have five fields, or six with seconds first';
  try {
    return nextFirings(pattern, undefined, 0, 1).length > 0 ? undefined : 'never fires';
  } catch (error) {
    return `is not a cron pattern: ${messageOf(error).replace(/^Cron\w*: /, '')}`;
  }
}
