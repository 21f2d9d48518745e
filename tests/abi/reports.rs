//! Tables, intervals and summaries.

use crate::after::*;
use crate::files::{case, problem};
use crate::harness::{Estimator::*, *};

const Z: f64 = 1.959_963_984_540_054;

#[test]
fn summaries_read_as_recorded() {
    for id in [
        "ols_mroz",
        "tobit_affairs_twolimit",
        "heckman_mroz_wooldridge_twostep",
        "heckman_mroz_greene_ml",
        "mlogit_housing_robust_fw",
        "ologit_housing_fw",
        "iv_mroz",
        "treatment_fringe_ml",
        "switching_fringe_twostep",
        "poisson_ships_offset",
    ] {
        // The count of iterations may differ by one between instruction sets.
        let summary = problem(&case(id)).fit().summary();
        let lines: Vec<_> =
            summary.lines().filter(|line| !line.starts_with("Iterations")).collect();
        insta::assert_snapshot!(id, lines.join("\n"));
    }
}

#[test]
fn least_squares_uses_t_with_its_residual_degrees_of_freedom() {
    // With two degrees of freedom, P(|T| > t) = 1 − t/√(2 + t²).
    let table =
        Problem::new(Ols, &[1.0, 3.0, 2.0, 5.0], &[&X[..4]]).fit().table(mills_fit_coefficients);
    let [estimate, se, t, p, upper] =
        ["estimate", "se", "statistic", "p", "upper"].map(|name| table.get("x1", name));
    close(t, 1.1 / 0.27f64.sqrt(), 1e-13);
    close(p, 1.0 - t / (2.0 + t * t).sqrt(), 1e-12);
    close((upper - estimate) / se, 0.95 * (2.0 / (1.0 - 0.95 * 0.95f64)).sqrt(), 1e-12);
}

#[test]
fn p_values_come_from_the_tail() {
    let table = problem(&case("heckman_mroz_greene_ml")).fit().table(mills_fit_coefficients);
    let z = table.get("educ", "statistic");
    close(table.get("educ", "p"), libm::erfc(z / 2f64.sqrt()), 1e-12);
    assert!(table.get("educ", "p") < 1e-17);
}

#[test]
fn intervals_of_sigma_and_rho_stay_in_their_ranges() {
    let fit = problem(&case("heckman_mroz_greene_ml")).fit();
    let (table, [sigma, rho], [sigma_se, rho_se]) =
        (fit.table(mills_fit_coefficients), [fit.coef[11], fit.coef[12]], [fit.se[11], fit.se[12]]);
    close(table.get("sigma", "lower"), sigma * (-Z * sigma_se / sigma).exp(), 1e-12);
    close(table.get("rho", "upper"), (rho.atanh() + Z * rho_se / (1.0 - rho * rho)).tanh(), 1e-12);
    close(table.get("city", "lower"), fit.coef[4] - Z * fit.se[4], 1e-12);
}

#[test]
fn a_name_stays_on_its_line() {
    let fit =
        Problem { x_names: vec!["â\nge\u{1b}[0m".into()], ..Problem::new(Ols, &T, &[&X]) }.fit();
    assert_eq!(fit.names()[1], "â\nge\u{1b}[0m");
    assert!(fit.table(mills_fit_coefficients).text().contains("â\\nge\\u{1b}[0m  "));
    assert_eq!(fit.table(mills_fit_statistics).get("nobs", "value"), 8.0);
}

#[test]
fn regression_tables_read_as_recorded() {
    let fits = ["ols_mroz", "heckman_mroz_wooldridge_twostep", "heckman_mroz_ml_robust"]
        .map(|id| problem(&case(id)).fit());
    for (name, format) in [
        ("text", MILLS_FORMAT_TEXT),
        ("markdown", MILLS_FORMAT_MARKDOWN),
        ("latex", MILLS_FORMAT_LATEX),
    ] {
        insta::assert_snapshot!(name, side_by_side(&fits.each_ref(), &[], format).unwrap());
    }
    side_by_side(&[], &[], MILLS_FORMAT_TEXT)
        .unwrap_err()
        .is(MILLS_ERROR_ARGUMENT, &["at least one"]);
    side_by_side(&[&fits[0]], &[], 3).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["format 3"]);
}

#[test]
fn names_in_a_regression_table_stay_text() {
    let name = "[a]|<b>_50%&$\\{\n";
    let fit = Problem { x_names: vec![name.into(); 2], ..Problem::new(Ols, &T, &[&X, &B]) }.fit();
    let escaped = [
        (MILLS_FORMAT_TEXT, r"[a]|<b>_50%&$\{\n"),
        (MILLS_FORMAT_MARKDOWN, r"\[a\]\|&lt;b\>\_50%&amp;\$\\{\\n"),
        (MILLS_FORMAT_LATEX, r"{[}a]$|$$<$b$>$\_50\%\&\$\textbackslash{}\{\textbackslash{}n"),
    ];
    for (format, expected) in escaped {
        let text = side_by_side(&[&fit], &[name], format).unwrap();
        assert_eq!(text.matches(expected).count(), 3, "{text}");
    }
}

#[test]
fn margins_read_as_recorded() {
    let (problem, mut request) =
        (problem(&case("tobit_affairs_twolimit")), Request::new("censored_mean"));
    request.factor(&["children"]);
    request.value("age", 30.0);
    insta::assert_snapshot!(problem.fit().margins(&problem, &request).unwrap().text());
}
