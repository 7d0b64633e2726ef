import test from "ava";
import { Similarity } from "../../lib/phases/similarity.ts";

test("a pair without a machine is as near as the best way through a third point", (t) => {
  const edges = [
    [0, 1, 0.9],
    [1, 3, 0.2],
    [0, 2, 0.6],
    [2, 3, 1],
    [3, 4, 1],
  ].map(([a, b, weight]) => ({ a, b, weight }));
  const similarity = new Similarity({ edges, fiedler: [0, 0, 0, 0, 0] });
  t.deepEqual([similarity.near(0, 3), similarity.near(1, 3), similarity.near(0, 4)], [0.6, 0.2, 0]);
});
