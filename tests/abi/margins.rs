//! Marginal effects.

use num_dual::DualNum;

use crate::after::*;
use crate::harness::{Estimator::*, *};
use crate::predictions::problems;
use crate::simulate::{self, Draw};
use crate::textbook::{Dual, Row, delta_method};

#[test]
fn a_square_and_its_base_have_one_effect() {
    let square = X.map(|x| x * x);
    let y: Vec<_> = (0..5).map(|i| X[i] + square[i]).collect();
    let (problem, mut request) =
        (Problem::new(Ols, &y, &[&X[..5], &square[..5]]), Request::new("mean"));
    request.power("x2", "x1", 2.0, 1.0);
    let table = problem.fit().margins(&problem, &request).unwrap();
    assert_eq!(table.row_names(), ["x1"]);
    close(table.get("x1", "estimate"), 7.0, 1e-12);
}

#[test]
fn errors_are_analytic_in_any_units() {
    for (scale, shift) in [(1e6, 0.0), (1e6, 1.7e12)] {
        let problem = Problem::new(Logit, &B, &[&X.map(|x| scale * x + shift)]);
        close(
            problem
                .fit()
                .margins(&problem, &Request::new("probability"))
                .unwrap()
                .get("x1", "estimate"),
            1.03988e-7,
            5e-6,
        );
    }
    let se = |x: [f64; 8]| {
        let problem = Problem::new(Logit, &B, &[&x]);
        problem.fit().margins(&problem, &Request::new("probability")).unwrap().get("x1", "se")
    };
    close(1e6 * se(X.map(|x| 1e6 * x + 1.7e12)), se(X), 1e-9);
}

/// The variables age, income, north, south and distance, of which the last moves selection alone.
type Variables = [Dual; 5];
const NAMES: [&str; 5] = ["age", "income", "north", "south", "distance"];
const COLUMNS: [&str; 8] =
    ["age", "income", "north", "south", "age2", "root", "age_north", "age2_north"];

fn columns([age, income, north, south, distance]: Variables) -> [Vec<Dual>; 2] {
    let x = vec![
        age,
        income,
        north,
        south,
        age * age / 10.0,
        income.sqrt(),
        age * north,
        age * age / 10.0 * north,
    ];
    [x, vec![age, north, south, age * age / 10.0, distance]]
}

fn declared(target: &str) -> Request {
    let mut request = Request::new(target);
    request.product("age2_north", "age2", "north");
    request.power("age2", "age", 2.0, 0.1);
    request.power("root", "income", 0.5, 1.0);
    request.product("age_north", "age", "north");
    request.factor(&["north", "south"]);
    request
}

/// Gives a problem those columns and some weights, and returns the variables on each row.
fn structured(base: &Problem) -> (Problem, Vec<Variables>) {
    let mut draw = Draw::new(7);
    let variables = |i: usize| {
        let (region, distance) = (draw.uniform(), base.z.last().map_or(0.0, |z| z[i]));
        [
            5.0 + base.x[0][i],
            base.x[1][i].exp(),
            f64::from(region < 0.3),
            f64::from(region > 0.6),
            distance,
        ]
        .map(Dual::from)
    };
    let rows: Vec<_> = (0..base.y.len()).map(variables).collect();
    let matrix = |equation: usize, cols: usize| {
        (0..cols).map(|j| rows.iter().map(|&row| columns(row)[equation][j].re).collect()).collect()
    };
    let problem = base.with(|p| {
        (p.x, p.x_names) = (matrix(0, 8), COLUMNS.map(String::from).into());
        if p.estimator.has_indicator() {
            (p.z, p.z_names) = (
                matrix(1, 5),
                ["age", "north", "south", "age2", "distance"].map(String::from).into(),
            );
        }
        p.weights = Some((
            (0..p.y.len()).map(|i| 1.0 + (i % 3) as f64).collect(),
            MILLS_WEIGHTS_PROBABILITY,
        ));
    });
    (problem, rows)
}

