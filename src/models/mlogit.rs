//! Multinomial logit: P(y = j) = exp(xβⱼ)/Σₖ exp(xβₖ), where the base class has β = 0.
//!
//! There is one index for each other class. Its score is 1[y = j] − pⱼ, and the information is
//! diag(p) − pp'.

use super::shared::categories;
use super::shared::estimator::{USUAL, estimate, refuse};
use crate::data::Data;
use crate::data::block::Block;
use crate::data::equation::{Response, Shape};
use crate::data::outcome::{Classes, MAX_CLASSES};
use crate::data::sample::Sample;
use crate::engine::model::{Model, Separation, Terms};
use crate::engine::team::together;
use crate::error::Result;
use crate::fit::target::{Inputs, Target};
use crate::fit::{Family, Fit};
use crate::math::column::{At, Column, Span, for_rows};
use crate::math::elementary::{exp_negative, ln};
use crate::math::simd::{Lanes, Simd};
use crate::options::{Group, Options};

pub(crate) static MLOGIT: Family = Family {
    key: "mlogit",
    skims: true,
    title: "Multinomial logit",
    equations: &[Shape::on_x(Response::Unordered)],
    model: |classes| Box::new(Multinomial { others: classes.others().collect() }),
    targets: &[
        Target::new("probability", probability).per_class(),
        Target::new("index", log_odds).per_class(),
    ],
    ..USUAL
};

/// Fits a multinomial logit. Each value of `y` is a class.
pub fn mlogit(data: &Data, options: &Options) -> Result<Fit> {
    let honoured = [Group::Estimation, Group::Covariance, Group::Level, Group::Start, Group::Base];
    together(options.processes, || {
        refuse(&MLOGIT, "offset", data.offset.is_some())?;
        estimate(&MLOGIT, (data, options), &honoured, |sample, runner| {
            let mut fit = categories::fit(&MLOGIT, sample, runner)?;
            fit.record([("base", fit.classes()[fit.origin.classes.base])]);
            Ok(fit)
        })
    })
}

/// The index at position `k`, the base's being last, with any infinity that rules its class out.
#[inline(always)]
fn utility<S: Simd>([indices, far]: [&[Column]; 2], k: usize, i: At<S>) -> Lanes<S> {
    let index = if k < indices.len() { indices[k].at(i) } else { i.splat(0.0) };
    if k < far.len() { index + far[k].at(i) } else { index }
}

/// Writes each index's probability. Returns the base's, the largest index, and ln Σ exp(index − it).
#[inline(always)]
fn softmax<S: Simd>(
    columns @ [indices, _]: [&[Column]; 2],
    i: At<S>,
    out: &mut [Column],
) -> [Lanes<S>; 3] {
    let mut top = utility(columns, indices.len(), i);
    for k in 0..indices.len() {
        top = utility(columns, k, i).gt(top).pick(utility(columns, k, i), top);
    }
    let base = exp_negative(utility(columns, indices.len(), i) - top);
    let mut total = base;
    for (k, out) in out[..indices.len()].iter_mut().enumerate() {
        out.set(i, exp_negative(utility(columns, k, i) - top));
        total = total + out.at(i);
    }
    let share = 1.0 / total;
    for out in &mut out[..indices.len()] {
        out.set(i, out.at(i) * share);
    }
    [base * share, top, ln(total)]
}

/// The probability of each class, where every one has an index.
pub(crate) fn class_probabilities(span: &Span, indices: &[Column], out: &mut [Column]) {
    let mut far = vec![Column::filled(0.0); indices.len()];
    far.push(Column::filled(f64::NEG_INFINITY));
    for_rows!(span, i => softmax([indices, &far], i, out));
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
        let [base, ..] = softmax([inputs.indices, inputs.far], i, &mut out[1..]);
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
        if let (Some(far), Some(base)) = (inputs.far.get(own), inputs.far.last()) {
            // The odds of two classes that are both ruled out are not known.
            for_rows!(inputs.span, i => {
                let (lost, base_lost) = (far.at(i).lt(0.0), base.at(i).lt(0.0));
                let limit = lost.pick(f64::NEG_INFINITY, 0.0) + base_lost.pick(f64::INFINITY, 0.0);
                out[0].set(i, out[0].at(i) + limit);
            });
        }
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
        Separation::Classes(14.0)
    }

    /// The constants that fit the classes' shares.
    fn start(&self, sample: &Sample) -> Vec<f64> {
        let (basis, weights, base) =
            (&sample.equations[0].basis, &sample.tally.classes, sample.classes.base);
        let mut theta = vec![0.0; self.others.len() * basis.kept().len()];
        let others =
            weights.iter().enumerate().filter(|(class, _)| *class != base && basis.has_intercept());
        for (own, (_, weight)) in theta.chunks_mut(basis.kept().len().max(1)).zip(others) {
            own[0] = (weight / weights[base]).ln();
        }
        theta
    }

    fn terms(&self, block: &Block, indices: &[Column], _: &[f64], out: &mut Terms) {
        let (loglik, rest) = out.columns.split_at_mut(1);
        let columns = [indices, &block.far];
        let (scores, pairs) = rest.split_at_mut(indices.len());
        for_rows!(block.span, i => {
            let ([_, top, log_total], weight) = (softmax(columns, i, scores), out.weight.at(i));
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
            let mut chosen = utility(columns, indices.len(), i);
            for (k, (score, &label)) in scores.iter_mut().zip(&self.others).enumerate() {
                let is_own = block.roles.y.at(i).eq(label);
                chosen = is_own.pick(utility(columns, k, i), chosen);
                score.set(i, weight * (is_own.pick(1.0, 0.0) - score.at(i)));
            }
            loglik[0].set(i, weight * ((chosen - top) - log_total));
        });
    }
}
