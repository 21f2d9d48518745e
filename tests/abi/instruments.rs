//! Two-stage least squares.

use nalgebra::{DMatrix, DVector};

use crate::after::*;
use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};

const N: usize = 400;

/// Two endogenous columns, four instruments, and heteroskedastic errors.
fn two_endogenous() -> Problem {
    let (mut problem, mut draw) = (simulate::problem(Iv, 1, N, 2), Draw::new(2));
    let [third, fourth, own] = [(); 3].map(|()| draw.normals(N));
    let second: Vec<_> = (0..N)
        .map(|i| third[i] - 0.5 * fourth[i] + own[i] + 0.3 * problem.endogenous[0][i])
        .collect();
    (0..N).for_each(|i| problem.y[i] += second[i] + own[i] * third[i].abs());
    problem.endogenous.push(second);
    problem.z.extend([third, fourth]);
    problem
}

fn matrix(parts: &[&[Vec<f64>]]) -> DMatrix<f64> {
    DMatrix::from_vec(
        N,
        1 + parts.iter().map(|part| part.len()).sum::<usize>(),
        [vec![1.0; N], parts.concat().concat()].concat(),
    )
}

/// The F statistic of least squares for its last `count` coefficients, with the same covariance.
fn last_columns(like: &Problem, y: &[f64], x: Vec<Vec<f64>>, count: usize) -> Vec<f64> {
    let fit = Problem { estimator: Ols, y: y.into(), x, ..like.clone() }.fit();
    let names = fit.names().split_off(fit.coef.len() - count);
    let rows: Vec<Vec<_>> =
        (0..count).map(|i| (0..count).map(|j| f64::from(i == j)).collect()).collect();
    fit.wald(
        &rows.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        &names.iter().map(String::as_str).collect::<Vec<_>>(),
        None,
    )
    .unwrap()
}

#[test]
fn the_tests_are_those_of_their_auxiliary_regressions_under_every_covariance() {
    let base = two_endogenous();
    let (w, weights) =
        (matrix(&[&base.x, &base.z]), (0..N).map(|i| 1.0 + (i % 3) as f64).collect::<Vec<_>>());
    let settings: [&dyn Fn(&mut Problem); 5] = [
        &|_| {},
        &|p| p.vcov = Some(MILLS_VCOV_ROBUST),
        &|p| p.clusters[0] = Some((0..N).map(|i| (i % 37) as f64).collect()),
        &|p| p.lags = Some(3),
        &|p| p.weights = Some((weights.clone(), MILLS_WEIGHTS_FREQUENCY)),
    ];
    for setting in settings {
        let problem = base.with(setting);
        let tests = problem.fit().table(mills_fit_tests);
        let same = |name: &str, expected: Vec<f64>| {
            ["statistic", "df", "df2"]
                .into_iter()
                .zip(expected)
                .for_each(|(column, value)| close(tests.get(name, column), value, 1e-8));
        };
        let mut augmented = [&base.x[..], &base.endogenous].concat();
        for (k, column) in base.endogenous.iter().enumerate() {
            let exogenous = [&base.x[..], &base.z].concat();
            let first = Problem {
                estimator: Ols,
                y: column.clone(),
                x: exogenous.clone(),
                ..problem.clone()
            }
            .fit();
            augmented.push(
                (DVector::from_vec(column.clone()) - &w * DVector::from_vec(first.coef))
                    .data
                    .into(),
            );
            same(
                &format!("first_stage:endogenous{}", k + 1),
                last_columns(&problem, column, exogenous, 4),
            );
        }
        same("wu_hausman", last_columns(&problem, &base.y, augmented, 2));
    }
}

