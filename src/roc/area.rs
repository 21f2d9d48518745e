//! The area under a ROC curve and its variance, from the sorted scores of each class.
//!
//! A higher score points to y = 1. A row's *placement* is the share of the other class that it is
//! rightly ordered against, with ties counting half. The area is the mean placement of either class,
//! and its variance is the sum of the two means' variances (DeLong, DeLong and Clarke-Pearson 1988).

use std::ops::Range;

use crate::buffer::Buffer;
use crate::engine::runner::Runner;
use crate::engine::sort::{self, Item, sort};
use crate::error::Result;

/// The scores of one class, from the highest.
#[derive(Default)]
pub struct Class {
    /// The complement of each one's [`sort::key`].
    keys: Buffer<u64>,
    /// The row of each, if the rows matter.
    pub rows: Buffer<u32>,
    /// The weight of each, unless all are 1.
    pub weights: Buffer<f64>,
    /// Their total.
    pub weight: f64,
}

impl Class {
    /// Sorts the scores of `len` rows. `weight` is given if the rows matter.
    pub fn new(
        rows: impl Iterator<Item = (usize, f64)>,
        len: usize,
        weight: Option<&dyn Fn(usize) -> f64>,
        runner: &Runner,
    ) -> Result<Self> {
        let Some(weight) = weight else {
            let mut keys = Buffer::zeros(len)?;
            runner.fill(&mut keys, rows.map(|(_, score)| !sort::key(score)))?;
            return Self::of_keys(keys, runner);
        };
        let mut items = Buffer::<Item>::zeros(len)?;
        let item = |(row, score)| Item { key: !sort::key(score), row: row as u32, tag: 0 };
        runner.fill(&mut items, rows.map(item))?;
        sort(&mut items, &mut runner.scattered(len)?, runner)?;
        let weights = runner.collect(items.iter().map(|item| weight(item.row as usize)))?;
        Ok(Self {
            keys: runner.collect(items.iter().map(|item| item.key))?,
            rows: runner.collect(items.iter().map(|item| item.row))?,
            weight: weights.iter().sum(),
            weights,
        })
    }

    fn of_keys(mut keys: Buffer<u64>, runner: &Runner) -> Result<Self> {
        let len = keys.len();
        sort(&mut keys, &mut runner.scattered(len)?, runner)?;
        Ok(Self { keys, weight: len as f64, ..Self::default() })
    }
}

/// The rows that share one score.
pub struct Tie {
    /// The score.
    pub score: f64,
    /// Their places among the zeros and among the ones.
    pub places: [Range<usize>; 2],
    /// The weight of each class above the score, and that at it or above.
    pub above: [[f64; 2]; 2],
}

/// Visits each score of the zeros and the ones, from the highest. `pace` hears how many are done.
#[inline(always)]
pub fn each_tie<E>(
    classes: &[Class; 2],
    pace: impl Fn(usize) -> std::result::Result<(), E>,
    mut visit: impl FnMut(&Tie),
) -> std::result::Result<(), E> {
    let (keys, weights) = (
        classes.each_ref().map(|own| &own.keys[..]),
        classes.each_ref().map(|own| &own.weights[..]),
    );
    let key = |class: usize, place: usize| keys[class].get(place).copied().unwrap_or(u64::MAX);
    let mut tie = Tie { score: 0.0, places: [0..0, 0..0], above: [[0.0; 2]; 2] };
    let mut count = 0;
    while tie.places[0].end + tie.places[1].end < keys[0].len() + keys[1].len() {
        let next = key(0, tie.places[0].end).min(key(1, tie.places[1].end));
        for (class, weights) in weights.into_iter().enumerate() {
            let start = tie.places[class].end;
            // Which class comes next is a toss of a coin, so the first row takes no branch.
            let mut end = start + usize::from(key(class, start) == next);
            while key(class, end) == next {
                end += 1;
            }
            let (before, own) =
                (tie.above[class][1], weights.get(start..end).filter(|_| !weights.is_empty()));
            let after = own.map_or(end as f64, |own| before + own.iter().sum::<f64>());
            (tie.places[class], tie.above[class]) = (start..end, [before, after]);
        }
        tie.score = sort::value(!next);
        visit(&tie);
        pace(count)?;
        count += 1;
    }
    Ok(())
}

impl Tie {
    /// The placement of a zero and of a one, given one over each class's weight.
    #[inline(always)]
    pub fn placements(&self, [zeros, ones]: [f64; 2]) -> [f64; 2] {
        let [of_zeros, of_ones] = self.above.map(|[before, after]| 0.5 * (before + after));
        [of_ones * ones, 1.0 - of_zeros * zeros]
    }
}

/// Sums over one class of a value v with weights w: Σw·v, then Σu, Σu·v and Σu·v², where u is w for
/// counts and otherwise w², over the square of their total.
pub type Moments = [f64; 4];

/// The mean of the values and its variance, over both classes.
pub fn mean_and_variance(moments: [Moments; 2], classes: &[Class; 2], repeated: bool) -> [f64; 2] {
    let mean = moments[1][0] / classes[1].weight;
    let variance = |([_, ones, first, second], class): (Moments, &Class)| {
        let count = if repeated { class.weight } else { class.keys.len() as f64 };
        let squares = (second - mean * (2.0 * first - mean * ones)).max(0.0);
        if count > 1.0 { squares * count / (count - 1.0) } else { f64::NAN }
    };
    [mean, moments.into_iter().zip(classes).map(variance).sum()]
}

/// Adds a value with its w and its u.
#[inline(always)]
pub fn add(moments: &mut Moments, value: f64, [weight, mass]: [f64; 2]) {
    let terms = [weight * value, mass, mass * value, mass * value * value];
    moments.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// The area and its variance.
pub fn area(classes: &[Class; 2], repeated: bool, runner: &Runner) -> Result<[f64; 2]> {
    let (mut moments, inverses) = ([[0.0; 4]; 2], classes.each_ref().map(|own| own.weight.recip()));
    let weights = classes
        .each_ref()
        .map(|own| Some(&own.weights[..]).filter(|own| !(repeated || own.is_empty())));
    let visit = |tie: &Tie| {
        for (class, placement) in tie.placements(inverses).into_iter().enumerate() {
            let weight = tie.above[class][1] - tie.above[class][0];
            let (places, inverse) = (tie.places[class].clone(), inverses[class]);
            let squares = |own: &[f64]| own[places].iter().map(|own| (own * inverse).powi(2)).sum();
            let mass = weights[class].map_or(weight * inverse * inverse, squares);
            add(&mut moments[class], placement, [weight, mass]);
        }
    };
    each_tie(classes, |count| runner.pace(count), visit)?;
    let [mean, variance] = mean_and_variance(moments, classes, repeated);
    Ok([mean.clamp(0.0, 1.0), variance])
}

/// The area for some checked rows, or NaN if they have one class.
pub fn auc(y: &[f64], scores: &[f64], weights: &[f64], runner: &Runner) -> Result<f64> {
    let class = |label: f64| {
        let rows = scores.iter().copied().enumerate().filter(move |(row, _)| y[*row] == label);
        Class::new(rows.clone(), rows.count(), Some(&|row| weights[row]), runner)
    };
    let classes = [class(0.0)?, class(1.0)?];
    Ok(if classes.iter().any(|own| own.weight == 0.0) {
        f64::NAN
    } else {
        area(&classes, true, runner)?[0]
    })
}
