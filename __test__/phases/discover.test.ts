import test from "ava";
import { analyze } from "../../lib/index.ts";
import { example, heisenberg, near } from "../helpers.ts";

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
  t.deepEqual(results.phases.map(texts), [[Q, "S₁ + S₂ + S₃ = 0", T], ["S₁ + S₂ + S₃ = 0"], []]);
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
  t.true(cold.low < 0.004 && cold.high > 0.004 && hot.value > 0.4 && hot.value < 10);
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
  t.regex(results.notes.join(), /these were tried: site-1, .*3x3-1/);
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
  t.is(text, "M = Σ_R e^(2πi q·R) (S_A(R) + e^(2πi·2/3) S_B(R) + e^(2πi·1/3) S_C(R)),  q = (1/3, 2/3)");
});

test.serial("the Ising example finds its magnetisation and T_c", async (t) => {
  const { phases, boundaries } = await analyze(example("ising"));
  t.deepEqual(phases.map(texts), [["M = ⟨S⟩"], []]);
  near(t, boundaries[0].value / 2.26919, 1, 0.05);
});

test.serial("the XXZ pyrochlore has four phases in two parameters", async (t) => {
  const sweep = { Jpm: [-0.9, -0.7, -0.3, -0.1, 0.1, 0.3, 0.4], T: [0.02, 0.05, 4, 10] };
  const results = await analyze({
    ...example("xxz-pyrochlore"),
    lattice: { name: "pyrochlore", size: 4 },
    sweep,
  });
  const [order, ice, liquid] = [0.4, -0.1, -0.9].map((Jpm) => phaseAt(results, { Jpm, T: 0.02 }));
  t.is(results.phases.length, 4);
  t.deepEqual(texts(order), ["M = ⟨Sˣʸ₁ + Sˣʸ₂ + Sˣʸ₃ + Sˣʸ₄⟩"]);
  t.true(texts(ice).includes("Sᶻ₁ + Sᶻ₂ + Sᶻ₃ + Sᶻ₄ = 0"));
  t.true(texts(liquid).includes("Sˣ₁ + Sˣ₂ + Sˣ₃ + Sˣ₄ = 0,  Sʸ₁ + Sʸ₂ + Sʸ₃ + Sʸ₄ = 0"));
  t.true(results.notComparable.some((pair) => pair.includes(ice.name) && pair.includes(liquid.name)));
});

test.serial("the Kitaev point has a constraint and no dipolar order, and a field polarises it", async (t) => {
  const results = await analyze(example("kitaev-gamma"));
  t.deepEqual(texts(phaseAt(results, { h: 0, T: 0.01 })), ["Sᶻ₁ + Sᶻ₂ = 0"]);
  t.deepEqual(texts(phaseAt(results, { h: 3, T: 0.01 })), ["M = ⟨Sˣ₁ + Sʸ₁ + Sᶻ₁ + Sˣ₂ + Sʸ₂ + Sᶻ₂⟩"]);
});
