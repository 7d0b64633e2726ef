/** Arithmetic on short lists. Anything large goes to the addon. */

export type Vector = ArrayLike<number> & Iterable<number>;
export type Matrix = number[][];

export function range(count: number): number[] {
  const numbers: number[] = [];
  for (let index = 0; index + 1 <= count; index++) numbers.push(index);
  return numbers;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function mean(values: Vector): number {
  let total = 0;
  for (let k = 0; k < values.length; k++) total += values[k];
  return total / values.length;
}

export const product = (values: number[]): number => values.reduce((a, b) => a * b, 1);

export const factorial = (n: number): number => product(range(n).map((k) => k + 1));

/** The mean square distance from the mean. */
export function variance(values: Vector): number {
  const centre = mean(values);
  let total = 0;
  for (let k = 0; k < values.length; k++) total += (values[k] - centre) ** 2;
  return total / values.length;
}

/** The value below which the share `level` of the values lies. */
export function quantile(values: Vector, level: number): number {
  return new Float64Array(values).sort()[Math.round(level * (values.length - 1))];
}

export function median(values: Vector): number {
  const sorted = new Float64Array(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export interface Estimate {
  mean: number;
  error: number;
}

/** The mean of independent values, and its standard error. */
export function estimate(values: Vector): Estimate {
  return { mean: mean(values), error: Math.sqrt(variance(values) / Math.max(1, values.length - 1)) };
}

export function dot(a: Vector, b: Vector): number {
  let total = 0;
  for (let k = 0; k < a.length; k++) total += a[k] * b[k];
  return total;
}

export const norm = (a: Vector): number => Math.sqrt(dot(a, a));

export function normalized(a: Vector): number[] {
  const length = norm(a);
  return Array.from(a, (x) => x / length);
}

/** With three components. */
export const inSpace = (a: Vector): number[] => range(3).map((k) => a[k] ?? 0);

export function largest(values: Iterable<number>): number {
  let top = 0;
  for (const value of values) top = Math.max(top, Math.abs(value));
  return top;
}

/** At least one piece, and all of one type. */
export function joined<T extends Float32Array | Float64Array | Uint32Array>(pieces: T[]): T {
  const all = new (pieces[0].constructor as new (length: number) => T)(
    sum(pieces.map(({ length }) => length)),
  );
  pieces.reduce((filled, piece) => (all.set(piece, filled), filled + piece.length), 0);
  return all;
}

/** The item with the highest score; the first of equals. */
export function best<T>(items: readonly T[], score: (item: T) => number): T {
  const scores = items.map(score);
  return items[scores.reduce((top, value, index) => (value > scores[top] ? index : top), 0)];
}

/** Orders lists by the first entry in which they differ. */
export const lexically = (a: number[], b: number[]): number => a.map((x, k) => x - b[k]).find(Boolean) ?? 0;

/** Every way to take one item from each list, the last list running fastest. */
export function combinations<T>(lists: T[][]): T[][] {
  return lists.reduce<T[][]>(
    (heads, list) => heads.flatMap((head) => list.map((item) => [...head, item])),
    [[]],
  );
}

/** Every (a, b) with a < b < count. */
export function pairsOf(count: number): [number, number][] {
  return range(count).flatMap((a) => range(count - a - 1).map((k): [number, number] => [a, a + 1 + k]));
}

export function groupBy<T>(items: Iterable<T>, key: (item: T) => string | number): T[][] {
  return [...Map.groupBy(items, (item) => key(item)).values()];
}

export const modulo = (value: number, period: number): number => ((value % period) + period) % period;

/** The distance from the nearest whole number, with its sign. */
export const folded = (value: number): number => value - Math.round(value);

/** A number with at most `digits` significant digits. */
export const rounded = (value: number, digits = 4): number => Number(value.toPrecision(digits));

export const diagonal = (entries: number[]): Matrix =>
  entries.map((x, a) => entries.map((_, b) => (a === b ? x : 0)));
export const identity = (size: number): Matrix => diagonal(range(size).map(() => 1));
export const transpose = <T>(m: T[][]): T[][] => m[0].map((_, b) => m.map((row) => row[b]));
export const apply = (m: Matrix, v: number[]): number[] => m.map((row) => dot(row, v));
export const scaled = (m: Matrix, factor: number): Matrix => m.map((row) => row.map((x) => x * factor));
export const plus = (m: Matrix, n: Matrix): Matrix => m.map((row, a) => row.map((x, b) => x + n[a][b]));

export function times(...factors: Matrix[]): Matrix {
  return factors.reduce((left, right) => {
    const columns = transpose(right);
    return left.map((row) => apply(columns, row));
  });
}

export function cross([a, b, c]: number[], [x, y, z]: number[]): number[] {
  return [b * z - c * y, c * x - a * z, a * y - b * x];
}

/** A matrix of up to 3 × 3, completed to 3 × 3 with `fill` on the diagonal. */
export function padded(m: Matrix, fill = 0): Matrix {
  return range(3).map((a) => range(3).map((b) => m[a]?.[b] ?? (a === b ? fill : 0)));
}

export const determinant = ([a, b, c]: Matrix): number => dot(a, cross(b, c));

/** Of a matrix of up to 3 × 3. */
export function inverse(m: Matrix): Matrix {
  const [a, b, c] = padded(m, 1);
  const whole = scaled(transpose([cross(b, c), cross(c, a), cross(a, b)]), 1 / determinant([a, b, c]));
  return m.map((_, row) => whole[row].slice(0, m.length));
}

/** Of a symmetric 3 × 3 matrix, the largest first: the roots of its characteristic cubic. */
export function eigenvalues([[xx, xy, xz], [, yy, yz], [, , zz]]: Matrix): number[] {
  const centre = (xx + yy + zz) / 3;
  const [x, y, z] = [xx - centre, yy - centre, zz - centre];
  const radius = Math.sqrt((x * x + y * y + z * z + 2 * (xy * xy + xz * xz + yz * yz)) / 6);
  const volume = x * y * z + 2 * xy * yz * xz - x * yz * yz - y * xz * xz - z * xy * xy;
  const angle = Math.acos(Math.max(-1, Math.min(1, volume / (2 * radius ** 3) || 0))) / 3;
  return [0, 2, 1].map((k) => centre + 2 * radius * Math.cos(angle + (2 * Math.PI * k) / 3));
}

export function isClose(m: Matrix, n: Matrix, tolerance: number): boolean {
  return m.every((row, a) => row.every((x, b) => Math.abs(x - n[a][b]) <= tolerance));
}

/** The k of the step from `nodes[k]` to the next that holds x. Beyond the ends, that of the nearest step. */
export const stepHolding = (nodes: number[], x: number): number =>
  Math.max(
    0,
    nodes.slice(0, -1).findLastIndex((node) => node <= x),
  );
