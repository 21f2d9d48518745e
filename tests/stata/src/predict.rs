//! `predict`.

use crate::console::{all_close, close};
use crate::conventions::{COMMANDS, mroz, small};
use crate::session::{Stata, refused};

fn mean(values: &[f64]) -> f64 {
    let known = || values.iter().filter(|own| !own.is_nan());
    known().sum::<f64>() / known().count() as f64
}

fn combine(one: &[f64], other: &[f64], map: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    one.iter().zip(other).map(|(one, other)| map(*one, *other)).collect()
}

#[test]
fn tobit_reads_its_variance_from_the_current_coefficients() {
    let mut stata = small();
    stata.fit("tobit y(t) x(x) ll(0)");
    stata.set("none", &[f64::NAN; 8]);
    stata.set("zero", &[0.0; 8]);
    for sigma in [1.0, 3.0] {
        stata.e.b = vec![0.0, 0.0, sigma * sigma];
        for (statistic, value) in [
            ("pr(0,.)", 0.5),
            ("e(zero, none)", 0.797885 * sigma),
            ("ys(0,.)", 0.398942 * sigma),
            ("ystar(none,0)", -0.398942 * sigma),
        ] {
            all_close(&stata.predict(statistic), &[value; 8], 1e-6);
        }
        let error = stata.predict("stdp");
        all_close(
            &stata.predict("stdf"),
            &error.iter().map(|own| (own * own + sigma * sigma).sqrt()).collect::<Vec<_>>(),
            1e-12,
        );
    }
    assert!(
        stata
            .predict("pr(t,1)")
            .iter()
            .zip(stata.get("t"))
            .all(|(own, lower)| own.is_nan() == (lower >= 1.0))
    );
}

/// What the official `margins` does: the mean prediction, and its error from differences in `e(b)`.
fn official_margin(stata: &mut Stata, statistic: &str) -> [f64; 2] {
    let (e, all) = (stata.e.clone(), stata.touse.clone());
    stata.touse.clone_from(&e.sample);
    let mut slope = |(k, error): (usize, f64)| {
        let [up, down] = [1e-4, -1e-4].map(|step| {
            stata.e.b[k] = e.b[k] + step * error;
            mean(&stata.predict(statistic))
        });
        stata.e.b[k] = e.b[k];
        (up - down) / (2e-4 * error).max(f64::MIN_POSITIVE)
    };
    let slopes: Vec<_> = e.errors().into_iter().enumerate().map(&mut slope).collect();
    let variance: f64 =
        e.v.iter()
            .zip(&slopes)
            .map(|(row, one)| one * combine(row, &slopes, |v, other| v * other).iter().sum::<f64>())
            .sum();
    let margin = mean(&stata.predict(statistic));
    stata.touse = all;
    [margin, variance.sqrt()]
}

#[test]
fn differences_of_predict_give_the_librarys_analytic_margins() {
    let statistics = [
        "xb",
        "xb",
        "pr xb",
        "pr xb",
        "outcome(0) outcome(2)",
        "outcome(1) xb",
        "outcome(#1) outcome(#3)",
        "n xb",
        "xb pr(0,2000) e(0,.) ystar(0,.)",
        "xb e(0,.)",
        "pr(1,2) e(.,2)",
        "xb ycond psel mills xbsel",
        "ycond nshazard",
        "pmargin p11 pcond psel xb xbsel",
        "xb yctrt ycntrt ptrt xbtrt",
        "yctrt ycntrt",
        "te xb0 xb1 y0trt y1trt y0ntrt y1ntrt ptrt xbtrt",
        "hr xb",
        "median mean",
    ];
    let more = [
        (
            "switching y(lwage) equation(select) indicator(college) z(motheduc huseduc)",
            "y0trt y1ntrt",
        ),
        ("streg distribution(exponential)", "median"),
        ("streg distribution(lognormal)", "mean xb"),
        ("streg distribution(loglogistic)", "median"),
        ("poisson y(kidsge6) exposure(age)", "n"),
        ("oprobit y(band) offset(city)", "outcome(1)"),
    ];
    let mut stata = mroz();
    for (command, statistics) in COMMANDS.into_iter().zip(statistics).chain(more) {
        stata.fit(&format!("{command} x(exper 1b.g 2.g 3.g)"));
        for statistic in statistics.split(' ') {
            println!("{command}: {statistic}");
            let own = stata.after("margins", &format!("predict({statistic})")).unwrap().table;
            all_close(&official_margin(&mut stata, statistic), &[own[0][0], own[1][0]], 1e-6);
        }
    }
}

