use tksvm_simd::{LANES, Random, Row, Streams};

/// Energy per site, length of the magnetisation per site, and two further invariants that are slow
/// wherever an order forms. The last two serve only to judge equilibration.
pub const OBSERVABLES: usize = 4;
pub type Observables = [[f64; LANES]; OBSERVABLES];

/// Sixteen chains at one temperature.
pub struct Pack {
    /// The degrees of freedom, laid out as the [`System`] likes.
    pub rows: Vec<Row>,
    /// The size of Metropolis proposals, in (0, 1].
    pub width: Row,
    pub temperature: f32,
    pub streams: Vec<Streams>,
}

/// A model that can be sampled.
pub trait System: Send + Sync {
    fn sites(&self) -> usize;

    /// Numbers per site in a sample.
    fn components(&self) -> usize;

    /// The length of [`Pack::rows`].
    fn rows(&self) -> usize;

    /// The length of [`Pack::streams`].
    fn streams(&self) -> usize;

    /// Draws a state at infinite temperature.
    fn randomize(&self, rows: &mut [Row], random: Random);

    /// One Monte Carlo step; `split` allows several threads. Returns the share of accepted
    /// proposals of size [`Pack::width`], if it made any.
    fn step(&self, pack: &mut Pack, split: bool) -> Option<Row>;

    fn observe(&self, rows: &[Row]) -> Observables;

    /// The energy per site of what `snapshot` writes, if that is the whole state.
    fn energy(&self, _sample: &[Row]) -> Option<[f64; LANES]> {
        None
    }

    /// Writes the sampled vectors, at unit length and in the lattice's order of sites.
    fn snapshot(&self, rows: &[Row], sample: &mut [Row], random: Random);
}
