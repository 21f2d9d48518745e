//! Penalised paths: against glmnet, at their ends, and through each of their calls.

use std::ffi::c_void;

use crate::files::{number, numbers, path_cases, problem, read};
use crate::harness::{Estimator::*, *};
use crate::net::*;
use crate::paths_optimal::residuals;
use crate::pictures::shows;
use crate::simulate;

const W: [f64; 4] = [1.0, 3.0, 2.0, 5.0];

pub fn exact(problem: Problem) -> Problem {
    Problem { tolerance: Some(1e-12), ..problem }
}

#[test]
fn the_reference_paths_agree_dense_or_sparse() {
    assert_eq!(path_cases("enet").len(), 6);
    for (case, sparse) in path_cases("enet").iter().flat_map(|case| [(case, false), (case, true)]) {
        println!("{} {sparse}", case["id"]);
        let (problem, expected) = (exact(problem(case)), &case["expected"]);
        let (net, grid) = (
            Net { sparse, ..Net::new(number(&case["args"]["alpha"])) },
            numbers(&expected["lambda"]),
        );
        let ours = net.path(&problem).lambdas();
        let shared = ours.len().min(grid.len());
        assert!(shared > 40);
        all_close(&ours[..shared], &grid[..shared], 1e-9);

        let (path, positions) =
            (net.at(&grid).path(&problem), numbers(&expected["path"]["positions"]));
        assert!(sparse || path.names() == crate::files::strings(&expected["names"]));
        let rows: Vec<_> =
            expected["path"]["coef"].as_array().unwrap().iter().map(numbers).collect();
        for ((&position, row), explained) in
            positions.iter().zip(&rows).zip(numbers(&expected["path"]["dev_ratio"]))
        {
            close(path.steps().column("explained")[position as usize], explained, 1e-6);
            for (k, (ours, theirs)) in path.coef(position as usize).into_iter().zip(row).enumerate()
            {
                let largest = rows.iter().fold(0.0, |most, row| row[k].abs().max(most));
                assert!(
                    (ours - theirs).abs() <= 1e-6 * largest && (ours == 0.0) == (*theirs == 0.0),
                    "{ours} {theirs}"
                );
            }
        }
    }
}

#[test]
fn the_ends_of_a_path_are_exact() {
    let problem = Problem::new(Ols, &W, &[&X[..4], &[3.0; 4]]);
    let path = Net::new(1.0).path(&problem);
    printed(path.lambdas()[0], 1.229837);
    assert_eq!(path.coef(0), [2.75, 0.0, 0.0]);
    assert!(
        path.all().iter().all(|own| own.is_finite())
            && path.all()[2..].iter().step_by(3).all(|own| *own == 0.0)
    );
    assert!(
        path.note().unwrap().contains("stopped falling")
            && path.summary().contains("Note: The path ends")
    );
    printed(Net::new(0.0).at(&[1.0]).path(&problem).coef(0)[1], 0.656276);

    let given = Net::new(1.0).at(&[0.0, 1e-9, 50.0, 0.5, 0.5]).path(&problem);
    assert_eq!((given.lambdas(), given.note()), (vec![50.0, 0.5, 0.5, 1e-9, 0.0], None));
    close(given.coef(4)[1], 1.1, 1e-9);
    let separated = Net::new(1.0).path(&Problem::new(Logit, &[0.0, 0.0, 1.0, 1.0], &[&X[..4]]));
    assert!(separated.note().unwrap().contains("99.9%"));
}

#[test]
fn units_missing_values_and_frequencies_change_nothing() {
    for (estimator, sparse) in PENALISED.into_iter().flat_map(|own| [(own, false), (own, true)]) {
        let (base, net) = (
            exact(simulate::problem(estimator, 3, 300, 4)),
            Net { sparse, grid: Some((12, 0.01)), ..Net::new(0.6) },
        );
        let expected = net.path(&base.rows((3..300).flat_map(|i| vec![i; 1 + i % 3])));
        let awkward = base.with(|p| {
            p.weights = Some((
                (0..300).map(|i| f64::from((1 + i % 3) * i32::from(i != 2))).collect(),
                MILLS_WEIGHTS_FREQUENCY,
            ));
            p.x[0].iter_mut().for_each(|x| *x = (*x + 2000.0) * 1e9);
            (p.x[1][0], p.y[1], p.x[3][1], p.x[2][2]) = (NAN, NAN, INF, INF);
        });
        let path = net.path(&awkward);
        assert_eq!(
            ["nobs", "missing", "zero_weight"].map(|name| path.statistic(name)),
            [594.0, 2.0, 1.0]
        );
        all_close(&path.steps().rows().concat(), &expected.steps().rows().concat(), 1e-7);
        let k = usize::from(estimator != Cox);
        close(1e9 * path.coef(11)[k], expected.coef(11)[k], 1e-6);
    }
}

