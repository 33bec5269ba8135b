export const outboxMethods = {};
export type OutboxEvents = Record<never, never>;
export type OutboxStates = Record<never, never>;
