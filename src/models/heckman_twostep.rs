//! Heckman's selection model by two steps (Heckman 1979; Greene 1981 for the covariance).
//!
//! A probit gives γ, and with it the Mills ratio h = φ(zγ)/Φ(zγ) and d = h(h + zγ). On the selected
//! rows, least squares of y on A = [X h] gives β and λ = ρσ. Then
//!
//! ```text
//! σ² = mean(e²) + λ²·mean(d)
//! V  = (A'A)⁻¹ [A' diag(σ² − λ²d) A + λ² F Vγ F'] (A'A)⁻¹,   F = A' diag(d) Z
//! ```
//!
//! Sandwiches come from the two steps' stacked equations: the probit's scores, and A'e = 0.

use nalgebra::{DMatrix, DVector};

use super::binary::Binary;
use super::selection::{self, SecondStep, first_step};
use super::{SOLVED, estimate};
use crate::covariance::Solution;
use crate::data::Data;
use crate::data::block::Block;
use crate::data::sample::{Response, Sample};
use crate::engine::likelihood::Likelihood;
use crate::engine::model::{Constant, Model, Terms};
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::fit::{Family, Fit, NoteKind};
use crate::math::column::{Column, for_rows, sum_rows};
use crate::math::gram::{cross, gram};
use crate::math::ldl::inverse;
use crate::math::normal::log_cdf;
use crate::options::Options;
use crate::text::significant;

pub(super) static TWOSTEP: Family = Family {
    key: "heckman:twostep",
    title: "Heckman selection model, two steps",
    errors: "corrected for the first step",
    sides: selection::SIDES,
    outcome: &Binary::Selected,
    response: Response::Selected,
    model: &Stacked,
    expected: None,
    is_likelihood: false,
    targets: selection::targets!([mean, q, lambda] => mean, q, lambda),
};

/// Fits Heckman's selection model by two steps. `y` and `x` are read only where `selected` is 1.
pub fn heckman_twostep(data: &Data, options: &Options) -> Result<Fit> {
    estimate(&TWOSTEP, (data, options), SOLVED, fit)
}

/// The sums of the second step, in which y is the working response.
struct Moments {
    /// The Gram matrix of [`SecondStep::columns`].
    gram: Vec<f64>,
    /// A' diag(d) A.
    shrunk: DMatrix<f64>,
    /// [A y]' diag(d) Z: F, and one more row.
    link: DMatrix<f64>,
    /// Σ d.
    shrinkage: f64,
}

fn moments(second: &SecondStep, runner: &Runner, z_width: usize) -> Result<Moments> {
    let (size, k) = (second.size(), second.width + 1);
    let shrunk_at = size * size;
    let link_at = shrunk_at + k * k;
    let last = link_at + (k + 1) * z_width;
    let sums = runner.sum(&second.pass(last + 1), &|block, scratch, sums| {
        let (columns, d) = second.columns(block, scratch, sums);
        let (span, z) = (&block.span, block.frames[1].design());
        gram(span, &columns[..k], Some(d), &mut sums[shrunk_at..], k);
        cross(span, &columns[..=k], z, d, &mut sums[link_at..], z_width);
        sums[last] += sum_rows!(span, i => d.at(i));
        Ok(())
    })?;
    let mut shrunk = DMatrix::from_row_slice(k, k, &sums[shrunk_at..link_at]);
    shrunk.fill_upper_triangle_with_lower_triangle();
    let link = DMatrix::from_row_slice(k + 1, z_width, &sums[link_at..last]);
    Ok(Moments { gram: sums[..shrunk_at].to_vec(), shrunk, link, shrinkage: sums[last] })
}

/// The matrix over β, γ, λ that has these blocks over (β, λ) and γ.
fn in_reported_order([[own, right], [below, gamma]]: [[&DMatrix<f64>; 2]; 2]) -> DMatrix<f64> {
    let (k, len) = (own.nrows(), own.nrows() + gamma.nrows());
    let stacked = |i: usize| if i + 1 == len { k - 1 } else { i + usize::from(i + 1 >= k) };
    DMatrix::from_fn(len, len, |i, j| match (stacked(i), stacked(j)) {
        (i, j) if i < k && j < k => own[(i, j)],
        (i, j) if i < k => right[(i, j - k)],
        (i, j) if j < k => below[(i - k, j)],
        (i, j) => gamma[(i - k, j - k)],
    })
}

