export const errandsMethods = {};
export type ErrandsEvents = Record<never, never>;
export type ErrandsStates = Record<never, never>;
