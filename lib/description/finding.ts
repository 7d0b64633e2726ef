import type { Formula } from "../formulas/write.ts";
import type { Site } from "../lattice/lattice.ts";

export interface WaveVector {
  /** In the reciprocal vectors of the study's cell. */
  vector: number[];
  /** The pairs ±q that one sample holds at once. */
  arms: number;
  /** Its equals by symmetry, one of each ±q. */
  star: number[][];
  /** Where it is not the same throughout: its value at each point of the phase. */
  drift?: number[][];
}

/** One line of a phase's description. */
export interface PhaseFinding extends Partial<Formula> {
  kind: "order" | "constraint";
  /** Such as "dipolar order". */
  name: string;
  text: string;
  latex: string;
  /** Of an order: whether it breaks a symmetry of the model. */
  spontaneous?: boolean;
  /** Of a spontaneous order: whether it follows from those before it. */
  secondary?: boolean;
  /** Where S₁, S₂, … sit: the study's cell, and then the sublattice. */
  sites?: Site[];
  wave?: WaveVector;
  /** What `values` are. */
  normalization?: string;
  /** The formula, as printed, at each point of the sweep. Outside its phase, an order counts only where it spans the lattice. */
  values: number[];
  /** Their median over the phase. */
  value: number;
  /** The probe whose machine against random spins has this finding, and the share of ‖C‖² that it accounts for. */
  probe?: string;
  explained?: number;
}
