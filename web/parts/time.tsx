import { type ReactNode, useEffect, useState } from 'react';
import { formatDuration } from '../../src/workflow/duration.ts';

/** The time, read again this often. With null it stands still. */
export function useNow(every: number | null): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (every === null) return undefined;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), every);
    return () => clearInterval(timer);
  }, [every]);
  return Date.now();
}

const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const RELATIVE = new Intl.RelativeTimeFormat('en');
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export const exactly = (at: string): string => EXACT.format(new Date(at));

/** The start of a day in the reader's time zone, or of a later one. */
export function startOf(day: string | undefined, daysLater = 0): string | undefined {
  if (!day) return undefined;
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  // A year that is still being typed is long ago.
  return date.getTime() >= 0 ? date.toISOString() : undefined;
}

/** "3 minutes ago", with the exact time as its tooltip. */
export function Time({ at }: { at: string }): ReactNode {
  const ahead = Date.parse(at) - useNow(20_000);
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  // A few seconds ahead is a clock that differs from the server's.
  const near = ahead > 5000 ? 'within a minute' : 'just now';
  return (
    <time dateTime={at} title={exactly(at)}>
      {unit ? RELATIVE.format(Math.round(ahead / unit[1]), unit[0]) : near}
    </time>
  );
}

/** Counts on until there is an end. */
export function Duration({ from, to }: { from: string | null; to: string | null }): ReactNode {
  const now = useNow(from !== null && to === null ? 1000 : null);
  if (from === null) return null;
  const span = Math.max(0, (to === null ? now : Date.parse(to)) - Date.parse(from));
  return (
    <span className="figure">
      {to === null && span < 60_000 ? `${Math.floor(span / 1000)}s` : formatDuration(span)}
    </span>
  );
}