#[test]
fn robust_errors_and_hansens_test_follow_their_definitions() {
    let problem = two_endogenous().with(|p| p.vcov = Some(MILLS_VCOV_ROBUST));
    let (fit, y) = (problem.fit(), DVector::from_vec(problem.y.clone()));
    let (x, w) = (matrix(&[&problem.x, &problem.endogenous]), matrix(&[&problem.x, &problem.z]));
    let gmm = |weight: &DMatrix<f64>| {
        (x.tr_mul(&w) * weight * w.tr_mul(&x)).try_inverse().unwrap() * x.tr_mul(&w) * weight
    };
    let bread = gmm(&w.tr_mul(&w).try_inverse().unwrap());
    let coef = &bread * w.tr_mul(&y);
    let residuals = &y - &x * &coef;
    let meat = w.tr_mul(&(DMatrix::from_diagonal(&residuals.map(|e| e * e)) * &w));
    let errors = (&bread * &meat * bread.transpose() * (400.0 / 395.0)).diagonal().map(f64::sqrt);
    fit.matches(&(coef.data.into(), errors.data.into()), 1e-9);

    let weight = meat.try_inverse().unwrap();
    let moments = w.tr_mul(&(&y - &x * (gmm(&weight) * w.tr_mul(&y))));
    let tests = fit.table(mills_fit_tests);
    close(tests.get("hansen", "statistic"), moments.dot(&(weight * &moments)), 1e-8);
    assert_eq!(tests.get("hansen", "df"), 2.0);
    let ours = fit.residuals(&problem, MILLS_RESIDUAL_RESPONSE).unwrap();
    (0..N).for_each(|i| close(ours[i], residuals[i], 1e-9));
    let margins = fit.margins(&problem, &Request::new("mean")).unwrap();
    close(margins.get("endogenous2", "se"), fit.se[4], 1e-10);
}

#[test]
fn an_instrument_that_adds_nothing_to_the_control_identifies_nothing() {
    let endogenous = vec![vec![1.1, 2.1, 2.9, 3.9, 4.9, 5.9, 7.1, 8.1]];
    let z = vec![vec![1.0, -1.0, -1.0, 1.0, 1.0, -1.0, -1.0, 1.0]];
    let problem = Problem { endogenous, z, ..Problem::new(Iv, &T, &[&X]) };
    problem
        .failure()
        .is(MILLS_ERROR_NOT_IDENTIFIED, &["`endogenous1`", "partial first-stage F is 0"]);
    problem
        .with(|p| p.z[0] = X.map(|x| 3.0 - x).into())
        .failure()
        .is(MILLS_ERROR_NOT_IDENTIFIED, &["`instruments1` adds nothing"]);
    problem.with(|p| p.z.clear()).failure().is(MILLS_ERROR_NOT_IDENTIFIED, &["instruments only 0"]);
}

#[test]
fn weak_instruments_get_a_note() {
    let base = simulate::problem(Iv, 1, N, 2);
    assert!(base.fit().note(MILLS_NOTE_WEAK_INSTRUMENTS).is_none());
    base.with(|p| drop(p.z.remove(0)))
        .fit()
        .notes(MILLS_NOTE_WEAK_INSTRUMENTS, &["partial first-stage F of `endogenous1`"]);
    // Two columns that the same instrument moves alike.
    let twin =
        base.endogenous[0].iter().zip(Draw::new(5).normals(N)).map(|(own, noise)| own + noise);
    base.with(|p| p.endogenous.push(twin.collect()))
        .fit()
        .notes(MILLS_NOTE_WEAK_INSTRUMENTS, &["Cragg-Donald"]);
}

#[test]
fn a_column_that_instruments_itself_is_least_squares() {
    let base = simulate::problem(Iv, 1, N, 2);
    let ols =
        Problem { estimator: Ols, x: [&base.x[..], &base.endogenous].concat(), ..base.clone() }
            .fit();
    let own = base.with(|p| p.z = vec![p.endogenous[0].clone(), p.x[1].clone()]).fit();
    own.matches(&ols.estimated(), 1e-9);
    own.notes(MILLS_NOTE_COLLINEAR, &["`instruments2`"]);
    assert_eq!(own.table(mills_fit_tests).row_names(), ["slopes", "first_stage:endogenous1"]);
    let none = base.with(|p| p.x.append(&mut p.endogenous)).fit();
    none.matches(&ols.estimated(), 1e-9);
}

#[test]
fn a_row_with_a_dummy_or_without_an_instrument_takes_no_part_in_the_tests() {
    let base = simulate::problem(Iv, 1, N, 2).with(|p| p.vcov = Some(MILLS_VCOV_ROBUST));
    let hansen =
        |problem: &Problem| problem.fit().table(mills_fit_tests).get("hansen", "statistic");
    let holed = base.with(|p| p.z[1][0] = NAN);
    close(
        hansen(&base.with(|p| p.x.push((0..N).map(|i| f64::from(i == 0)).collect()))),
        hansen(&holed),
        1e-8,
    );
    assert!(holed.fit().residuals(&holed, MILLS_RESIDUAL_RESPONSE).unwrap()[0].is_nan());
    let few = base
        .with(|p| (p.vcov, p.clusters[0]) = (None, Some((0..N).map(|i| (i % 2) as f64).collect())));
    few.fit().notes(MILLS_NOTE_SINGULAR_COVARIANCE, &["too few clusters"]);
}
