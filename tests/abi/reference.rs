//! Agreement with other packages: see `tests/data/README.md`.

use crate::after::Request;
use crate::files::{cases, number, numbers, problem, strings};
use crate::harness::*;

#[test]
fn every_case_agrees_to_a_millionth_of_a_standard_error() {
    assert_eq!(cases().len(), 23);
    for case in cases() {
        println!("{}", case["id"]);
        let (fit, expected) = (problem(&case).fit(), &case["expected"]);
        assert_eq!(fit.names(), strings(&expected["names"]));
        fit.matches(&(numbers(&expected["coef"]), numbers(&expected["se"])), 1e-6);
        close(fit.loglik, number(&expected["loglik"]), 1e-9);
        assert_eq!(fit.nobs, number(&expected["nobs"]));
        for name in ["sigma", "rho", "r2", "r2_adjusted"] {
            close(fit.statistic(name), number(&expected[name]), 1e-6);
        }
        if let Some(f) = expected.get("f") {
            close(fit.table(mills_fit_tests).get("slopes", "statistic"), number(f), 1e-6);
        }
    }
}

#[test]
fn every_marginal_effect_agrees_to_a_millionth() {
    let mut compared = 0;
    for case in cases() {
        let problem = problem(&case);
        for expected in case["expected"]["margins"].as_array().into_iter().flatten() {
            println!("{} {} {}", case["id"], expected["kind"], expected["target"]);
            let mut request = Request::new(expected["target"].as_str().unwrap());
            request.at_means(expected["kind"] == "at_means");
            strings(&expected["discrete"]).iter().for_each(|name| request.factor(&[name]));
            let table = problem.fit().margins(&problem, &request).unwrap();
            assert_eq!(table.row_names(), strings(&expected["variables"]));
            let (effects, errors) = (numbers(&expected["effect"]), numbers(&expected["se"]));
            for ((row, effect), se) in table.rows().iter().zip(effects).zip(errors) {
                close(row[0], effect, 1e-6);
                close(row[1], se, 1e-6);
            }
            compared += 1;
        }
    }
    assert_eq!(compared, 22);
}
