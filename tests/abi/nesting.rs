//! A model that holds a simpler one gives that one's fit.

use proptest::prelude::*;
use proptest::sample::select;

use crate::harness::{Estimator::*, *};
use crate::net::{Net, PENALISED};
use crate::paths::exact;
use crate::properties::config;
use crate::simulate;

/// A problem of any of these estimators.
fn of(estimators: impl IntoIterator<Item = Estimator>) -> impl Strategy<Value = Problem> {
    (select(Vec::from_iter(estimators)), any::<u64>(), 300..900usize, 1..9usize)
        .prop_map(|(estimator, seed, n, cols)| simulate::problem(estimator, seed, n, cols))
        .no_shrink()
}

impl Problem {
    fn by(&self, estimator: Estimator) -> Fitted {
        Self { estimator, ..self.clone() }.fit()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..config() })]

    #[test]
    fn a_normal_outcome_without_limits_is_least_squares(problem in of([Ols])) {
        let (n, ols) = (problem.y.len() as f64, problem.fit());
        let shrink = (1.0 - ols.coef.len() as f64 / n).sqrt();
        let sigma = ols.statistic("rmse") * shrink;
        let errors = ols.se.iter().map(|se| se * shrink).chain([sigma / (2.0 * n).sqrt()]);
        let expected = ([&ols.coef[..], &[sigma]].concat(), errors.collect());
        let open = problem.with(|p| p.limits = [-INF, INF]);
        let points = problem.with(|p| p.row_limits = Some([p.y.clone(), p.y.clone()]));
        let times = problem.with(|p| (p.y, p.event) = (p.y.iter().map(|y| y.exp()).collect(), vec![1.0; p.y.len()]));
        for fit in [open.by(Tobit), open.by(Truncreg), points.by(Intreg), times.by(Lognormal)] {
            fit.matches(&expected, 1e-7);
        }
    }

    #[test]
    fn two_classes_are_a_binary_model(problem in of([Logit, Probit])) {
        let (binary, is_logit) = (problem.fit(), problem.estimator == Logit);
        let (mut coef, mut se) = binary.estimated();
        if is_logit {
            problem.by(Mlogit).matches(&binary.estimated(), 1e-7);
        }
        coef[0] = -coef[0];
        [&mut coef, &mut se].into_iter().for_each(|values| values.rotate_left(1));
        problem.by(if is_logit { Ologit } else { Oprobit }).matches(&(coef, se), 1e-7);
    }

    #[test]
    fn at_a_rho_of_zero_the_equations_are_fitted_apart(
        problem in of(Estimator::those(|own| own.has_indicator() && own.is_likelihood())),
    ) {
        let indicator = problem.with(|p| (p.y, p.x) = (p.selected.clone(), p.z.clone())).by(Probit);
        let regime = |own: f64| problem.rows((0..problem.y.len()).filter(|&i| problem.selected[i] == own));
        let outcomes = match problem.estimator {
            Heckprobit => regime(1.0).by(Probit).loglik,
            Treatment => problem.with(|p| p.x.push(p.selected.clone())).by(Ols).loglik,
            Switching => regime(0.0).by(Ols).loglik + regime(1.0).by(Ols).loglik,
            _ => regime(1.0).by(Ols).loglik,
        };
        close(problem.profile(Some(&[0.0])).unwrap().column("loglik")[0], indicator.loglik + outcomes, 1e-11);
    }

    #[test]
    fn exponential_times_are_counts_with_an_exposure(problem in of([Exponential])) {
        let counts = problem.with(|p| {
            let entry = p.entry.take().unwrap_or_else(|| vec![0.0; p.y.len()]);
            p.offset = Some(p.y.iter().zip(entry).map(|(exit, entry)| (exit - entry).ln()).collect());
            p.y.clone_from(&p.event);
        });
        let (coef, se) = counts.by(Poisson).estimated();
        problem.fit().matches(&(coef.iter().map(|b| -b).collect(), se), 1e-7);
    }

    #[test]
    fn a_path_ends_at_the_fit_without_a_penalty(problem in of(PENALISED), alpha in 0.0..=1.0) {
        let (fit, path) = (problem.fit(), Net::new(alpha).at(&[1e-3, 1e-11, 0.0]).path(&exact(problem.clone())));
        for step in [1, 2] {
            let (mut ours, width) = (path.coef(step), problem.x.len() + 1);
            if problem.estimator == Mlogit {
                ours = (width..ours.len()).map(|k| ours[k] - ours[k % width]).collect();
            }
            fit.matches(&(ours, fit.se.clone()), 1e-6);
        }
    }
}
