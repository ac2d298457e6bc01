import { versionedActionId } from '../../src/workflow/action-id.ts';
import type { Item } from './types.ts';

export type Action = Item<'GET actions'>;

export const findAction = (actions: Action[], name: string): Action | undefined =>
  actions.find(({ id }) => versionedActionId(id) === versionedActionId(name));
