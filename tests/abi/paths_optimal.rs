//! Penalised paths against their own optimality conditions.

use std::ffi::c_void;

use proptest::prelude::*;

use crate::harness::{Estimator::*, *};
use crate::net::*;
use crate::paths::exact;
use crate::simulate::{self, Draw};

/// The gradient of the log-likelihood by each row's indices, from the definitions.
pub fn residuals(p: &Problem, path: &Path, coef: &[f64], weights: &[f64]) -> Vec<Vec<f64>> {
    let (n, classes) = (p.y.len(), path.classes());
    let index = |coef: &[f64], i: usize| {
        let (constant, slopes) = coef.split_at(coef.len() - p.x.len());
        let offset = p.offset.as_ref().map_or(0.0, |own| own[i]);
        offset
            + constant.iter().sum::<f64>()
            + p.x.iter().zip(slopes).map(|(x, b)| x[i] * b).sum::<f64>()
    };
    let all: Vec<Vec<_>> = coef
        .chunks(coef.len() / classes.len().max(1))
        .map(|own| (0..n).map(|i| index(own, i)).collect())
        .collect();
    if p.estimator == Cox {
        let held =
            p.with(|p| (p.x, p.offset, p.tolerance) = (Vec::new(), Some(all[0].clone()), None));
        let own = held.fit().residuals(&held, crate::after::MILLS_RESIDUAL_MARTINGALE).unwrap();
        return vec![own.iter().zip(weights).map(|(own, weight)| own * weight).collect()];
    }
    let residual = |k: usize, i: usize| match (p.estimator, all[k][i]) {
        (Ols, index) => p.y[i] - index,
        (Logit, index) => p.y[i] - 1.0 / (1.0 + (-index).exp()),
        (Poisson, index) => p.y[i] - index.exp(),
        (_, index) => {
            f64::from(p.y[i] == classes[k])
                - 1.0 / all.iter().map(|own| (own[i] - index).exp()).sum::<f64>()
        }
    };
    (0..all.len()).map(|k| (0..n).map(|i| weights[i] * residual(k, i)).collect()).collect()
}

/// Checks the Karush-Kuhn-Tucker conditions at some steps, to a share of the first gradients.
fn check_optimal(p: &Problem, net: &Net, path: &Path, tolerance: f64) {
    let (n, cols) = (p.y.len(), p.x.len());
    let weights = p.weights.as_ref().map_or(vec![1.0; n], |own| own.0.clone());
    let total: f64 = weights.iter().sum();
    let weights: Vec<_> = weights.iter().map(|own| own / total).collect();
    let spread = |values: &[f64], centred: bool| {
        let mean =
            f64::from(centred) * values.iter().zip(&weights).map(|(x, w)| x * w).sum::<f64>();
        values.iter().zip(&weights).map(|(x, w)| w * (x - mean).powi(2)).sum::<f64>().sqrt()
    };
    let factors = net.factors.clone().unwrap_or(vec![1.0; cols]);
    let mean_factor =
        factors.iter().map(|own| if own.is_finite() { *own } else { 1.0 }).sum::<f64>()
            / cols as f64;
    let net_y: Vec<_> =
        (0..n).map(|i| p.y[i] - p.offset.as_ref().map_or(0.0, |own| own[i])).collect();
    let unit = if p.estimator == Ols { spread(&net_y, p.intercept) } else { 1.0 };
    let pull =
        |residual: &Vec<f64>, x: &Vec<f64>| residual.iter().zip(x).map(|(r, x)| r * x).sum::<f64>();
    let first = residuals(p, path, &path.coef(0), &weights);
    let varying = || p.x.iter().filter(|x| spread(x, true) > 1e-12);
    let pulls = first
        .iter()
        .flat_map(|own| varying().map(move |x| pull(own, x).abs() / spread(x, p.intercept)));
    let tolerance = tolerance * pulls.fold(0.0, f64::max);
    for (step, lambda) in path.lambdas().into_iter().enumerate().rev().step_by(5) {
        let coef = path.coef(step);
        let all = residuals(p, path, &coef, &weights);
        for (residual, own) in all.iter().zip(coef.chunks(coef.len() / all.len())) {
            assert!(!p.intercept || residual.iter().sum::<f64>().abs() < tolerance);
            for (j, &beta) in own[own.len() - cols..].iter().enumerate() {
                let size = spread(&p.x[j], true);
                if size < 1e-12 || factors[j].is_infinite() {
                    assert_eq!(beta, 0.0);
                    continue;
                }
                let (scale, weight) = (
                    if net.unstandardised { 1.0 } else { size },
                    lambda * factors[j] / mean_factor,
                );

                let pull = pull(residual, &p.x[j])
                    - weight * (1.0 - net.alpha) * scale * scale * beta / unit;
                let [lower, upper] = [0, 1]
                    .map(|end| net.bounds[end].as_ref().map_or([-INF, INF][end], |own| own[j]));
                let (lasso, slack) =
                    (weight * net.alpha * scale, tolerance * spread(&p.x[j], false));
                assert!((lower..=upper).contains(&beta));
                assert!(
                    beta == upper || pull - lasso * if beta < 0.0 { -1.0 } else { 1.0 } < slack,
                    "step {step}, column {j}: {beta} {pull} {lasso} {slack}"
                );
                assert!(
                    beta == lower || pull - lasso * if beta > 0.0 { 1.0 } else { -1.0 } > -slack,
                    "step {step}, column {j}: {beta} {pull} {lasso} {slack}"
                );
            }
        }
    }
}

