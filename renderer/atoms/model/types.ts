export const CONVERSATION_TYPES: readonly string[] = ['room', 'group', 'thread'];
export const FILE_TYPES: readonly string[] = ['file', 'image', 'video'];

export const CREATABLE_TYPES = ['task', 'note', 'project', 'person'] as const;
export type CreatableType = (typeof CREATABLE_TYPES)[number];
