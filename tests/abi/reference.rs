//! Agreement with other packages: see `tests/data/README.md`.

use serde_json::Value;

use crate::after::Request;
use crate::files::{case, cases, number, numbers, problem, strings};
use crate::harness::*;

#[test]
fn every_case_agrees_to_a_millionth_of_a_standard_error() {
    assert_eq!(cases().len(), 53);
    for case in cases() {
        println!("{}", case["id"]);
        let (fit, expected) = (problem(&case).fit(), &case["expected"]);
        // A vector has no name, so a treatment's coefficient is called `treated`.
        let rename = |name: String| {
            if case["columns"]["treated"] == *name { "treated".into() } else { name }
        };
        assert_eq!(
            fit.names(),
            strings(&expected["names"]).into_iter().map(rename).collect::<Vec<_>>()
        );
        fit.matches(&(numbers(&expected["coef"]), numbers(&expected["se"])), 1e-6);
        close(fit.loglik, number(&expected["loglik"]), 1e-9);
        assert_eq!(fit.nobs, number(&expected["nobs"]));
        for name in
            ["sigma", "rho", "sigma0", "rho0", "sigma1", "rho1", "r2", "r2_adjusted", "loglik_null"]
                .into_iter()
                .filter(|name| expected.get(name).is_some())
        {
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
            let class = expected.get("class").map_or_else(String::new, |class| format!(":{class}"));
            let mut request =
                Request::new(&format!("{}{class}", expected["target"].as_str().unwrap()));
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
    assert_eq!(compared, 38);
}

#[track_caller]
fn same_test(table: &Table, name: &str, expected: &Value) {
    let df = numbers(&expected["df"]);
    close(table.get(name, "statistic"), number(&expected["statistic"]), 1e-6);
    close(table.get(name, "p"), number(&expected["p"]), 1e-6);
    assert_eq!(
        [table.get(name, "df"), table.get(name, "df2")],
        [df[0], *df.get(1).unwrap_or(&INF)]
    );
}

#[test]
fn the_tests_of_two_stages_agree() {
    let case = case("iv_mroz");
    let (tests, expected) = (problem(&case).fit().table(mills_fit_tests), &case["expected"]);
    same_test(&tests, "first_stage:educ", &expected["first_stage"][0]);
    same_test(&tests, "wu_hausman", &expected["wu_hausman"]);
    same_test(&tests, "sargan", &expected["sargan"]);
}

#[test]
fn the_diagnostics_of_least_squares_agree() {
    for case in ["ols_mroz", "ols_usmacro"].map(case) {
        let (problem, expected) = (problem(&case), &case["expected"]);
        let table = problem.fit().diagnostics(&problem, Some(4), None).unwrap();
        for name in ["breusch_pagan", "white", "breusch_godfrey"] {
            same_test(&table, name, &expected[name]);
        }
        same_test(&table, "reset3", &expected["reset"][0]);
        same_test(&table, "reset4", &expected["reset"][1]);
        for name in ["f", "r2", "r2_adjusted", "durbin_watson"] {
            close(table.get(name, "statistic"), number(&expected[name]), 1e-6);
        }
        for (name, vif) in problem.x_names.iter().zip(numbers(&expected["vif"])) {
            close(table.get(&format!("vif:{name}"), "statistic"), vif, 1e-6);
        }
    }
}

#[test]
fn every_profile_and_every_other_maximum_agrees() {
    let with_rho: Vec<_> =
        cases().into_iter().filter(|case| case["expected"].get("rho_profile").is_some()).collect();
    assert_eq!(with_rho.len(), 7);
    for case in with_rho {
        println!("{}", case["id"]);
        let (problem, expected) = (problem(&case), &case["expected"]);
        let (profile, fit) = (&expected["rho_profile"], problem.fit());
        let cells = |own: &Value| if own.is_array() { numbers(own) } else { vec![number(own)] };
        let logliks: Vec<_> =
            profile["loglik"].as_array().unwrap().iter().flat_map(cells).collect();
        let rows = problem.profile(Some(&numbers(&profile["rho"]))).unwrap().rows();
        assert_eq!(rows.len(), logliks.len());
        for (row, loglik) in rows.iter().zip(logliks).filter(|(_, loglik)| !loglik.is_nan()) {
            assert!((row[row.len() - 1] - loglik).abs() < 6e-5, "{row:?} is not {loglik}");
        }
        let mut maxima = fit.table(mills_fit_maxima).rows();
        for (other, row) in expected["other_maxima"].as_array().unwrap().iter().zip(1..) {
            close(maxima[row].pop().unwrap(), number(&other["loglik"]), 1e-9);
            let again = problem.with(|p| p.start = Some(maxima[row].clone())).fit();
            again.matches(&(numbers(&other["coef"]), numbers(&other["se"])), 1e-6);
        }
    }
}