/// Any family, tall or wide, with any mix of options.
fn penalised() -> impl Strategy<Value = (Problem, Net)> {
    let shape = prop_oneof![(150..500usize, 2..30usize), (40..70usize, 80..400usize)];
    let alpha = proptest::sample::select(&[1.0, 1.0, 0.5, 0.05, 0.0][..]);
    let parts =
        (proptest::sample::select(&PENALISED[..]), any::<u64>(), shape, alpha, any::<[u8; 8]>());
    let build = |(estimator, seed, (n, cols), alpha, choices): (
        Estimator,
        u64,
        (usize, usize),
        f64,
        [u8; 8],
    )| {
        let [weights, offset, no_intercept, factors, bounds, raw, sparse, copies] =
            choices.map(|own| own < 85);
        let mut draw = Draw::new(seed);
        let mut uniform = |len: usize, map: &dyn Fn(f64) -> f64| {
            (0..len).map(|_| map(draw.uniform())).collect::<Vec<_>>()
        };
        let problem = simulate::problem(estimator, seed, n, cols).with(|p| {
            p.weights = weights.then(|| (uniform(n, &|u| 0.1 + u), MILLS_WEIGHTS_ANALYTIC));
            p.offset = (offset && estimator != Mlogit).then(|| uniform(n, &|u| u));
            p.strata = (estimator == Cox && offset).then(|| uniform(n, &|u| (4.0 * u).floor()));
            (p.intercept, p.tolerance) = (!no_intercept, Some(1e-8));
            p.x[1].iter_mut().for_each(|x| *x = 3.0 * *x + 2.0);
            if copies {
                p.x.extend([p.x[0].clone(), vec![0.3; n]]);
            }
        });
        let cols = problem.x.len();
        let factor = |j: usize| [1.0, if j == 1 { 0.0 } else { 0.4 }, 3.0, INF][j % 4];
        let net = Net {
            grid: Some((25, if cols > n { 0.03 } else { 1e-3 })),
            factors: factors.then(|| (0..cols).map(factor).collect()),
            bounds: [
                bounds.then(|| uniform(cols, &|u| -(3.0 * u).floor() * 0.05)),
                bounds.then(|| vec![0.1; cols]),
            ],
            unstandardised: raw,
            sparse,
            ..Net::new(alpha)
        };
        (problem, net)
    };
    parts.prop_map(build).no_shrink()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, ..crate::properties::config() })]

    #[test]
    fn every_step_is_optimal((problem, net) in penalised()) {
        println!("{:?} {} x {} {net:?}", problem.estimator, problem.y.len(), problem.x.len());
        let path = net.path(&problem);
        prop_assert!(path.note().is_none_or(|note| !note.contains("convergence")));
        check_optimal(&problem, &net, &path, 2e-8);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::properties::config() })]

    #[test]
    fn so_is_every_step_of_a_path_across_processes((problem, net) in penalised()) {
        let shares = &crate::ranks::splits(problem.y.len())[2];
        let problem = problem.stratified(shares);
        let saved = problem.shared(shares, |own| net.path(&own).text(mills_path_save).unwrap());
        check_optimal(&problem, &net, &Path::load(&saved[0]).unwrap(), 2e-8);
    }
}