fn fit(mut sample: Sample, runner: &Runner) -> Result<Fit> {
    let probit = first_step(&mut sample, runner)?;
    let second = SecondStep::new(&sample, &probit.theta);
    let (size, k, z_width) = (second.size(), second.width + 1, probit.theta.len());
    let Moments { gram, shrunk, link, shrinkage } = moments(&second, runner, z_width)?;
    second.check_identified(&gram)?;

    let outcome = &sample.equations[0];
    let unit = outcome.basis.response_scale().recip();
    let inverse_gram = inverse(DMatrix::from_fn(k, k, |i, j| gram[i * size + j]));
    let products = DVector::from_column_slice(&gram[k * size..][..k]);
    let solution = &inverse_gram * &products;
    let squares = (gram[k * size + k] - solution.dot(&products)).max(0.0);
    let lambda = unit * solution[k - 1];
    let raw_sigma =
        unit * ((squares + solution[k - 1].powi(2) * shrinkage) / outcome.regression.weight).sqrt();
    // Beyond |ρ| = 1 some rows would have a negative variance.
    let sigma = raw_sigma.max(lambda.abs());

    // How (β, λ) moves with γ: on average, and in this sample, where h·e moves too.
    let gamma_covariance = probit.covariance();
    let expected = &inverse_gram * link.rows(0, k) * lambda;
    let with_residuals = (link.row(k) - solution.transpose() * link.rows(0, k)) * unit;
    let observed = &expected - inverse_gram.column(k - 1) * with_residuals;
    let between = &expected * &gamma_covariance;
    let own = &inverse_gram * sigma.powi(2)
        - &inverse_gram * shrunk * &inverse_gram * lambda.powi(2)
        + &between * expected.transpose();
    let beta = outcome.basis.response_coefficients(&solution.as_slice()[..k - 1]);
    let solution = Solution {
        theta: [&beta, &probit.theta, &[lambda][..]].concat(),
        covariance: in_reported_order([
            [&own, &between],
            [&between.transpose(), &gamma_covariance],
        ]),
        bread: Some(in_reported_order([
            [&inverse_gram, &(observed * &gamma_covariance)],
            [&DMatrix::zeros(z_width, k), &gamma_covariance],
        ])),
        flat: probit.flat.iter().map(|column| column + k - 1).collect(),
        least_squares: false,
    };

    let mut fit = Fit::new(&TWOSTEP, &Likelihood::new(&sample, &Stacked, runner), solution)?;
    fit.record([
        ("iterations", probit.iterations as f64),
        ("sigma", sigma),
        ("rho", lambda / sigma),
        ("raw_sigma", raw_sigma),
        ("raw_rho", lambda / raw_sigma),
    ]);
    fit.test_slopes(None);
    fit.test_selection("Wald test of lambda = 0");
    fit.note_exact(outcome.regression.is_exact() || outcome.rows <= k as f64);
    if sigma > raw_sigma {
        let text = format!(
            "The two steps give rho = {} and sigma = {}. A correlation cannot lie there, so rho is \
             taken as {} and sigma as |lambda|{}.",
            significant(lambda / raw_sigma, 7),
            significant(raw_sigma, 7),
            lambda.signum(),
            if fit.robust { "" } else { ", in the standard errors too" }
        );
        fit.note(NoteKind::RhoOutOfRange, text);
    }
    second.note_exclusion(&gram, &mut fit);
    Ok(fit)
}

/// The two steps' equations as scores. They have no likelihood, and nothing reads their information.
struct Stacked;

impl Model for Stacked {
    fn equations(&self) -> &[usize] {
        &[0, 1]
    }

    fn constants(&self) -> &[Constant] {
        &[Constant::Lambda]
    }

    fn terms(&self, block: &Block, indices: &[Column], constants: &[f64], out: &mut Terms) {
        let lambda = constants[0];
        for_rows!(block.span, i => {
            let side = block.roles.side.at(i);
            let mills = log_cdf(side * indices[1].at(i)).mills;
            let residual = block.roles.y.at(i) - indices[0].at(i) - lambda * mills;
            let residual = side.gt(0.0).pick(residual, 0.0);
            let none = i.splat(f64::NAN);
            out.set(i, none, [residual, side * mills, residual * mills], [none; 6]);
        });
    }
}
