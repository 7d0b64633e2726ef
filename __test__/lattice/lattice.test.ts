import test from "ava";
import { CRYSTALS } from "../../lib/lattice/catalog.ts";
import { placeClusters } from "../../lib/lattice/clusters.ts";
import { shellBonds } from "../../lib/lattice/lattice.ts";

// Coordination numbers of the first shells, averaged over the sublattices.
const coordination = {
  chain: [2, 2],
  square: [4, 4, 4, 8],
  triangular: [6, 6, 6, 12],
  honeycomb: [3, 6, 3],
  kagome: [4, 4, 6],
  dice: [4],
  cubic: [6, 12, 8],
  fcc: [12, 6, 24],
  pyrochlore: [6, 12, 12],
};

test("shells have their textbook coordination", (t) => {
  for (const [name, numbers] of Object.entries(coordination))
    t.deepEqual(
      numbers.map((_, k) => (2 * shellBonds(CRYSTALS[name], k + 1).length) / CRYSTALS[name].basis.length),
      numbers,
      name,
    );
});

test("a lattice typed with three digits has the same shells", (t) => {
  const typed = {
    vectors: [
      [1, 0],
      [0.5, 0.866],
    ],
    basis: [
      [0, 0],
      [0.333, 0.333],
    ],
  };
  for (const shell of [1, 2, 3]) t.deepEqual(shellBonds(typed, shell), shellBonds(CRYSTALS.honeycomb, shell));
});

test("clusters tile, slide, wrap and stop at open boundaries", (t) => {
  const chain = (periodic) => ({ ...CRYSTALS.chain, size: [4], periodic: [periodic] });
  t.deepEqual(placeClusters(chain(true), [2], false), [
    [0, 1],
    [2, 3],
  ]);
  t.deepEqual(placeClusters(chain(false), [3], true), [
    [0, 1, 2],
    [1, 2, 3],
  ]);
  t.deepEqual(
    placeClusters(
      chain(true),
      [
        [0, 0],
        [-1, 0],
      ],
      false,
    ),
    [
      [0, 3],
      [1, 0],
      [2, 1],
      [3, 2],
    ],
  );
});
