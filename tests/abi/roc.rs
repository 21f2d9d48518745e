//! ROC curves, against pROC and against counts over every pair.

use mills::ffi::roc::*;
use proptest::prelude::*;

use crate::after::text_of;
use crate::files::{csv, number, numbers, path_cases};
use crate::harness::{Estimator::Logit, *};
use crate::pictures::shows;

/// The share of pairs that are in order.
pub fn area(y: &[f64], scores: &[f64]) -> f64 {
    let class = |label: f64| {
        scores.iter().zip(y).filter(move |(_, y)| **y == label).map(|(score, _)| *score)
    };
    let pairs = class(1.0).flat_map(|one| {
        class(0.0).map(move |zero| f64::from(one > zero) + 0.5 * f64::from(one == zero))
    });
    pairs.sum::<f64>() / (class(0.0).count() * class(1.0).count()) as f64
}

/// The first column is the score.
pub fn curve(p: &Problem) -> Result<Box<mills_roc>, Failure> {
    let [y, score] = [&p.y, &p.x[0]].map(|own| p.layout.vector(own));
    p.with_options(|options| {
        make(|roc, e| unsafe {
            mills_roc_curve(Some(&y.vector), Some(&score.vector), Some(options), roc, e)
        })
    })
}

fn paired(p: &Problem) -> Table {
    let all = [&p.y, &p.x[0], &p.x[1]].map(|own| Some(p.layout.vector(own)));
    let [y, first, second] = all.each_ref().map(view);
    Table(
        p.with_options(|options| {
            make(|table, e| unsafe { mills_roc_test(y, first, second, Some(options), table, e) })
        })
        .unwrap(),
    )
}

fn table(
    of: impl FnOnce(Option<&mut *mut mills_table>, Option<&mut *mut mills_error>) -> mills_status,
) -> Table {
    Table(make(of).unwrap())
}

#[test]
fn the_reference_areas_intervals_and_paired_tests_agree() {
    assert_eq!(path_cases("roc").len(), 2);
    for case in path_cases("roc") {
        let (data, expected) = (csv("asah.csv"), &case["expected"]);
        let column = |name: &serde_json::Value| &data[name.as_str().unwrap()][..];
        let problem = Problem::new(
            Logit,
            &data["poor"],
            &[column(&case["columns"]["score"]), column(&expected["paired"]["score"])],
        );
        let (roc, test) = (curve(&problem).unwrap(), paired(&problem));
        let values = table(|table, e| mills_roc_statistics(Some(&roc), table, e)).column("value");
        all_close(
            &values[..4],
            &["coef", "se", "ci95"].map(|name| numbers(&expected[name])).concat(),
            1e-12,
        );
        for (row, column, name) in [
            ("second", "estimate", "auc"),
            ("second", "se", "se"),
            ("difference", "statistic", "z"),
            ("difference", "p", "p"),
        ] {
            close(test.get(row, column), number(&expected["paired"][name]), 1e-10);
        }
    }
}

#[test]
fn the_area_is_never_flipped_and_no_count_overflows() {
    assert_eq!(
        mills_roc_auc(Some(
            &curve(&Problem::new(Logit, &[0.0, 0.0, 1.0, 1.0], &[&[4.0, 3.0, 2.0, 1.0]])).unwrap()
        )),
        0.0
    );
    // Ones and zeros alternate, so the k-th one is above k zeros.
    let (y, score): (Vec<_>, Vec<_>) =
        (0..100_000).map(|i| (f64::from(i % 2), f64::from(i))).unzip();
    let roc = curve(&Problem::new(Logit, &y, &[&score])).unwrap();
    close(mills_roc_auc(Some(&roc)), 0.50001, 1e-13);
    close(mills_roc_auc_se(Some(&roc)), (50_001.0 / 6.0f64).sqrt() / 50_000.0, 1e-9);
    let svg = text_of(
        &make(|bytes, e| unsafe { mills_roc_svg(&Some(&*roc), 1, &c"<a>".as_ptr(), bytes, e) })
            .unwrap(),
    );
    shows(&svg, &["0.500 <a>", "Sensitivity"]);
    assert!(svg.len() < 40_000);
}

