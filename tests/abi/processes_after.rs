//! Under the option `processes`, any other call sums over all the rows, goes row by row, or refuses.

use mills::ffi::normal::mills_normal_cdf_array;

use crate::after::*;
use crate::harness::Estimator::{self, *};
use crate::harness::*;
use crate::ranks::{cut, splits};
use crate::timed::*;
use crate::{roc, simulate};

/// A request whose options have the rank of some rows.
fn request(target: &str, rows: &Problem) -> Request {
    let mut request = Request::new(target);
    rows.join(&mut request.options);
    request
}

#[test]
fn margins_are_over_the_rows_of_all() {
    for estimator in Estimator::ALL {
        let shares = &splits(800)[2];
        let problem = simulate::problem(estimator, 1, 800, 3);
        let problem = problem.sorted_by(&problem.x[0]).stratified(shares).with(|p| {
            p.weights = Some(((0..800).map(f64::from).collect(), MILLS_WEIGHTS_ANALYTIC));
        });
        let margins = |own: &Problem| {
            let fit = own.fit();
            [false, true].map(|at_means| {
                let mut request = request(&fit.plain_targets()[0], own);
                request.at_means(at_means);
                request.change("x3", 0.0, 1.0);
                let table = fit.margins(own, &request).unwrap();
                (table.text().lines().next().unwrap().to_string(), table.rows().concat())
            })
        };
        let whole = margins(&problem);
        for own in problem.shared(shares, |own| margins(&own)) {
            for (own, whole) in own.iter().zip(&whole) {
                assert_eq!(own.0, whole.0);
                all_close(&own.1, &whole.1, 1e-8);
            }
        }
    }
}

#[test]
fn margins_need_one_fit_and_one_request() {
    let (problem, shares) = (simulate::problem(Tobit, 1, 200, 2), cut(&[0, 90, 200]));
    let margins = |fit: Fitted, own: &Problem, target| fit.margins(own, &request(target, own));
    problem
        .common_failure(&shares, |own| {
            margins(own.with(|p| p.rank = None).fit(), &own, "latent_mean")
        })
        .is(MILLS_ERROR_ARGUMENT, &["rank 1", "the fit"]);
    for (other, words) in [("truncated_mean", "the target"), ("mode", "`mode`")] {
        problem
            .common_failure(&shares, |own| {
                margins(own.fit(), &own, ["latent_mean", other][own.number()])
            })
            .is(MILLS_ERROR_ARGUMENT, &["rank 1", words]);
    }
}

#[test]
fn profiles_are_those_of_the_whole_sample() {
    for estimator in [Heckman, Heckprobit, Treatment, Switching] {
        let problem = simulate::problem(estimator, 2, 500, 2);
        let profile = |own: &Problem| own.profile(Some(&[-0.6, 0.0, 0.9])).unwrap().rows().concat();
        for own in problem.shared(&splits(500)[2], |own| profile(&own)) {
            all_close(&own, &profile(&problem), 1e-10);
        }
        problem
            .common_failure(&splits(500)[1], |own| own.profile(Some(&[0.1 * own.number() as f64])))
            .is(MILLS_ERROR_ARGUMENT, &["`rho`"]);
    }
}

#[test]
fn diagnostics_leave_out_what_needs_an_order() {
    let (problem, shares) = (simulate::problem(Ols, 3, 600, 3), &splits(600)[2]);
    let whole = problem.fit().diagnostics(&problem, None, None).unwrap();
    let serial = ["breusch_godfrey", "durbin_watson"];
    let rows = whole.row_names().into_iter().zip(whole.rows());
    let (names, rows): (Vec<_>, Vec<_>) = rows.filter(|own| !serial.contains(&&*own.0)).unzip();
    problem.shared(shares, |own| {
        let table = own.fit().diagnostics(&own, None, None).unwrap();
        assert!(table.row_names() == names && serial.iter().all(|own| table.text().contains(own)));
        all_close(&table.rows().concat(), &rows.concat(), 1e-8);
    });
    for (lags, row, name) in [(Some(2), None, "`lags`"), (None, Some(2), "`break`")] {
        problem
            .common_failure(shares, |own| own.fit().diagnostics(&own, lags, row))
            .is(MILLS_ERROR_OPTION, &[name, "`processes`"]);
    }
}

