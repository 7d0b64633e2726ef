/// The monomials x_{i₁} ⋯ x_{iₙ} with i₁ ≤ … ≤ iₙ, in lexicographic order.
#[derive(Clone, Copy)]
pub struct Monomials {
    /// The number of components in a cluster.
    pub variables: usize,
    pub rank: usize,
    /// If set, variables come in sites of this many, and a monomial takes at most one from each.
    pub distinct: Option<usize>,
}

impl Monomials {
    /// The first variable that may follow `previous`.
    pub(crate) fn after(&self, previous: usize) -> usize {
        self.distinct.map_or(previous, |site| (previous / site + 1) * site)
    }

    /// Visits all index tuples of `length`.
    pub(crate) fn visit(&self, length: usize, visitor: &mut dyn FnMut(&[usize])) {
        self.extend(&mut Vec::new(), length, visitor);
    }

    fn extend(&self, prefix: &mut Vec<usize>, length: usize, visitor: &mut dyn FnMut(&[usize])) {
        if prefix.len() == length {
            return visitor(prefix);
        }
        for variable in prefix.last().map_or(0, |&last| self.after(last))..self.variables {
            prefix.push(variable);
            self.extend(prefix, length, visitor);
            prefix.pop();
        }
    }

    /// The variables of each monomial, `rank` at a time.
    pub fn indices(&self) -> Vec<u32> {
        let mut indices = Vec::new();
        self.visit(self.rank, &mut |tuple| indices.extend(tuple.iter().map(|&index| index as u32)));
        indices
    }

    /// √(n! / Π kᵢ!) for each monomial, kᵢ being its exponents.
    pub fn weights(&self) -> Vec<f64> {
        let factorial = |n: usize| (1..=n).product::<usize>() as f64;
        let mut weights = Vec::new();
        self.visit(self.rank, &mut |tuple| {
            let repeats: f64 = tuple.chunk_by(|a, b| a == b).map(|run| factorial(run.len())).product();
            weights.push((factorial(self.rank) / repeats).sqrt());
        });
        weights
    }
}