#[test]
fn thresholds_count_the_rows_at_or_above_them() {
    let roc = curve(&Problem::new(Logit, &B, &[&T])).unwrap();
    let curve = table(|table, e| mills_roc_table(Some(&roc), table, e));
    assert_eq!(curve.column("threshold"), [INF, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0]);
    assert_eq!(curve.column("sensitivity"), [0.0, 0.25, 0.5, 0.75, 0.75, 1.0, 1.0]);
    assert_eq!(curve.column("specificity"), [1.0, 1.0, 1.0, 1.0, 0.75, 0.75, 0.0]);
    all_close(&curve.column("precision"), &[NAN, 1.0, 1.0, 1.0, 0.75, 0.8, 0.5], 0.0);
    let at = table(|table, e| mills_roc_confusion(Some(&roc), 0.5, table, e));
    assert_eq!(at.column("value"), [0.5, 4.0, 1.0, 0.0, 3.0, 1.0, 0.75, 0.8, 0.875]);
    assert_eq!(
        table(|table, e| mills_roc_youden(Some(&roc), table, e)).get("threshold", "value"),
        3.0
    );
    assert_eq!(
        table(|table, e| mills_roc_cheapest(Some(&roc), 1.0, 3.0, table, e))
            .get("threshold", "value"),
        1.0
    );
    make(|table, e| mills_roc_cheapest(Some(&roc), 0.0, 1.0, table, e))
        .err()
        .unwrap()
        .is(MILLS_ERROR_ARGUMENT, &["costs"]);
}

#[test]
fn bad_rows_are_named_and_missing_ones_dropped() {
    let problem = Problem::new(Logit, &B, &[&T]);
    curve(&problem.with(|p| p.y[1] = 2.0))
        .err()
        .unwrap()
        .is(MILLS_ERROR_DATA, &["`y` is 2 in row 2"]);
    curve(&problem.with(|p| p.y.fill(1.0))).err().unwrap().is(MILLS_ERROR_DATA, &["both 0 and 1"]);
    curve(&problem.with(|p| p.x[0][2] = INF))
        .err()
        .unwrap()
        .is(MILLS_ERROR_DATA, &["inf in row 3"]);
    curve(&problem.with(|p| p.x[0].truncate(7)))
        .err()
        .unwrap()
        .is(MILLS_ERROR_ARGUMENT, &["7 rows"]);
    curve(&problem.with(|p| p.offset = Some(X.into())))
        .err()
        .unwrap()
        .is(MILLS_ERROR_OPTION, &["`offset`"]);
    let holed = curve(&problem.with(|p| (p.y[0], p.x[0][1]) = (NAN, NAN))).unwrap();
    close(mills_roc_auc(Some(&holed)), area(&B[2..], &T[2..]), 1e-15);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, ..crate::properties::config() })]

    #[test]
    fn weights_equal_repeated_rows_and_the_area_counts_pairs(rows in prop::collection::vec((any::<bool>(), -4..9, -1e3..1e3, 1..4usize), 30..200)) {
        let column = |of: fn(&(bool, i32, f64, usize)) -> f64| rows.iter().map(of).collect::<Vec<_>>();
        let problem = Problem::new(Logit, &column(|row| row.0.into()), &[&column(|row| row.1.into()), &column(|row| row.2)]);
        let repeated = problem.rows(rows.iter().enumerate().flat_map(|(i, row)| vec![i; row.3]));
        let weighted = |kind, unit: f64| problem.with(|p| p.weights = Some((rows.iter().map(|row| unit * row.3 as f64).collect(), kind)));
        all_close(&paired(&weighted(MILLS_WEIGHTS_FREQUENCY, 1.0)).rows().concat(), &paired(&repeated).rows().concat(), 1e-9);
        let expected = area(&repeated.y, &repeated.x[0]);
        close(mills_roc_auc(Some(&curve(&repeated).unwrap())), expected, 1e-13);
        let [small, large] = [1e-170, 1e170].map(|unit| curve(&weighted(MILLS_WEIGHTS_PROBABILITY, unit)).unwrap());
        close(mills_roc_auc(Some(&small)), expected, 1e-13);
        close(mills_roc_auc_se(Some(&small)), mills_roc_auc_se(Some(&large)), 1e-10);
    }
}