#[test]
fn a_shared_fit_is_nested_in_a_fit_of_one_process() {
    let long = simulate::problem(Probit, 4, 400, 3).with(|p| p.y[333] = NAN);
    let short = long.with(|p| p.x.truncate(2));
    let saved = short.shared(&splits(400)[2], |own| own.fit().save());
    let ours = load(saved[0].as_bytes()).unwrap().lr_test(&long.fit()).unwrap();
    all_close(&ours, &short.fit().lr_test(&long.fit()).unwrap(), 1e-9);
}

#[test]
fn one_rank_can_predict_while_the_others_are_elsewhere() {
    let problem = simulate::problem(Tobit, 5, 300, 2);
    let whole = problem.fit();
    let values = whole.values(&problem, "censored_mean");
    let residuals = whole.residuals(&problem, MILLS_RESIDUAL_RESPONSE).unwrap();
    problem.shared(&cut(&[0, 100, 300]), |own| {
        let (fit, request) = (own.fit(), request("censored_mean", &own));
        if own.number() == 1 {
            all_close(&fit.predict(&own, &request).unwrap()[0], &values[100..], 1e-9);
            let (fit, options, mut out) = (Some(&*fit.handle), Some(&*request.options), [0.0; 200]);
            let (kind, to) = (MILLS_RESIDUAL_RESPONSE, out.as_mut_ptr());
            own.with_data(|data| {
                call(|e| unsafe { mills_fit_residuals(fit, Some(data), kind, to, 200, options, e) })
            })
            .unwrap();
            all_close(&out, &residuals[100..], 1e-9);
            let to = out.as_mut_ptr();
            call(|e| unsafe { mills_normal_cdf_array(&0.0, 1, to, options, e) }).unwrap();
            close(out[0], 0.5, 1e-15);
        }
    });
}

#[test]
fn what_needs_an_order_is_refused_by_name() {
    let shares = cut(&[0, 100, 300]);
    let refused = |failure: Failure, name| failure.is(MILLS_ERROR_OPTION, &[name, "`processes`"]);
    let lagged = simulate::problem(Ols, 6, 300, 1).with(|p| p.lags = Some(2));
    refused(lagged.common_failure(&shares, |own| own.run()), "Newey-West");
    let scored = simulate::problem(Logit, 6, 300, 1);
    refused(scored.common_failure(&shares, |own| roc::curve(&own)), "roc");

    let timed = simulate::problem(Cox, 6, 300, 1).stratified(&shares);
    for wanted in [|| Wanted::Curves, || Wanted::Quantile(0.5), || Wanted::Logrank] {
        let groups = |own: Problem| own.by_groups(wanted(), &Reading::default());
        refused(timed.common_failure(&shares, groups), "in order");
    }
    timed.shared(&shares, |own| {
        let (fit, request, mut out) = (own.fit(), request("", &own), vec![0.0; own.y.len()]);
        let (fit, o, to, len) =
            (Some(&*fit.handle), Some(&*request.options), out.as_mut_ptr(), out.len());
        own.with_data(|data| unsafe {
            let (data, kind, km) = (Some(&*data), MILLS_RESIDUAL_MARTINGALE, MILLS_TRANSFORM_KM);
            let failures = [
                ("residuals", call(|e| mills_fit_residuals(fit, data, kind, to, len, o, e)).err()),
                ("scores", call(|e| mills_fit_scores(fit, data, to, len, o, e)).err()),
                ("concordance", make(|t, e| mills_fit_concordance(fit, data, o, t, e)).err()),
                ("hazards", make(|t, e| mills_fit_ph_test(fit, data, km, o, t, e)).err()),
                ("svg", make(|t, e| mills_fit_schoenfeld_svg(fit, data, 0, km, o, t, e)).err()),
                ("curves", make(|t, e| mills_fit_curves(fit, data, data, o, t, e)).err()),
                (
                    "quantiles",
                    make(|t, e| mills_fit_quantiles(fit, data, data, 0.5, o, t, e)).err(),
                ),
                ("baseline", make(|t, e| mills_fit_baseline(fit, data, None, o, t, e)).err()),
            ];
            failures.into_iter().for_each(|(name, failure)| refused(failure.unwrap(), name));
        });
    });
}
