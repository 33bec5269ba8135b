export const ireneMethods = {};
export type IreneEvents = Record<never, never>;
export type IreneStates = Record<never, never>;
