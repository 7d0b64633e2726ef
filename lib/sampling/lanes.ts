/** Single chains within the sampler's state, where they lie side by side in packs. */

export const LANES = 16;

export interface Chain {
  /** The pack that it lies in. */
  pack: Float32Array;
  lane: number;
}

export function chainsIn(state: Float32Array, count: number): Chain[] {
  const length = (state.length / count) * LANES;
  return Array.from({ length: count }, (_, k) => ({
    pack: state.subarray(Math.floor(k / LANES) * length, (Math.floor(k / LANES) + 1) * length),
    lane: k % LANES,
  }));
}

/** The state of `count` chains that are copies of these, in turn. */
export function stateOf(chains: Chain[], count: number): Float32Array {
  const { length } = chains[0].pack;
  const state = new Float32Array((length * count) / LANES);
  for (const [k, copy] of chainsIn(state, count).entries()) {
    const { pack, lane } = chains[k % chains.length];
    for (let row = 0; row < length; row += LANES) copy.pack[row + copy.lane] = pack[row + lane];
  }
  return state;
}
