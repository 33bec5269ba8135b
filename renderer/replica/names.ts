/** Of the IndexedDB database, and of the search index's folder. Changing it would orphan every stored replica. */
export function storageNameOf(workspaceId: string): string {
  return `replica-${workspaceId}`;
}