#[test]
fn every_effect_on_every_target_matches_automatic_differentiation() {
    for base in problems(500, 2) {
        let (problem, rows) = structured(&base);
        let (fit, new) = (problem.fit(), problem.rows(0..40).without_outcome());
        let weights = &new.weights.as_ref().unwrap().0;
        let total: f64 = weights.iter().sum();
        let means = std::array::from_fn(|v| (0..40).map(|i| rows[i][v] * weights[i] / total).sum());
        let effects = [
            MILLS_EFFECT_DERIVATIVE,
            MILLS_EFFECT_ELASTICITY,
            MILLS_EFFECT_OF_LOG,
            MILLS_EFFECT_BY_LOG,
        ];
        let settings = effects.into_iter().flat_map(|effect| {
            [(effect, false, None), (effect, true, None), (effect, false, Some(4.0))]
        });
        for (target, (effect, at_means, age)) in fit
            .plain_targets()
            .iter()
            .flat_map(|target| settings.clone().map(move |setting| (target, setting)))
        {
            let mut request = declared(target);
            request.effect(effect);
            request.at_means(at_means);
            age.into_iter().for_each(|age| request.value("age", age));

            let points: Vec<_> = if at_means {
                vec![(means, 1.0)]
            } else {
                (0..40).map(|i| (rows[i], weights[i] / total)).collect()
            };
            let of_log = effect == MILLS_EFFECT_ELASTICITY || effect == MILLS_EFFECT_OF_LOG;
            let by_log = effect == MILLS_EFFECT_ELASTICITY || effect == MILLS_EFFECT_BY_LOG;

            let table = match fit.margins(&new, &request) {
                Ok(table) => table,
                Err(error) => {
                    assert!(of_log && !target.contains("probability"), "{target}");
                    error.is(MILLS_ERROR_DATA, &["has no logarithm"]);
                    continue;
                }
            };
            for name in table.row_names() {
                let v = NAMES.iter().position(|own| *own == name).unwrap();
                let margin = |theta: &[Dual], (mut point, share): (Variables, f64)| {
                    let at = |point: Variables| {
                        let [x, z] = columns(point);
                        let value = Row::new(&problem, theta, &x, &z).target(target);
                        if of_log { value.ln() } else { value }
                    };
                    point[0] = age.map_or(point[0], Dual::from);
                    if v == 2 || v == 3 {
                        (point[2], point[3]) = (0.0.into(), 0.0.into());
                        let base = at(point);
                        point[v] = 1.0.into();
                        let change = at(point) - base;
                        return (share * change.re, share * change.eps1);
                    }
                    point[v].eps2 = if by_log { point[v].re } else { 1.0 };
                    (share * at(point).eps2, share * at(point).eps1eps2)
                };
                let (value, se) = delta_method(&fit, |theta| {
                    points
                        .iter()
                        .map(|&point| margin(theta, point))
                        .fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1))
                });
                let ours = [table.get(&name, "estimate"), table.get(&name, "se")];
                let same =
                    (ours[0] - value).abs() <= 1e-8 * se && (ours[1] - se).abs() <= 1e-8 * se;
                assert!(
                    same || (value.is_nan() && ours[0].is_nan()),
                    "{name}: {value} ({se})\n{}",
                    table.text()
                );
            }
        }
    }
}

#[test]
fn levels_and_changes_are_means_of_predictions() {
    let (problem, _) = structured(&simulate::problem(Probit, 1, 500, 2));
    let problem = problem.with(|p| (p.x.truncate(4), p.x_names.truncate(4), p.weights = None).0);
    let fit = problem.fit();
    let mean = |settings: &[(usize, f64)]| {
        let moved =
            problem.with(|p| settings.iter().for_each(|&(col, value)| p.x[col].fill(value)));
        fit.values(&moved, "probability").iter().sum::<f64>() / 500.0
    };
    let mut request = Request::new("probability");
    request.factor(&["north", "south"]);
    request.change("age", 4.0, 6.5);
    close(
        fit.margins(&problem, &request).unwrap().get("age", "estimate"),
        mean(&[(0, 6.5)]) - mean(&[(0, 4.0)]),
        1e-12,
    );
    request.effect(MILLS_EFFECT_LEVEL);
    let table = fit.margins(&problem, &request).unwrap();
    assert_eq!(table.row_names(), ["overall", "(base)", "north", "south"]);
    close(table.get("overall", "estimate"), mean(&[]), 1e-12);
    close(table.get("(base)", "estimate"), mean(&[(2, 0.0), (3, 0.0)]), 1e-12);
    request.value("south", 1.0);
    close(
        fit.margins(&problem, &request).unwrap().get("overall", "estimate"),
        mean(&[(2, 0.0), (3, 1.0)]),
        1e-12,
    );
}

