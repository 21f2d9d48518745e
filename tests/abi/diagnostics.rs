//! The checks of least squares, beyond the reference cases.

use nalgebra::DMatrix;

use crate::files::{case, problem};
use crate::harness::{Estimator::*, *};
use crate::simulate;

fn statistics(problem: &Problem, row: usize) -> Vec<f64> {
    problem
        .fit()
        .diagnostics(problem, Some(3), Some(row))
        .unwrap()
        .rows()
        .iter()
        .flat_map(|row| row[..3].to_vec())
        .collect()
}

#[test]
fn chow_compares_the_two_halves_with_the_whole() {
    let problem = simulate::problem(Ols, 1, 500, 3);
    let squares = |rows: std::ops::Range<usize>| {
        let fit = problem.rows(rows).fit();
        fit.statistic("rmse").powi(2) * fit.statistic("df_residual")
    };
    let (fit, apart) = (problem.fit(), squares(0..137) + squares(137..500));
    let table = fit.diagnostics(&problem, None, Some(137)).unwrap();
    close(table.get("chow", "statistic"), (squares(0..500) - apart) / 4.0 / (apart / 492.0), 1e-9);
    assert_eq!([table.get("chow", "df"), table.get("chow", "df2")], [4.0, 492.0]);
    fit.diagnostics(&problem, None, Some(500)).err().unwrap().is(MILLS_ERROR_ARGUMENT, &["break"]);
}

#[test]
fn the_condition_number_is_that_of_the_scaled_columns() {
    let longley = problem(&case("ols_longley"));
    let mut x = DMatrix::from_vec(16, 7, [vec![1.0; 16], longley.x.concat()].concat());
    x.column_iter_mut().for_each(|mut column| _ = column.normalize_mut());
    let (values, table) =
        (x.singular_values(), longley.fit().diagnostics(&longley, None, None).unwrap());
    close(table.get("condition_number", "statistic"), values.max() / values.min(), 1e-8);
}

#[test]
fn weights_units_and_missing_rows_change_nothing_but_what_they_should() {
    let base = simulate::problem(Ols, 2, 300, 3);
    let same = |ours: Vec<f64>, expected: Vec<f64>| {
        ours.into_iter().zip(expected).for_each(|(ours, expected)| close(ours, expected, 1e-7))
    };
    let counts: Vec<_> = (0..300).map(|i| (i * i % 7) as f64).collect();
    let repeated = base.rows((0..300).flat_map(|i| vec![i; counts[i] as usize]));
    let weighted = base.with(|p| p.weights = Some((counts.clone(), MILLS_WEIGHTS_FREQUENCY)));
    same(
        statistics(&weighted, 100),
        statistics(&repeated, counts[..100].iter().sum::<f64>() as usize),
    );
    same(
        statistics(&base.with(|p| p.x[1][7] = NAN), 100),
        statistics(&base.rows((0..300).filter(|&i| i != 7)), 99),
    );
    let equal = base.with(|p| p.weights = Some((vec![1e6; 300], MILLS_WEIGHTS_ANALYTIC)));
    same(statistics(&equal, 100), statistics(&base, 100));
    let moved = base.with(|p| {
        p.y.iter_mut().for_each(|y| *y = 1e-20 * (*y + 1e4));
        p.x[0].iter_mut().for_each(|x| *x = 1e9 * (*x + 2000.0));
    });
    let mut expected = statistics(&base, 100);
    // The condition number, which is last, does depend on where the columns' zeros lie.
    expected.truncate(expected.len() - 3);
    same(statistics(&moved, 100), expected);
}

#[test]
fn a_linear_probability_model_counts_its_impossible_values() {
    let problem = Problem { estimator: Ols, ..problem(&case("probit_mroz")) };
    let fit = problem.fit();
    let (table, values) =
        (fit.diagnostics(&problem, None, None).unwrap(), fit.values(&problem, "mean"));
    let counts = [
        values.iter().filter(|value| **value < 0.0).count(),
        values.iter().filter(|value| **value > 1.0).count(),
    ];
    assert!(counts[0] > 0 && counts[1] > 0);
    assert_eq!(
        ["fitted_below_0", "fitted_above_1"].map(|name| table.get(name, "statistic") as usize),
        counts
    );
    let other = simulate::problem(Ols, 1, 50, 1);
    assert!(!other.fit().diagnostics(&other, None, None).unwrap().text().contains("fitted"));
}

#[test]
fn other_fits_and_other_rows_are_refused() {
    let (ols, logit) = (simulate::problem(Ols, 1, 50, 1), simulate::problem(Logit, 1, 50, 1));
    logit
        .fit()
        .diagnostics(&logit, None, None)
        .err()
        .unwrap()
        .is(MILLS_ERROR_ARGUMENT, &["least squares"]);
    ols.fit()
        .diagnostics(&ols.rows(0..40), None, None)
        .err()
        .unwrap()
        .is(MILLS_ERROR_DATA, &["40 observations"]);
    ols.fit().diagnostics(&logit, None, None).err().unwrap().is(MILLS_ERROR_DATA, &["residuals"]);
    ols.fit()
        .diagnostics(&ols, Some(usize::MAX), None)
        .err()
        .unwrap()
        .is(MILLS_ERROR_ARGUMENT, &["`lags`"]);
}

#[test]
fn reset_adds_the_powers_of_the_whole_fitted_value() {
    let base = simulate::problem(Ols, 1, 300, 2).with(|p| p.y.iter_mut().for_each(|y| *y += 3.0));
    let offset: Vec<_> = (0..300).map(|i| 0.01 * f64::from(i)).collect();
    for problem in [base.with(|p| p.offset = Some(offset)), base.with(|p| p.intercept = false)] {
        let (fit, rest) = (problem.fit(), |fit: Fitted| {
            fit.statistic("rmse").powi(2) * fit.statistic("df_residual")
        });
        let (fitted, table) =
            (fit.values(&problem, "mean"), fit.diagnostics(&problem, None, None).unwrap());
        let more = problem
            .with(|p| p.x.extend((2..=4).map(|k| fitted.iter().map(|f| f.powi(k)).collect())))
            .fit();
        let variance = more.statistic("rmse").powi(2);
        close(table.get("reset4", "statistic"), (rest(fit) - rest(more)) / 3.0 / variance, 1e-7);
    }
    let own_constant = base.with(|p| {
        p.y.iter_mut().for_each(|y| *y += 1e3);
        p.x.push(vec![1.0; 300]);
        p.intercept = false;
    });
    let [ours, expected] = [own_constant, base]
        .map(|own| own.fit().diagnostics(&own, None, None).unwrap().get("reset4", "p"));
    close(ours, expected, 1e-7);
}