#[test]
fn coefficients_and_predictions_are_interpolated_within_the_path() {
    for estimator in PENALISED {
        let problem = simulate::problem(estimator, 2, 300, 3)
            .with(|p| p.offset = (estimator != Mlogit).then(|| p.x[1].clone()));
        let path = Net { grid: Some((10, 0.05)), ..Net::new(1.0) }.path(&problem);
        let (lambdas, ones) = (path.lambdas(), vec![1.0; 300]);
        let lambda = 0.25 * lambdas[5] + 0.75 * lambdas[6];
        let coef: Vec<_> =
            path.coef(5).iter().zip(path.coef(6)).map(|(a, b)| 0.25 * a + 0.75 * b).collect();
        all_close(&path.coef_at(lambda).unwrap(), &coef, 1e-12);
        assert_eq!(path.coef_at(1e6).unwrap(), path.coef(0));
        path.coef_at(0.5 * lambdas[9]).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["runs from"]);
        let selected = Table(
            make(|table, error| mills_path_selected(Some(&path.0), lambda, table, error)).unwrap(),
        );
        all_close(
            &selected.column("estimate"),
            &Vec::from_iter(coef.iter().copied().filter(|own| *own != 0.0)),
            1e-12,
        );

        let (ours, classes) =
            (path.predict(&problem.with(|p| p.x[0][1] = NAN), lambda).unwrap(), path.classes());
        let expected = match estimator {
            Cox => (problem.x[1][0]
                + problem.x.iter().zip(&coef).map(|(x, b)| x[0] * b).sum::<f64>())
            .exp(),
            _ => {
                classes.first().map_or(problem.y[0], |own| f64::from(*own == problem.y[0]))
                    - residuals(&problem, &path, &coef, &ones)[0][0]
            }
        };
        close(ours[0], expected, 1e-12);
        assert!(ours[classes.len().max(1)].is_nan());
        path.predict(&problem.with(|p| drop(p.x.pop())), lambda)
            .unwrap_err()
            .is(MILLS_ERROR_ARGUMENT, &["2 columns"]);
    }
}

#[test]
fn a_saved_path_comes_back_whole_and_draws_itself() {
    for estimator in PENALISED {
        let problem = simulate::problem(estimator, 2, 200, 9)
            .with(|p| p.x_names = (0..9).map(|j| format!("<\"{j}&")).collect());
        let path = Net { random_folds: (3, 1), ..Net::new(0.5) }.path(&problem);
        let saved = path.text(mills_path_save).unwrap();
        let again = Path::load(&saved).unwrap();
        assert!(
            (again.all(), again.summary(), again.names())
                == (path.all(), path.summary(), path.names())
        );
        Path::load(&saved.replacen("\"alpha\":0.5", "\"alpha\":0.6", 1))
            .err()
            .unwrap()
            .is(MILLS_ERROR_DATA, &["checksum"]);
        crate::after::load(saved.as_bytes())
            .err()
            .unwrap()
            .is(MILLS_ERROR_DATA, &["another format"]);
        shows(&again.text(mills_path_svg).unwrap(), &["<\"0&", "ln(lambda)"]);
        shows(&again.text(mills_path_validation_svg).unwrap(), &["lambda_1se", "deviance"]);
    }
}

#[test]
fn a_path_saved_in_format_1_opens() {
    let path = Path::load(&read("saved/path.1.json")).unwrap();
    assert_eq!(path.names()[..2], ["const", "x1"]);
    printed(path.lambdas()[0], 1.229837);
    assert_eq!(path.statistic("folds"), 2.0);
}