#[test]
fn the_tobit_split_is_that_of_mcdonald_and_moffitt() {
    let problem = simulate::problem(Tobit, 2, 400, 2);
    let fit = problem.fit();
    let at_means = |target: &str| {
        let mut request = Request::new(target);
        request.at_means(true);
        fit.margins(&problem, &request).unwrap()
    };
    let means = problem.x.iter().map(|column| Dual::from(column.iter().sum::<f64>() / 400.0));
    let mut x: Vec<_> = means.collect();
    x[0].eps2 = 1.0;
    let whole = at_means("censored_mean");
    for (part, [level, moved]) in [
        ("intensive", ["probability_uncensored", "truncated_mean"]),
        ("extensive", ["truncated_mean", "probability_uncensored"]),
    ] {
        let (value, se) = delta_method(&fit, |theta| {
            let [level, moved] =
                [level, moved].map(|target| Row::new(&problem, theta, &x, &[]).target(target));
            (level.re * moved.eps2, level.eps1 * moved.eps2 + level.re * moved.eps1eps2)
        });
        close(whole.get("x1", part), value, 1e-11);
        close(at_means(part).get("x1", "se"), se, 1e-11);
    }
    close(
        whole.get("x1", "intensive") + whole.get("x1", "extensive"),
        whole.get("x1", "estimate"),
        1e-13,
    );
}

#[test]
fn with_an_outcome_only_the_rows_of_the_fit_are_averaged() {
    for base in problems(400, 2) {
        let holed = base.with(|p| (0..400).step_by(9).for_each(|i| p.y[i] = NAN));
        let (fit, target) = (holed.fit(), Request::new(&base.fit().targets()[0]));
        let used: Vec<_> =
            fit.scores(&holed).chunks(fit.coef.len()).map(|row| !row[0].is_nan()).collect();
        let table = fit.margins(&holed, &target).unwrap();
        let expected = fit
            .margins(&holed.rows((0..400).filter(|&i| used[i])).with(|p| p.y.clear()), &target)
            .unwrap();
        close(table.get("x1", "estimate"), expected.get("x1", "estimate"), 1e-12);
        assert!(table.text().contains(&format!("averaged over {} rows", fit.nobs)));
    }
}

#[test]
fn an_omitted_column_has_no_effect_and_separated_rows_do_not_count() {
    let problem = Problem::new(Tobit, &T, &[&X, &X.map(|x| f64::from(x <= 2.0))]);
    let rest = Problem::new(Tobit, &T[2..], &[&X[2..]]);
    for at_means in [false, true] {
        let mut request = Request::new("censored_mean");
        request.at_means(at_means);
        let [table, expected] =
            [&problem, &rest].map(|problem| problem.fit().margins(problem, &request).unwrap());
        close(table.get("x1", "se"), expected.get("x1", "se"), 1e-7);
        assert!(table.get("x2", "estimate").is_nan() && table.text().contains("separates"));
    }
}

