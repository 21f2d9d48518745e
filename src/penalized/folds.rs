//! Which fold each row is in.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::buffer::Buffer;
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
        _ => Err(error!(TooLarge, "{count} folds are more than the limit of {MOST_FOLDS}")),
    }
}

/// The rows that are used, fold after fold and then in order; and where each fold ends. There are
/// none if no folds were asked for.
pub fn assign(penalty: &Penalty, weights: &[f64]) -> Result<(Buffer<usize>, Vec<usize>)> {
    if penalty.folds.is_none() && penalty.random_folds.is_none() {
        return Ok(Default::default());
    }
    let mut used = (0..weights.len()).filter(|&row| weights[row] > 0.0);
    let mut rows = Buffer::collect((0..used.clone().count()).map(|_| used.next().unwrap_or(0)))?;
    let ends: Vec<_> = match (&penalty.folds, penalty.random_folds) {
        (Some(folds), _) => {
            if let Some(row) = rows.iter().find(|&&row| folds.get(row).is_nan()) {
                return Err(error!(Data, "`folds` is NaN in row {} (counting from 1)", row + 1));
            }
            let label = |row: &usize| folds.get(*row) + 0.0;
            rows.sort_unstable_by(|a, b| label(a).total_cmp(&label(b)).then(a.cmp(b)));
            let folds = || rows.chunk_by(|a, b| label(a) == label(b));
            check_count(folds().count())?;
            folds()
                .scan(0, |end, fold| Some(*end + fold.len()).inspect(|own| *end = *own))
                .collect()
        }
        (None, random) => {
            let (count, seed) = random.unwrap_or_default();
            if count > rows.len() {
                return Err(error!(
                    Argument,
                    "{count} folds are more than the {} rows used",
                    rows.len()
                ));
            }
            rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
            let len = rows.len();
            let ends = (0..=count).map(|fold| len * fold / count);
            ends.clone()
                .zip(ends.clone().skip(1))
                .for_each(|(start, end)| rows[start..end].sort_unstable());
            ends.skip(1).collect()
        }
    };
    Ok((rows, ends))
}
