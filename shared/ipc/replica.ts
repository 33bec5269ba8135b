export const replicaMethods = {};
export type ReplicaEvents = Record<never, never>;
export type ReplicaStates = Record<never, never>;