#[test]
fn bad_arguments_are_named() {
    let (problem, lasso) = (Problem::new(Ols, &T, &[&X, &B]), Net::new(1.0));
    let refused = [
        (Net::new(1.5), "`alpha` is 1.5"),
        (Net::new(NAN), "`alpha`"),
        (lasso.clone().at(&[1.0, -1.0]), "`lambdas`"),
        (lasso.clone().at(&[]), "no lambdas"),
        (Net { grid: Some((5, 1.0)), ..lasso.clone() }, "`lambda_ratio`"),
        (Net { factors: Some(vec![1.0]), ..lasso.clone() }, "`penalty_factors`"),
        (Net { bounds: [Some(vec![0.0, 0.1]), None], ..lasso.clone() }, "lower `bounds`"),
        (Net { random_folds: (9, 0), ..lasso.clone() }, "9 folds"),
    ];
    refused
        .iter()
        .for_each(|(net, words)| net.failure(&problem).is(MILLS_ERROR_ARGUMENT, &[words]));
    Net { grid: Some((10_001, 0.1)), ..lasso.clone() }
        .failure(&problem)
        .is(MILLS_ERROR_TOO_LARGE, &["10000"]);
    lasso
        .failure(&problem.with(|p| p.estimator = Tobit))
        .is(MILLS_ERROR_ARGUMENT, &["MILLS_FAMILY"]);
    lasso
        .failure(&problem.with(|p| p.estimator = Logit))
        .is(MILLS_ERROR_DATA, &["`y` is 3 in row 5"]);
    lasso
        .failure(&problem.with(|p| p.y.fill(2.0)))
        .is(MILLS_ERROR_DATA, &["the same in every row"]);
    lasso
        .failure(&problem.with(|p| p.x[1][3] = -INF))
        .is(MILLS_ERROR_DATA, &["`x2`", "-inf in row 4"]);
    lasso
        .failure(&problem.with(|p| p.vcov = Some(MILLS_VCOV_ROBUST)))
        .is(MILLS_ERROR_OPTION, &["`vcov`"]);
    let mut options = mills_options_new();
    mills_options_set_standardise(Some(&mut options), 0);
    problem.run_with(&options).err().unwrap().is(MILLS_ERROR_OPTION, &["`standardise`"]);

    let (y, values) = (problem.layout.vector(&T), [1.0; 3]);
    for (rows, starts, words) in [
        ([0, 1, 1], [0, 1, 3], "twice"),
        ([0, 8, 1], [0, 1, 3], "out of range"),
        ([0, 1, 2], [0, 4, 3], "must rise"),
    ] {
        let (row_indices, col_starts) =
            (<[i32]>::as_ptr(&rows).cast(), <[i32]>::as_ptr(&starts).cast());
        let x = compressed(&problem.x, |x| mills_sparse {
            values: values.as_ptr(),
            row_indices,
            col_starts,
            index_bytes: 4,
            base: 0,
            ..x
        });
        let outcome = make(|path, e| unsafe {
            mills_elastic_net_sparse(Some(&y.vector), Some(&x), 0, 1.0, None, path, e)
        });
        outcome.err().unwrap().is(MILLS_ERROR_ARGUMENT, &[words]);
    }
}

#[test]
fn a_path_and_its_validation_can_be_cancelled() {
    unsafe extern "C" fn stop_at(stage: *mut c_void, progress: *const mills_progress) -> i32 {
        i32::from(unsafe { (*progress).stage == *stage.cast::<mills_stage>() })
    }
    let (problem, net) =
        (simulate::problem(Logit, 1, 2000, 20), Net { random_folds: (4, 0), ..Net::new(1.0) });
    for mut stage in [MILLS_STAGE_READING, MILLS_STAGE_MAXIMISING, MILLS_STAGE_VALIDATING] {
        let outcome = problem.with_options(|options| {
            mills_options_set_progress(Some(options), Some(stop_at), (&raw mut stage).cast());
            net.run_with(&problem, options)
        });
        outcome.err().unwrap().is(MILLS_ERROR_CANCELLED, &["cancelled"]);
    }
}

#[test]
fn a_sparse_timestamp_and_a_strong_sparse_cox_model_match_the_dense_ones() {
    let dated = |estimator| {
        simulate::problem(estimator, 2, 100, 3)
            .with(|p| p.x[0].iter_mut().for_each(|x| *x += 1.7e9))
    };
    let falling = X.map(|x| 1.0 - x);
    for problem in PENALISED
        .map(dated)
        .into_iter()
        .chain([Problem::new(Cox, &X, &[&falling]).ending(&[1.0; 8])])
    {
        let [dense, sparse] =
            [false, true].map(|sparse| Net { sparse, ..Net::new(1.0) }.path(&problem));
        assert!(sparse.note().is_none_or(|note| !note.contains("convergence")));
        all_close(&sparse.steps().column("explained"), &dense.steps().column("explained"), 1e-5);
    }
}

#[test]
fn complete_separation_without_a_penalty_is_noted() {
    let problem = Problem::new(Logit, &[0.0, 0.0, 1.0, 1.0], &[&X[..4]]);
    let path = Net::new(1.0).at(&[0.0]).path(&problem);
    assert_eq!(mills_path_note_code(Some(&path.0), 0), MILLS_NOTE_SEPARATION);
    let free = Net { factors: Some(vec![0.0, 1.0]), ..Net::new(1.0) };
    free.failure(&problem.with(|p| p.x.push(W.into())))
        .is(MILLS_ERROR_DATA, &["fit the outcome exactly"]);
}
