import type { Principal, Right } from '../access/rights.ts';
import { SignalboxError } from '../workflow/errors.ts';

/** What the person cannot see does not exist for them. */
export function visible<Found extends { project: string | null }>(
  principal: Principal,
  right: Right,
  found: Found | undefined,
  what: string,
): Found {
  if (!found || !principal.may('view', found.project)) {
    throw new SignalboxError('not-found', `There is no ${what}`);
  }
  principal.require(right, found.project);
  return found;
}

/** The projects to list from: the one asked for, else all that the person has the right in. */
export function projectsFor(
  principal: Principal,
  right: Right,
  project: string | undefined,
): string[] | undefined {
  if (project === undefined) return principal.projectsWith(right);
  principal.require(right, project);
  return [project];
}