#[test]
fn fitted_probabilities_and_counts_average_to_the_data() {
    let mut stata = mroz();
    stata.fit("mlogit y(band) x(educ exper)");
    let band = stata.get("band");
    for (class, shares) in stata.predict_many("pr", 3).unwrap().iter().enumerate() {
        close(
            mean(shares),
            mean(&combine(&band, &band, |own, _| f64::from(own == class as f64))),
            1e-7,
        );
    }
    assert_eq!(stata.predict("xb outcome(0)"), vec![0.0; 753]);
    stata.fit("poisson y(kidsge6) x(educ) exposure(age)");
    let counts = stata.predict("");
    close(mean(&counts), mean(&stata.get("kidsge6")), 1e-7);
    all_close(
        &combine(&stata.predict("ir"), &stata.get("age"), |rate, age| rate * age),
        &counts,
        1e-12,
    );
    assert_eq!(stata.predict("n nooffset"), stata.predict("ir"));
    stata.fit("ologit y(band)");
    close(stata.predict("outcome(0)")[0], 325.0 / 753.0, 1e-7);
    stata.fit("regress y(hours) x(educ)");
    all_close(
        &combine(&stata.predict("xb"), &stata.predict("r"), |fit, rest| fit + rest + 1.0),
        &combine(&stata.get("hours"), &band, |own, _| own + 1.0),
        1e-9,
    );
}

#[test]
fn the_statistics_of_selection_fit_together() {
    let mut stata = mroz();
    stata.fit(&format!("{} x(exper)", COMMANDS[13]));
    let [p11, p10, p01, p00, success, selected] =
        ["p11", "p10", "p01", "p00", "", "psel"].map(|own| stata.predict(own));
    all_close(&combine(&p11, &p10, |a, b| a + b), &success, 1e-10);
    all_close(&combine(&p11, &p01, |a, b| a + b), &selected, 1e-10);
    all_close(&combine(&p00, &p10, |a, b| 1.0 - a - b), &selected, 1e-9);

    // `wage` is missing where a row is not selected, which the selection does not depend on.
    let fit = stata.fit(&format!("{} x(hours_pos)", COMMANDS[12]));
    let [xb, mills, seen, expected, selected] =
        ["xb", "mills", "ycond", "yexpected", "psel"].map(|own| stata.predict(own));
    all_close(&combine(&xb, &mills, |xb, mills| xb + fit.get("lambda") * mills), &seen, 1e-10);
    all_close(&combine(&seen, &selected, |a, b| a * b), &expected, 1e-12);
    assert!(
        selected.iter().all(|own| own.is_finite())
            && seen.iter().filter(|own| own.is_nan()).count() == 325
    );
    close(stata.predict("stdf")[0], stata.predict("stdp")[0].hypot(fit.get("sigma")), 1e-12);

    let fit = stata.fit(&format!("{} x(exper 1.college#c.exper)", COMMANDS[14]));
    let effect =
        fit.coef("lwage:1.college") + fit.coef("lwage:1.college#c.exper") * stata.get("exper")[0];
    close(stata.predict("cte")[0], effect, 1e-10);
}

#[test]
fn cox_residuals_are_those_worked_by_hand() {
    // At β = ln 2 the risk sets weigh 9, 4 and 1, and Breslow's hazard steps by 1/3, 1/2 and 1.
    let mut stata = Stata::with(&[
        ("t", [1.0, 1.0, 1.0, 2.0, 2.0, 3.0]),
        ("x", [1.0, 1.0, 0.0, 1.0, 0.0, 0.0]),
        ("d", [1.0; 6]),
    ]);
    stata.stset("t", "d", "");
    stata.fit("stcox x(x)");
    stata.touse[1] = 0.0;
    let sixths = |values: [f64; 6]| values.map(|own| own / 6.0);
    all_close(&stata.predict("mgale"), &sixths([2.0, f64::NAN, 4.0, -4.0, 1.0, -5.0]), 1e-6);
    all_close(
        &stata.predict("schoenfeld")[..5],
        &sixths([2.0, f64::NAN, -4.0, 3.0, -3.0, 0.0])[..5],
        1e-6,
    );
    stata.fit("stcox x(x) id(t)");
    refused(stata.predict_many("mgale", 1), 198, "partial");
    assert!(stata.predict("deviance partial")[0] > 0.0);
}

#[test]
fn predict_refuses_what_it_lacks() {
    let mut stata = mroz();
    stata.fit("mlogit y(band) x(educ)");
    refused(stata.predict_many("scores", 3), 198, "the statistics here are pr, xb, stdp");
    refused(stata.predict_many("pr xb", 1), 198, "only one");
    refused(stata.predict_many("outcome(7)", 1), 111, "outcome 7 not found");
    refused(stata.predict_many("pr", 2), 102, "needs 3");
    refused(stata.predict_many("outcome(1)", 3), 103, "too many");
    stata.fit("tobit y(hours) x(educ) ll(0) vce(robust)");
    refused(stata.predict_many("stdf", 1), 198, "not allowed");
    refused(stata.predict_many("pr(2,1)", 1), 198, "below");
    refused(stata.predict_many("pr(1,educ*2)", 1), 198, "not the name of a variable");
}
