//! Multinomial logit: P(y = j) = exp(xβⱼ)/Σₖ exp(xβₖ), where the base class has β = 0.
//!
//! There is one index for each other class. Its score is 1[y = j] − pⱼ, and the information is
//! diag(p) − pp'.

use super::categories::{self, CATEGORICAL};
use super::estimator::{estimate, refuse};
use crate::data::Data;
use crate::data::block::Block;
use crate::data::outcome::{Classes, MAX_CLASSES};
use crate::data::sample::Sample;
use crate::engine::model::{Model, Separation, Terms};
use crate::error::Result;
use crate::fit::target::{Inputs, Target};
use crate::fit::{Family, Fit};
use crate::math::column::{At, Column, for_rows};
use crate::math::elementary::{exp_negative, ln};
use crate::math::simd::{Lanes, Simd};
use crate::options::{Group, Options};

pub(super) static MLOGIT: Family = Family {
    key: "mlogit",
    title: "Multinomial logit",
    model: |classes| Box::new(Multinomial { others: classes.others().collect() }),
    targets: &[
        Target::new("probability", probability).per_class(),
        Target::new("index", log_odds).per_class(),
    ],
    ..CATEGORICAL
};

/// Fits a multinomial logit. Each value of `y` is a class.
pub fn mlogit(data: &Data, options: &Options) -> Result<Fit> {
    refuse(&MLOGIT, "offset", data.offset.is_some())?;
    let honoured = [Group::Estimation, Group::Covariance, Group::Level, Group::Start, Group::Base];
    estimate(&MLOGIT, (data, options), &honoured, |sample, runner| {
        let mut fit = categories::fit(&MLOGIT, sample, runner)?;
        fit.record([("base", fit.classes()[fit.origin.classes.base])]);
        Ok(fit)
    })
}

/// Writes each index's probability. Returns the base's, the largest index, and ln Σ exp(index − it).
#[inline(always)]
fn softmax<S: Simd>(indices: &[Column], i: At<S>, out: &mut [Column]) -> [Lanes<S>; 3] {
    let mut top = i.splat(0.0);
    for index in indices {
        top = index.at(i).gt(top).pick(index.at(i), top);
    }
    let base = exp_negative(-top);
    let mut total = base;
    for (index, out) in indices.iter().zip(&mut *out) {
        out.set(i, exp_negative(index.at(i) - top));
        total = total + out.at(i);
    }
    let share = 1.0 / total;
    for out in &mut out[..indices.len()] {
        out.set(i, out.at(i) * share);
    }
    [base * share, top, ln(total)]
}

/// The index of a class, unless it is the base.
fn index_of(classes: &Classes, class: usize) -> Option<usize> {
    (class != classes.base).then(|| class - usize::from(class > classes.base))
}

fn probability(inputs: &Inputs, out: &mut [Column]) {
    let (layout, own) = (inputs.layout(), index_of(inputs.classes, inputs.class));
    let is_own = |k: usize| f64::from(own == Some(k));
    for_rows!(inputs.span, i => {
        // The slopes' columns hold the probabilities until they are written.
        let [base, ..] = softmax(inputs.indices, i, &mut out[1..]);
        let p = if let Some(own) = own { out[1 + own].at(i) } else { base };
        for k in 0..layout.linear {
            for l in 0..layout.linear {
                let (p_k, p_l) = (out[1 + k].at(i), out[1 + l].at(i));
                let bend = (is_own(k) - p_k) * (is_own(l) - p_l) - p_k * (f64::from(k == l) - p_l);
                out[layout.bend(k, l)].set(i, p * bend);
            }
        }
        for k in 0..layout.linear {
            out[1 + k].set(i, p * (is_own(k) - out[1 + k].at(i)));
        }
        out[0].set(i, p);
    });
}

/// The logarithm of a class's probability over the base's.
fn log_odds(inputs: &Inputs, out: &mut [Column]) {
    inputs.clear(out);
    if let Some(own) = index_of(inputs.classes, inputs.class) {
        out[0].clone_from(&inputs.indices[own]);
        out[1 + own].fill(1.0);
    }
}

struct Multinomial {
    /// The label of each index.
    others: Vec<f64>,
}

impl Model for Multinomial {
    fn equations(&self) -> &[usize] {
        &[0; MAX_CLASSES][..self.others.len()]
    }

    fn separation(&self) -> Separation {
        Separation::Outcomes
    }

    /// The constants that fit the classes' shares.
    fn start(&self, sample: &Sample) -> Vec<f64> {
        let (basis, weights, base) =
            (&sample.equations[0].basis, &sample.tally.classes, sample.classes.base);
        let mut theta = vec![0.0; self.others.len() * basis.kept().len()];
        let others =
            weights.iter().enumerate().filter(|(class, _)| *class != base && basis.has_intercept());
        for (own, (_, weight)) in theta.chunks_mut(basis.kept().len()).zip(others) {
            own[0] = (weight / weights[base]).ln();
        }
        theta
    }

    fn terms(&self, block: &Block, indices: &[Column], _: &[f64], out: &mut Terms) {
        let (loglik, rest) = out.columns.split_at_mut(1);
        let (scores, pairs) = rest.split_at_mut(indices.len());
        for_rows!(block.span, i => {
            let ([_, top, log_total], weight) = (softmax(indices, i, scores), out.weight.at(i));
            let mut pairs = pairs.iter_mut();
            for (k, own) in scores.iter().enumerate() {
                let weighted = weight * own.at(i);
                for (other, pair) in scores[..k].iter().zip(&mut pairs) {
                    pair.set(i, -weighted * other.at(i));
                }
                if let Some(pair) = pairs.next() {
                    pair.set(i, weighted * (1.0 - own.at(i)));
                }
            }
            let mut chosen = i.splat(0.0);
            for ((score, index), &label) in scores.iter_mut().zip(indices).zip(&self.others) {
                let is_own = block.roles.y.at(i).eq(label);
                chosen = is_own.pick(index.at(i), chosen);
                score.set(i, weight * (is_own.pick(1.0, 0.0) - score.at(i)));
            }
            loglik[0].set(i, weight * ((chosen - top) - log_total));
        });
    }
}
