import { failure, type Result, success } from '#shared/result.ts';

function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}

/** Whether others on the network could read what is sent to this address. */
export function isInTheClear(address: string): boolean {
  const url = new URL(address);
  return url.protocol === 'http:' && !isLoopback(url);
}

/** Turns what a user typed into a base address with no trailing slash. With no scheme it is HTTPS, except on loopback. */
export function parseAddress(typed: string): Result<string> {
  const text = typed.trim();
  const hasScheme = text.includes('://');
  const bare = URL.parse(hasScheme ? text : `http://${text}`);
  const url = bare && !hasScheme && !isLoopback(bare) ? URL.parse(`https://${text}`) : bare;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    return failure('invalid', 'That is not a web address. It should look like https://server.example.');
  }
  if (url.username || url.password) return failure('invalid', 'Leave the user name and password out of the address.');
  return success(url.origin + url.pathname.replace(/\/+$/, ''));
}

/** Cleans a pasted token, key or id, and refuses what a header cannot carry. `what` names it in the error. */
export function parseHeaderValue(typed: string, what: string): Result<string> {
  const value = typed.trim().replace(/^bearer\s+/i, '');
  return /^[ -~]*$/.test(value)
    ? success(value)
    : failure('invalid', `The ${what} holds a line break or a character that is not plain ASCII. Copy it again.`);
}