#[test]
fn large_paths_are_optimal_and_have_the_same_bits_in_any_layout_on_any_threads() {
    for (estimator, (n, cols)) in
        PENALISED.into_iter().flat_map(|own| [(own, (6000, 40)), (own, (100, 2500))])
    {
        let (problem, net) = (
            simulate::problem(estimator, 1, n, cols),
            Net { grid: Some((30, 0.05)), ..Net::new(0.9) },
        );
        let path = net.path(&problem.with(|p| p.threads = 1));
        check_optimal(&problem, &net, &path, 5e-6);
        assert!(
            path.all()
                == net.path(&problem.with(|p| (p.threads, p.layout) = (3, Layout::RowMajor))).all()
        );
    }
}

/// Without the risk sets' means in its second derivative, this path takes twice the passes.
#[test]
fn a_cox_path_too_large_to_copy_at_once_still_converges_in_few_passes() {
    unsafe extern "C" fn count(passes: *mut c_void, progress: *const mills_progress) -> i32 {
        unsafe { *passes.cast::<usize>() = (*progress).passes };
        0
    }
    let (n, mut draw) = (400_000, Draw::new(1));
    let mut column = || (0..n).map(|_| (5.0 * draw.uniform() - 4.0).max(0.0)).collect::<Vec<_>>();
    let x: Vec<_> = (0..45).map(|_| column()).collect();
    let y: Vec<_> = x[0].iter().map(|x| (3.5 * x + draw.normal()).exp()).collect();
    let entry = Some(y.iter().map(|y| y * (0.2 + 0.6 * draw.uniform())).collect());
    let problem = Problem { x, entry, event: vec![1.0; n], ..Problem::new(Cox, &y, &[]) };
    for sparse in [false, true] {
        let (net, mut passes) = (Net { grid: Some((4, 1e-6)), sparse, ..Net::new(0.0) }, 0usize);
        let path = problem.with_options(|options| {
            mills_options_set_progress(Some(options), Some(count), (&raw mut passes).cast());
            net.run_with(&problem, options)
        });
        check_optimal(&problem, &net, &path.ok().unwrap(), 5e-6);
        assert!((10..45).contains(&passes), "{passes}");
    }
}

#[test]
fn nearly_collinear_powers_converge() {
    let x: Vec<_> = (0..200).map(|i| 1.0 + f64::from(i) / 100.0).collect();
    let y: Vec<_> = x.iter().map(|x| (4.0 * x).sin()).collect();
    let problem = exact(
        Problem::new(Ols, &y, &[])
            .with(|p| p.x = (1..=6).map(|k| x.iter().map(|x| x.powi(k)).collect()).collect()),
    );
    let net = Net::new(1.0).at(&[1e-2, 1e-4, 1e-6, 1e-7]);
    assert_eq!(net.path(&problem).lambdas().len(), 4);
    check_optimal(&problem, &net, &net.path(&problem), 1e-7);
}
