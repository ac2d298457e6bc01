/** `shell` and `shell@v1` name the same action. */
export function versionedActionId(action: string): string {
  return action.includes('@') ? action : `${action}@v1`;
}

export const shortActionId = (action: string): string => action.replace(/@v1$/, '');
