import { expect, test } from 'vitest';
import { isInTheClear, parseAddress, parseHeaderValue } from '#electron/connections/address.ts';

test.each([
  ['https://server.example', 'https://server.example'],
  ['  HTTPS://Server.Example:443/ \r\n', 'https://server.example'],
  ['\uFEFFserver.example/api//', 'https://server.example/api'],
  ['server.example:80', 'https://server.example:80'],
  ['localhost:8735/', 'http://localhost:8735'],
  ['http://[::1]:8735/?tab=1#top', 'http://[::1]:8735'],
])('the address %j is %s', (typed, value) => {
  expect(parseAddress(typed)).toEqual({ ok: true, value });
});

test.each(['', 'two words', 'ftp://server.example', 'file:///etc', 'https://me:secret@server.example'])(
  '%j is refused',
  (typed) => {
    expect(parseAddress(typed)).toMatchObject({ ok: false, code: 'invalid' });
  },
);

test.each([
  ['http://127.0.0.2', false],
  ['http://localhost', false],
  ['https://server.example', false],
  ['http://127.0.0.1.server.example', true],
  ['http://localhost.server.example', true],
])('%s in the clear: %s', (address, expected) => {
  expect(isInTheClear(address)).toBe(expected);
});

test('a pasted token is cleaned, and one that would break its header is refused', () => {
  expect(parseHeaderValue(' Bearer abc.def\r\n', 'token')).toEqual({ ok: true, value: 'abc.def' });
  expect(parseHeaderValue('abc\r\nx-owner-id: other', 'token')).toMatchObject({ ok: false });
});
