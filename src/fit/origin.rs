//! What a fit remembers of the data that it came from.

use crate::data::WeightKind;
use crate::data::equation::Direction;
use crate::data::outcome::Classes;
use crate::engine::chain::Chain;

/// See the module.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The classes of the outcome.
    pub classes: Classes,
    /// For each linear index, the directions that separate.
    pub separations: Vec<Vec<Direction>>,
    /// The directions that rule out classes.
    pub ruled_out: Vec<Direction>,
    /// The kind of weights, if there were any.
    pub weights: Option<WeightKind>,
    /// Whether there was an offset.
    pub offset: bool,
    /// Enough to tell one sample from another.
    pub fingerprint: Fingerprint,
}

/// See [`Origin::fingerprint`].
#[derive(Clone, Copy, Debug)]
pub struct Fingerprint {
    /// The number of rows in the views.
    pub rows: f64,
    /// A hash of the positions of those that were not used.
    pub dropped: f64,
    /// The weighted mean of the outcome.
    pub mean: f64,
    /// Its standard deviation.
    pub spread: f64,
}

impl Origin {
    /// That of a model on a scanned sample.
    pub fn of(chain: &Chain) -> Self {
        let sample = chain.sample;
        let (first, tally) = (&sample.equations[0], &sample.tally);
        let [mean, square] = tally.outcome.map(|sum| sum / first.regression.weight);
        let unit = first.basis.response_scale().recip();
        Self {
            classes: sample.classes.clone(),
            ruled_out: sample.ruled_out.directions.clone(),
            separations: (0..chain.blocks.len())
                .map(|k| chain.equation(k).separations.clone())
                .collect(),
            weights: sample.data.weights.as_ref().map(|weights| weights.kind),
            offset: sample.data.offset.is_some(),
            fingerprint: Fingerprint {
                rows: sample.total_rows(),
                dropped: tally.dropped,
                mean: sample.origin() + unit * mean,
                spread: unit * (square - mean * mean).max(0.0).sqrt(),
            },
        }
    }
}

impl Fingerprint {
    /// Whether two samples of equal size could be the same. Positions count only within equal views,
    /// so a sample matches a copy of itself that leaves out the missing rows.
    pub fn matches(&self, other: &Self) -> bool {
        let slack = 1e-9 * self.spread + 1e-13 * self.mean.abs();
        let same_rows = self.rows != other.rows || self.dropped == other.dropped;
        same_rows
            && (self.mean - other.mean).abs() <= slack
            && (self.spread - other.spread).abs() <= 1e3 * slack
    }
}
