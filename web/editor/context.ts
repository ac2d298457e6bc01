import { createContext, use, useSyncExternalStore } from 'react';
import type { Action } from '../api/actions.ts';
import type { Schema } from '../forms/schema.ts';
import type { Draft, DraftState } from './draft.ts';

/** What the server accepts. */
export interface Format {
  /** The JSON Schema of all documents. */
  schema: Schema;
  actions: Action[];
}

export const EditorContext = createContext<(Format & { draft: Draft }) | undefined>(undefined);

export function useEditor(): Format & { draft: Draft } {
  return use(EditorContext)!;
}

/** A component follows only the parts that it names, so that a keystroke does not draw the graph again. */
export function useDraftState<Key extends keyof DraftState>(key: Key): DraftState[Key] {
  const { draft } = useEditor();
  return useSyncExternalStore(draft.subscribe, () => draft.state[key]);
}
