//! Agreement with other packages: see `tests/data/README.md`.

use crate::files::{cases, number, numbers, problem, strings};
use crate::harness::*;

#[test]
fn every_case_agrees_to_a_millionth_of_a_standard_error() {
    let cases: Vec<_> = cases()
        .into_iter()
        .filter(|case| case["options"].as_object().unwrap().is_empty())
        .collect();
    assert_eq!(cases.len(), 12);
    for case in cases {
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