#[test]
fn declarations_that_the_data_contradict_are_refused() {
    let (problem, _) = structured(&simulate::problem(Heckman, 1, 500, 2));
    let fit = problem.fit();
    let refused = |declare: &dyn Fn(&mut Request), status, words: &str| {
        let mut request = Request::new("conditional_mean");
        declare(&mut request);
        fit.margins(&problem, &request).err().unwrap().is(status, &[words]);
    };
    refused(
        &|r| r.power("age2", "age", 2.0, 1.0),
        MILLS_ERROR_DATA,
        "in row 1 (counting from 1), but its declaration gives",
    );
    refused(&|r| r.factor(&["north", "age"]), MILLS_ERROR_DATA, "must be 0 or 1");
    refused(&|r| r.factor(&["east"]), MILLS_ERROR_ARGUMENT, "no column `east`");
    refused(&|r| r.factor(&["north", "north"]), MILLS_ERROR_ARGUMENT, "twice");
    refused(&|r| r.power("age", "age", 1.0, 1.0), MILLS_ERROR_ARGUMENT, "in terms of itself");
    refused(&|r| r.value("age", NAN), MILLS_ERROR_ARGUMENT, "NaN");
    refused(
        &|r| (r.power("age2", "age", 2.0, 0.1), r.value("age2", 1.0)).0,
        MILLS_ERROR_ARGUMENT,
        "cannot be set",
    );
    let request = Request::new("conditional_mean");
    fit.margins(&problem.with(|p| p.z[0][8] += 1.0), &request)
        .err()
        .unwrap()
        .is(MILLS_ERROR_DATA, &["`age`", "row 9", "namesake"]);
    fit.margins(&problem.with(|p| p.weights = None), &request)
        .err()
        .unwrap()
        .is(MILLS_ERROR_ARGUMENT, &["weights"]);
}

#[test]
fn threads_do_not_change_margins() {
    let (problem, _) = structured(&simulate::problem(Tobit, 1, 60_000, 2));
    let fit = problem.fit();
    let bits = [1, 3].map(|threads| {
        let mut request = declared("censored_mean");
        mills_options_set_threads(Some(&mut request.options), threads);
        fit.margins(&problem, &request)
            .unwrap()
            .rows()
            .concat()
            .into_iter()
            .map(f64::to_bits)
            .collect::<Vec<_>>()
    });
    assert_eq!(bits[0], bits[1]);
}

#[test]
fn effects_from_a_base_that_separates_or_across_an_empty_cell_are_not_estimable() {
    let level = |k: usize| (0..30).map(|i| f64::from(i / 10 == k)).collect::<Vec<_>>();
    let y: Vec<_> = (0..30).map(|i| f64::from(i % 10 < [0, 7, 4][i / 10])).collect();
    for (estimator, target) in
        [(Logit, "probability"), (Poisson, "mean"), (Mlogit, "probability:1")]
    {
        let (problem, mut request) =
            (Problem::new(estimator, &y, &[&level(1), &level(2)]), Request::new(target));
        request.factor(&["x1", "x2"]);
        assert!(problem.fit().margins(&problem, &request).unwrap().get("x1", "estimate").is_nan());
        request.effect(MILLS_EFFECT_LEVEL);
        let table = problem.fit().margins(&problem, &request).unwrap();
        assert!(table.get("(base)", "estimate").is_nan() && table.text().contains("not estimable"));
    }

    // No row has the first dummy without the second, so their product is the first.
    let (first, second) = (level(2), level(0).iter().map(|own| 1.0 - own).collect::<Vec<_>>());
    let (problem, mut request) =
        (Problem::new(Ols, &y, &[&first, &second, &first]), Request::new("mean"));
    request.product("x3", "x1", "x2");
    ["x1", "x2"].into_iter().for_each(|name| request.change(name, 0.0, 1.0));
    assert!(
        problem.fit().margins(&problem, &request).unwrap().rows().iter().all(|row| row[0].is_nan())
    );
}

#[test]
fn margins_that_do_not_exist_are_refused() {
    let (ols, mut request) = (Problem::new(Ols, &T, &[&X]), Request::new("mean"));
    request.effect(MILLS_EFFECT_ELASTICITY);
    ols.fit()
        .margins(&ols, &request)
        .err()
        .unwrap()
        .is(MILLS_ERROR_DATA, &["row 1", "no logarithm"]);
    let row_limits = Some([X.map(|x| if x < 7.0 { 0.0 } else { -INF }).into(), vec![INF; 8]]);
    let (tobit, mut request) =
        (Problem { row_limits, ..Problem::new(Tobit, &T, &[&X]) }, Request::new("censored_mean"));
    request.at_means(true);
    tobit.fit().margins(&tobit, &request).err().unwrap().is(MILLS_ERROR_DATA, &["no mean"]);
}
