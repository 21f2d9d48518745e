//! Which fold each row is in.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::buffer::Buffer;
use crate::data::Vector;
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::options::Penalty;

/// The most folds.
const MOST_FOLDS: usize = 10_000;

/// Checks the options of cross-validation, for data with so many rows.
pub fn check(penalty: &Penalty, rows: usize) -> Result<()> {
    match (&penalty.folds, penalty.random_folds) {
        (Some(_), Some(_)) => Err(error!(Option, "`folds` and `random_folds` are both set")),
        (None, None) if penalty.measure.is_some() => {
            Err(error!(Option, "`measure` needs `folds` or `random_folds`"))
        }
        (Some(folds), _) if folds.len() != rows => {
            Err(error!(Argument, "`folds` has {} rows but `x` has {rows}", folds.len()))
        }
        (_, Some((count, _))) => check_count(count),
        _ => Ok(()),
    }
}

fn check_count(count: usize) -> Result<()> {
    match count {
        ..2 => Err(error!(Argument, "cross-validation needs two folds or more")),
        2..=MOST_FOLDS => Ok(()),
        _ => Err(error!(TooLarge, "there are more folds than the limit of {MOST_FOLDS}")),
    }
}

/// This process's rows that are used, fold after fold and then in order; and where each fold ends.
/// There are none if no folds were asked for.
pub fn assign(
    penalty: &Penalty,
    weights: &[f64],
    runner: &Runner,
) -> Result<(Buffer<usize>, Vec<usize>)> {
    let used = (0..weights.len()).filter(|&row| weights[row] > 0.0);
    let (folds, count) = match (&penalty.folds, penalty.random_folds) {
        (Some(labels), _) => by_label(labels, used.clone(), runner)?,
        (None, Some((count, seed))) => {
            (at_random(used.clone().count(), count, seed, runner)?, count)
        }
        (None, None) => return Ok(Default::default()),
    };
    // Each fold's next place starts where the one before ends, and so finishes at its own end.
    let (mut rows, mut ends) = (runner.scattered(folds.len())?, vec![0; count + 1]);
    folds.iter().for_each(|&fold| ends[fold as usize + 1] += 1);
    (1..count).for_each(|fold| ends[fold] += ends[fold - 1]);
    runner.each(used.zip(folds.iter()), |(row, &fold)| {
        rows[ends[fold as usize]] = row;
        ends[fold as usize] += 1;
    })?;
    ends.truncate(count);
    Ok((rows, ends))
}

/// The fold of each row that is `used`, and the number of folds.
fn by_label(
    labels: &Vector,
    used: impl Iterator<Item = usize> + Clone,
    runner: &Runner,
) -> Result<(Buffer<u32>, usize)> {
    let find = |known: &[f64], row: usize| {
        known.binary_search_by(|own| own.total_cmp(&(labels.get(row) + 0.0)))
    };
    let mut known = Vec::new();
    for row in used.clone() {
        if labels.get(row).is_nan() {
            return Err(error!(Data, "`folds` is NaN in row {} (counting from 1)", row + 1));
        }
        if let Err(place) = find(&known, row) {
            known.insert(place, labels.get(row) + 0.0);
            check_count(known.len().max(2))?;
        }
        runner.pace(row)?;
    }
    let (known, mut folds) = (runner.team.union(known)?, Buffer::zeros(used.clone().count())?);
    check_count(known.len())?;
    runner.fill(&mut folds, used.map(|row| find(&known, row).unwrap_or(0) as u32))?;
    Ok((folds, known.len()))
}

/// The fold of each of this process's `len` rows: the rows of all are shuffled, and dealt in turn.
fn at_random(len: usize, count: usize, seed: u64, runner: &Runner) -> Result<Buffer<u32>> {
    let [before, total] = runner.team.among(len)?;
    if count > total {
        return Err(error!(Argument, "{count} folds are more than the {total} rows used"));
    }
    let shuffle = Shuffle::new(total, seed);
    runner.collect((before..before + len).map(|row| (shuffle.place(row) % count) as u32))
}

/// A random order of some rows, in which any one's place can be found without the others'. It is a
/// Feistel network on a square that holds the rows, applied until it lands among them.
struct Shuffle {
    len: u64,
    side: u64,
    keys: [u64; 6],
}

impl Shuffle {
    fn new(len: usize, seed: u64) -> Self {
        let (mut draw, len) = (Xoshiro256PlusPlus::seed_from_u64(seed), len as u64);
        // A smaller square mixes poorly.
        let side = (len.isqrt() + 1).max(16);
        Self { len, side, keys: std::array::from_fn(|_| draw.next_u64()) }
    }

    fn place(&self, row: usize) -> usize {
        let round = |[left, right]: [u64; 2], key: &u64| {
            let mixed = (right ^ key).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let hash = (mixed ^ (mixed >> 31)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32;
            let moved = left + ((hash * self.side) >> 32);
            [right, moved.min(moved.wrapping_sub(self.side))]
        };
        let mut cell = [row as u64 / self.side, row as u64 % self.side];
        loop {
            cell = self.keys.iter().fold(cell, round);
            let place = cell[0] * self.side + cell[1];
            if place < self.len {
                return place as usize;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_gives_each_row_a_place_of_its_own() {
        for len in [1, 2, 255, 256, 257, 1000] {
            let shuffle = Shuffle::new(len, len as u64);
            let mut places = Vec::from_iter((0..len).map(|row| shuffle.place(row)));
            places.sort_unstable();
            assert!(places.into_iter().eq(0..len));
        }
    }

    #[test]
    fn two_neighbours_take_every_pair_of_places_equally_often() {
        let mut counts = [0.0; 100];
        for shuffle in (0..18_000).map(|seed| Shuffle::new(10, seed)) {
            counts[10 * shuffle.place(4) + shuffle.place(5)] += 1.0;
        }
        let pairs = (0..100).filter(|pair| pair % 11 != 0);
        let statistic: f64 = pairs.map(|pair| f64::powi(counts[pair] - 200.0, 2) / 200.0).sum();
        // The 99.9% point of χ² on 89 degrees of freedom.
        assert!(statistic < 136.0, "{statistic}");
    }
}
