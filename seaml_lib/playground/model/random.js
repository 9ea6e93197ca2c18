// Random numbers that are the same in every browser. Links depend on them, so they must never change.

/** Scrambles 32 bits, one to one. */
export function hash(number) {
  let bits = Math.imul(number ^ (number >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** `uniform()` draws from -1 to 1, and `normal()` from the standard normal distribution. */
export function randomNumbers(seed) {
  let counter = hash(seed + 1);

  function uniform() {
    const bits = hash(counter);
    counter += 1;
    return (bits + 0.5) / 2 ** 31 - 1;
  }

  // The Box-Muller transform.
  function normal() {
    const radius = Math.sqrt(-2 * Math.log((uniform() + 1) / 2));
    return radius * Math.cos(Math.PI * uniform());
  }

  return { uniform, normal };
}
