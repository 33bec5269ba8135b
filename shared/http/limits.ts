export const MAX_RESPONSE_BYTES = 64 * 2 ** 20;
export const MAX_EVENT_BYTES = 16 * 2 ** 20;
export const DEFAULT_TIMEOUT_MS = 30_000;
