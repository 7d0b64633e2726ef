use crate::magnet::Scratch;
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
    /// A further field on each spin of a magnet, laid out like `rows`. Usually empty.
    pub(crate) tether: Vec<Row>,
    pub(crate) scratch: Scratch,
}

impl Pack {
    pub fn new(system: &dyn System, rows: Vec<Row>, width: Row, random: &mut Random) -> Self {
        let streams = (0..system.streams()).map(|_| Streams::new(Random(random.bits()))).collect();
        Self { rows, width, temperature: 0.0, streams, tether: Vec::new(), scratch: Scratch::default() }
    }

    /// All lanes share one width, which settles where half the proposals are accepted.
    pub(crate) fn tune(&mut self, accepted: Row) {
        let rate = accepted.0.iter().sum::<f32>() / LANES as f32;
        self.width = Row([(self.width.0[0] * (0.75 + 0.5 * rate)).clamp(1e-6, 1.0); LANES]);
    }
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

    /// The least energy, above zero, that one flip costs in a typical chain. Continuous spins have no gap.
    fn gap(&self, _rows: &[Row]) -> f32 {
        0.0
    }

    /// The energy per site of what `snapshot` writes, if that is the whole state.
    fn energy(&self, _sample: &[Row]) -> Option<[f64; LANES]> {
        None
    }

    /// The inverse of `snapshot`.
    fn load(&self, sample: &[Row], rows: &mut [Row]);

    /// Writes the sampled vectors, at unit length and in the lattice's order of sites.
    fn snapshot(&self, rows: &[Row], sample: &mut [Row], random: Random);
}
