import test from "ava";
import { analyze } from "../../lib/index.ts";
import { example, generator, heisenberg, linkLattice, near, repeat } from "../helpers.ts";

const texts = (phase) => phase.findings.map(({ text }) => text.replace(/ +\(γ.*/, ""));
const phaseAt = ({ points, phases }, wanted) => {
  const { phase } = points.find(({ parameters }) =>
    Object.entries(wanted).every(([name, value]) => Math.abs(parameters[name] - value) < 1e-9),
  );
  return phases.find(({ name }) => name === phase);
};

test.serial("the small kagome example has the paper's phases, hierarchy and formulas", async (t) => {
  const results = await analyze(example("kagome"));
  const Q = "Q_ab = ⟨S_a S_b − 1/3 δ_ab⟩";
  const T = "T_abc = ⟨S_a S_b S_c − 1/5 (S_a δ_bc + S_b δ_ca + S_c δ_ab)⟩";
  t.deepEqual(results.phases.map(texts), [[Q, T, "S₁ + S₂ + S₃ = 0"], ["S₁ + S₂ + S₃ = 0"], []]);
  t.deepEqual(results.hierarchy, [
    ["III", "II"],
    ["II", "I"],
  ]);
  t.true(results.points.some(({ phase }) => phase === null));

  const pair = (probe, a, b) =>
    results.probes.find(({ name }) => name === probe).pairs.find((each) => each.a === a && each.b === b);
  // Equations 19 and 20 of the paper, multiplied out.
  t.is(
    pair("cell-2", "I", "II").findings[0].text,
    "Q = ⟨Σᵢ Sᵢ⊗Sᵢ − 1/2 Σ_{i≠j} Sᵢ⊗Sⱼ⟩, symmetric and traceless",
  );
  t.is(
    pair("cell-3", "I", "Tinf").findings[0].text,
    "T = ⟨Σᵢ Sᵢ⊗Sᵢ⊗Sᵢ − 3/2 Σ_{i≠j} Sᵢ⊗Sᵢ⊗Sⱼ + Σ_{i≠j≠k} Sᵢ⊗Sⱼ⊗Sₖ⟩, symmetric and traceless",
  );
  near(t, pair("cell-2", "II", "Tinf").findings[0].gamma, -0.446, 0.02);
  const { crossOverSite, bondOverCross } = pair("cell-2", "I", "II").blockWeights;
  for (const ratio of [...crossOverSite.slice(1), ...bondOverCross.slice(1)]) near(t, ratio, -0.5, 0.01);
  const [cold, hot] = results.boundaries;
  t.like(cold, { decidedBy: "symmetry", placedBy: "correlation length" });
  t.like(hot, { decidedBy: "constraint" });
  t.true(cold.value > 0.0015 && cold.value < 0.007 && hot.value > 0.4 && hot.value < 10);
  t.deepEqual(
    hot.probes.map(({ name }) => name),
    ["cell-2"],
  );
});

test.serial("a sweep within the paramagnet has one phase and no finding", async (t) => {
  const results = await analyze({
    lattice: { name: "kagome", size: 18 },
    model: heisenberg,
    sweep: { T: { from: 2, to: 1000, count: 12, scale: "log" } },
  });
  t.deepEqual(
    results.phases.map(({ points }) => points.length),
    [12],
  );
  t.deepEqual(
    results.probes.flatMap(({ pairs }) => pairs.flatMap(({ findings }) => findings)),
    [],
  );
  t.regex(results.notes.join(), /cliques of 3\. From that, these probes were chosen: cell-1, bond-2\./);
});

test.serial("one cold point shows √3 × √3 at rank 1", async (t) => {
  const { probes } = await analyze({
    ...example("kagome-sqrt3"),
    lattice: { name: "kagome", size: 18 },
    sampling: {},
    probe: [{ cluster: [3, 3], rank: 1 }],
  });
  const [{ wave, text }] = probes[0].pairs[0].findings;
  t.like(wave, { vector: [1 / 3, 2 / 3], supercell: "√3 × √3" });
  t.is(text, "M = ⟨e^(−2πi q·R) (S₁ + e^(2πi·1/3) S₂ + e^(2πi·2/3) S₃)⟩,  q = (1/3, 2/3)");
});

test.serial("the Ising example finds its magnetisation and T_c", async (t) => {
  const { phases, boundaries } = await analyze(example("ising"));
  t.deepEqual(phases.map(texts), [["M = ⟨S⟩"], []]);
  near(t, boundaries[0].value / 2.26919, 1, 0.05);
});

test.serial("the XXZ pyrochlore has an order, two liquids and a nematic in two parameters", async (t) => {
  const sweep = { Jpm: [-0.9, -0.7, -0.3, -0.1, 0.1, 0.3, 0.4], T: [0.02, 0.05, 4, 10] };
  const results = await analyze({
    ...example("xxz-pyrochlore"),
    lattice: { name: "pyrochlore", size: 4 },
    sweep,
  });
  const [order, ice, liquid] = [0.4, -0.1, -0.9].map((Jpm) => phaseAt(results, { Jpm, T: 0.05 }));
  t.is(results.phases.length, 5);
  t.deepEqual(texts(order), ["M = ⟨Sˣʸ⟩"]);
  t.like(phaseAt(results, { Jpm: -0.9, T: 0.02 }), {
    character: "nematic",
    breaks: ["spin rotations about z"],
  });
  t.true(texts(ice).includes("Sᶻ₁ + Sᶻ₂ + Sᶻ₃ + Sᶻ₄ = 0"));
  t.true(texts(liquid).includes("Sˣ₁ + Sˣ₂ + Sˣ₃ + Sˣ₄ = 0,  Sʸ₁ + Sʸ₂ + Sʸ₃ + Sʸ₄ = 0"));
  t.true(results.notComparable.some((pair) => pair.includes(ice.name) && pair.includes(liquid.name)));
});

test.serial("the Kitaev point has a constraint and no dipolar order, and a field polarises it", async (t) => {
  const results = await analyze(example("kitaev-gamma"));
  t.deepEqual(
    texts(phaseAt(results, { h: 0, T: 0.01 })).slice(0, 3),
    [..."ᶻʸˣ"].map((a) => `S${a}₁ + S${a}₂ = const`),
  );
  const polarised = phaseAt(results, { h: 3, T: 0.01 });
  t.like(polarised.findings, [{ name: "induced moment", spontaneous: false }]);
  t.is(polarised, phaseAt(results, { h: 0, T: 10 }));
});

test.serial("a jump parts two phases of one symmetry, and a steep crossover does not", async (t) => {
  const sweep = { T: 1.8, h: [-0.3, -0.1, 0, 0.1, 0.3] };
  const model = { spin: "ising", exchange: [{ neighbor: 1, J: -1 }], field: "h" };
  const study = { lattice: { name: "square", size: 16 }, model, sweep, sampling: { samples: 128 } };
  for (const h of [sweep.h, sweep.h.filter(Boolean)]) {
    const { points, boundaries } = await analyze({ ...study, sweep: { ...sweep, h } });
    t.deepEqual(
      points.map(({ phase }) => phase),
      h.map((x) => (x < 0 ? "I" : x > 0 ? "II" : null)),
    );
    t.like(boundaries, [{ decidedBy: "jump", low: -0.1, high: 0.1 }]);
  }
  const free = await analyze({
    ...study,
    model: { ...model, exchange: [] },
    sweep: { T: 0.02, h: [-0.3, -0.1, 0.1, 0.3] },
  });
  t.is(free.phases.length, 1);
  t.regex(free.notes.join(), /Undecided between .*h = −0\.1 and .*h = 0\.1.*Points between/);
});

test.serial("the triangular Ising liquid is algebraic, and Néel order survives an odd size", async (t) => {
  const model = { spin: "ising", exchange: [{ neighbor: 1, J: 1 }] };
  const liquid = await analyze({
    lattice: { name: "triangular", size: 12 },
    model,
    sweep: { T: [0.05, 0.1, 0.2, 0.3, 0.4, 10] },
  });
  t.deepEqual(liquid.phases.map(texts), [["|S₁ + S₂ + S₃| = 1"], []]);
  t.is(liquid.phases[0].decay.kind, "algebraic");
  for (const exponent of liquid.phases[0].decay.exponents) near(t, exponent, 1 / 2, 0.1);
  const { phases } = await analyze({
    lattice: { name: "square", size: 15 },
    model,
    sweep: { T: [0.5, 1, 5] },
  });
  t.like(phases, [{ character: "Néel", isFrustratedBySize: true }, { character: "paramagnet" }]);
  t.deepEqual(
    phases[0].findings.map(({ wave }) => wave.vector),
    [[0.5, 0.5]],
  );
});

test("samples of a gauge theory show their plaquettes, with no probe given", async (t) => {
  const { uniform } = generator(1);
  const coin = () => (uniform() < 0.5 ? 1 : -1);
  // A link is the product of the signs at its two ends.
  const pureGauge = () => {
    const signs = repeat(64, coin);
    return signs.flatMap((sign, k) => [
      sign * signs[k - (k % 8) + ((k + 1) % 8)],
      sign * signs[(k + 8) % 64],
    ]);
  };
  const lattice = linkLattice;
  const { phases } = await analyze({ lattice, model: { spin: "ising" } }, [
    { parameters: { hot: 0 }, spins: repeat(100, pureGauge).flat() },
    { parameters: { hot: 1 }, spins: repeat(100 * 128, coin) },
  ]);
  t.deepEqual(phases.map(texts), [["S₁S₂S₃S₄ = 1"], []]);
  t.deepEqual(phases[0].findings[0].sites, [
    [0, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [1, 0, 1],
  ]);
});

const triangularInField = (sweep, seed) =>
  analyze({
    lattice: { name: "triangular", size: 24 },
    model: { exchange: [{ neighbor: 1, J: 1 }], field: [0, 0, "h"] },
    sweep,
    sampling: { samples: 320, seed },
  });

test.serial("an order that has just set in makes no phase of its own", async (t) => {
  const { points } = await triangularInField({ T: 0.05, h: [2.375, 2.5625, 2.75] }, 1);
  t.deepEqual(
    points.map(({ phase }) => phase),
    ["I", "I", "II"],
  );
});

test.serial("three spins near 120° in a weak field are not named collinear", async (t) => {
  const { phases } = await triangularInField({ T: 0.12, h: 0.5 }, 3);
  t.regex(phases[0].character, /^(Y state|period-3)$/);
  t.is(phases[0].state.geometry, "coplanar");
});

test.serial("a weak anisotropy splits no order, and its easy direction comes first", async (t) => {
  for (const [anisotropy, formula] of [
    [-0.003, "M = ⟨Sᶻ⟩"],
    [-0.0003, "M = ⟨Sᶻ⟩"],
    [0.003, "M = ⟨Sˣʸ⟩"],
  ]) {
    const { phases } = await analyze({
      lattice: { name: "cubic", size: 8 },
      model: { exchange: [{ neighbor: 1, J: -1 }], anisotropy },
      sweep: { T: [0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1, 1.2] },
      sampling: { samples: 128 },
    });
    t.deepEqual(
      phases.map((phase) => [phase.points.length, texts(phase)[0]]),
      [[8, formula]],
    );
  }
});

test.serial("a nematic breaks no symmetry on an easy axis, and does in an easy plane", async (t) => {
  const orderedPhase = async (anisotropy) => {
    const { phases } = await analyze({
      lattice: { name: "cubic", size: 8 },
      model: { exchange: [{ neighbor: 1, biquadratic: -1 }], anisotropy },
      sweep: { T: [0.1, 0.2, 0.3, 0.45, 1, 1.4] },
      sampling: { samples: 128 },
    });
    return phases[0];
  };
  const [axis, plane] = [await orderedPhase(-0.01), await orderedPhase(0.01)];
  t.deepEqual([axis.character, axis.breaks, texts(axis)], ["paranematic", undefined, ["Q = ⟨SᶻSᶻ⟩"]]);
  // Spin waves give 1 − ⟨SᶻSᶻ⟩ = (T/N) Σ 1/(|A| + Σ (2 − 2 cos qₐ)). Its error over 128 samples is 0.002.
  const steps = Array.from({ length: 8 }, (_, k) => 2 - 2 * Math.cos((Math.PI * k) / 4));
  const waves = steps.flatMap((x) => steps.flatMap((y) => steps.map((z) => 1 / (0.01 + x + y + z))));
  const expected = 1 - (0.1 / 512) * waves.reduce((a, b) => a + b);
  t.true(Math.abs(axis.findings[0].values[0] - expected) < 0.006);
  t.deepEqual([plane.character, plane.breaks], ["nematic", ["spin rotations about z"]]);
});

test.serial("a ferromagnet that tilts in a weak field has no order across it", async (t) => {
  for (const sweep of [
    { T: 0.5, h: [0.005, 0.01, 0.02, 0.03, 0.1] },
    { h: 0.02, T: [0.1, 0.3, 0.6, 0.9, 1.2] },
  ]) {
    const { phases } = await analyze({
      lattice: { name: "cubic", size: 8 },
      model: { exchange: [{ neighbor: 1, J: -1 }], field: [0, 0, "h"] },
      sweep,
      sampling: { samples: 128 },
    });
    t.is(phases[0].decay, undefined);
    t.deepEqual(phases.map(texts), [["m = ⟨Sᶻ⟩"]]);
  }
});
