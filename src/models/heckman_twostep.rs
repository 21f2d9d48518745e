//! Heckman's selection model by two steps (Heckman 1979; Greene 1981 for the covariance).
//!
//! A probit gives γ, and with it the Mills ratio h = φ(zγ)/Φ(zγ) and d = h(h + zγ). On the selected
//! rows, least squares of y on A = [X h] gives β and λ = ρσ. Then
//!
//! ```text
//! σ² = mean(e²) + λ²·mean(d)
//! V  = (A'A)⁻¹ [A' diag(σ² − λ²d) A + λ² F Vγ F'] (A'A)⁻¹,   F = A' diag(d) Z
//! ```

use nalgebra::{DMatrix, DVector};

use super::estimate;
use super::selection::{self, SecondStep, first_step};
use crate::data::Data;
use crate::engine::parameters::{Ancillary, Chart};
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::fit::{Estimate, Family, Fit, NoteKind, Test};
use crate::math::column::sum_rows;
use crate::math::gram::{cross, gram};
use crate::math::ldl::inverse;
use crate::options::{Group, Options};
use crate::text::significant;

static TWOSTEP: Family = Family {
    name: "heckman",
    title: "Heckman selection model, two steps",
    errors: "corrected for the first step",
    sides: selection::SIDES,
};

/// Fits Heckman's selection model by two steps. `y` and `x` are read only where `selected` is 1.
pub fn heckman_twostep(data: &Data, options: &Options) -> Result<Fit> {
    estimate(&TWOSTEP, options, &[Group::Estimation], |runner| fit(data, runner))
}

/// The sums of the second step.
struct Moments {
    /// The Gram matrix of [`SecondStep::columns`].
    gram: Vec<f64>,
    /// A' diag(d) A.
    shrunk: DMatrix<f64>,
    /// F.
    link: DMatrix<f64>,
    /// Σ d.
    shrink: f64,
}

fn moments(second: &SecondStep, runner: &Runner, z_width: usize) -> Result<Moments> {
    let (size, k) = (second.size(), second.width + 1);
    let (shrunk, link, shrink) =
        (size * size, size * size + k * k, size * size + k * (k + z_width));
    let sums = runner.sum(&second.pass(shrink + 1), &|block, scratch, sums| {
        let (columns, d) = second.columns(block, scratch, sums);
        gram(&block.span, &columns[..k], Some(d), &mut sums[shrunk..], k);
        cross(&block.span, &columns[..k], block.frames[1].design(), d, &mut sums[link..], z_width);
        sums[shrink] += sum_rows!(block.span, i => d.at(i));
        Ok(())
    })?;
    let mut symmetric = DMatrix::from_row_slice(k, k, &sums[shrunk..link]);
    symmetric.fill_upper_triangle_with_lower_triangle();
    Ok(Moments {
        gram: sums[..shrunk].to_vec(),
        shrunk: symmetric,
        link: DMatrix::from_row_slice(k, z_width, &sums[link..shrink]),
        shrink: sums[shrink],
    })
}

fn fit(data: &Data, runner: &Runner) -> Result<Fit> {
    let (sample, probit) = first_step(data, runner)?;
    let second = SecondStep::new(&sample, &probit.theta);
    let (size, k, z_width) = (second.size(), second.width + 1, probit.theta.len());
    let Moments { gram, shrunk, link, shrink } = moments(&second, runner, z_width)?;
    if !second.is_identified(&gram) {
        return Err(error!(
            NotIdentified,
            "on the selected rows the Mills ratio is a combination of the columns of `x`, so its \
             coefficient is not identified; add to `z` a column that is not in `x`"
        ));
    }

    let outcome = &sample.equations[0];

    let (bread, products) = (
        inverse(DMatrix::from_fn(k, k, |i, j| gram[i * size + j])),
        DVector::from_column_slice(&gram[k * size..][..k]),
    );
    let solution = &bread * &products;
    let unit = outcome.basis.response_scale().recip();
    let squares = (gram[k * size + k] - solution.dot(&products)).max(0.0);
    let raw_sigma =
        unit * ((squares + solution[k - 1].powi(2) * shrink) / outcome.regression.weight).sqrt();
    let lambda = unit * solution[k - 1];
    // Beyond |ρ| = 1 some rows would have a negative variance.
    let sigma = raw_sigma.max(lambda.abs());

    let gamma_covariance = probit.covariance();
    let response = &bread * link * lambda;
    let with_gamma = &response * &gamma_covariance;
    let own = &bread * sigma.powi(2) - &bread * shrunk * &bread * lambda.powi(2)
        + &with_gamma * response.transpose();
    // The parameters are reported as β, γ, λ.
    let second_step = |i: usize| {
        if i < k - 1 {
            Ok(i)
        } else if i == k - 1 + z_width {
            Ok(k - 1)
        } else {
            Err(i + 1 - k)
        }
    };
    let covariance =
        DMatrix::from_fn(k + z_width, k + z_width, |i, j| match (second_step(i), second_step(j)) {
            (Ok(i), Ok(j)) => own[(i, j)],
            (Ok(i), Err(j)) | (Err(j), Ok(i)) => with_gamma[(i, j)],
            (Err(i), Err(j)) => gamma_covariance[(i, j)],
        });
    let beta = outcome.basis.response_coefficients(&solution.as_slice()[..k - 1]);
    let theta = [&beta, &probit.theta, &[lambda][..]].concat();
    let chart = Chart::new(&sample, &[0, 1], vec![Ancillary::Lambda]);

    let mut fit = Fit::new(&TWOSTEP, &sample, &Estimate { chart, theta, covariance });
    fit.statistics.extend([
        ("iterations", probit.iterations as f64),
        ("sigma", sigma),
        ("rho", lambda / sigma),
        ("raw_sigma", raw_sigma),
        ("raw_rho", lambda / raw_sigma),
    ]);
    fit.tests.push(Test::chi_squared(
        "selection",
        "Wald test of lambda = 0",
        lambda.powi(2) / own[(k - 1, k - 1)],
        1,
    ));
    if sigma > raw_sigma {
        let text = format!(
            "The two steps give rho = {} and sigma = {}. A correlation cannot lie there, so the \
             standard errors use rho = {} and sigma = |lambda|.",
            significant(lambda / raw_sigma, 7),
            significant(raw_sigma, 7),
            lambda.signum()
        );
        fit.note(NoteKind::RhoOutOfRange, text);
    }
    fit.mark_flat(&sample, 1, &probit);
    second.note_exclusion(&gram, &mut fit);
    Ok(fit)
}
