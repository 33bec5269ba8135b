/** A 53-bit hash. It stands for an id or a text where keeping the strings would cost ten times as much. */
export function hashText(text: string, seed: number): number {
  let low = seed ^ 0x811c9dc5;
  let high = Math.imul(seed, 0x27d4eb2f) + text.length;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = scramble(low ^ unit);
    high = scramble(high + low);
  }
  return (high >>> 11) * 2 ** 32 + (scramble(low ^ high) >>> 0);
}

function scramble(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
}
