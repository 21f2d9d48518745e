//! Calls the C entry points as a C program would.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

pub use mills::ffi::error::*;
pub use mills::ffi::estimators::*;
pub use mills::ffi::fit::*;
pub use mills::ffi::options::*;
pub use mills::ffi::selection::*;
pub use mills::ffi::survival::*;
pub use mills::ffi::table::*;
pub use mills::ffi::views::*;

pub use crate::estimators::Estimator;
pub use crate::layout::*;
use crate::ranks::Rank;
pub use crate::results::*;

pub const NAN: f64 = f64::NAN;
pub const INF: f64 = f64::INFINITY;

/// The small data that many tests share: a regressor, a binary outcome, one censored at 0.
pub const X: [f64; 8] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
pub const B: [f64; 8] = [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0];
pub const T: [f64; 8] = [0.0, 0.0, 1.0, 0.0, 3.0, 2.0, 5.0, 4.0];

/// An estimator, its data and its options.
#[derive(Clone, Debug)]
pub struct Problem {
    pub estimator: Estimator,
    pub y: Vec<f64>,
    pub x: Vec<Vec<f64>>,
    pub endogenous: Vec<Vec<f64>>,
    /// The indicator of selection or treatment.
    pub selected: Vec<f64>,
    /// Its regressors, or the instruments.
    pub z: Vec<Vec<f64>>,
    pub event: Vec<f64>,
    pub entry: Option<Vec<f64>>,
    pub strata: Option<Vec<f64>>,
    pub ties: Option<mills_ties>,
    pub x_names: Vec<String>,
    pub endogenous_names: Vec<String>,
    pub z_names: Vec<String>,
    pub limits: [f64; 2],
    pub row_limits: Option<[Vec<f64>; 2]>,
    pub layout: Layout,
    pub threads: usize,
    pub tolerance: Option<f64>,
    pub max_iterations: Option<usize>,
    pub start: Option<Vec<f64>>,
    pub intercept: bool,
    pub weights: Option<(Vec<f64>, mills_weights)>,
    pub offset: Option<Vec<f64>>,
    pub clusters: [Option<Vec<f64>>; 2],
    pub vcov: Option<mills_vcov>,
    pub lags: Option<usize>,
    pub small_sample: bool,
    pub level: Option<f64>,
    pub base: Option<f64>,
    /// The process that holds these rows, if others hold more.
    pub rank: Option<Rank>,
}

#[derive(Debug, PartialEq)]
pub struct Failure {
    pub status: mills_status,
    pub message: String,
}

impl Failure {
    #[track_caller]
    pub fn is(&self, status: mills_status, words: &[&str]) {
        assert_eq!(self.status, status, "{}", self.message);
        for word in words {
            assert!(self.message.contains(word), "no {word:?} in {:?}", self.message);
        }
    }
}

pub fn string(text: *const c_char) -> String {
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().into()
}

/// Makes a call that takes an error pointer.
pub fn call(
    body: impl FnOnce(Option<&mut *mut mills_error>) -> mills_status,
) -> Result<(), Failure> {
    let mut error = null_mut();
    let status = crate::allocator::watch(|| body(Some(&mut error)));
    assert_eq!(status == MILLS_OK, error.is_null());
    if status == MILLS_OK {
        return Ok(());
    }
    let error = unsafe { Box::from_raw(error) };
    assert_eq!(mills_error_status(Some(&error)), status);
    Err(Failure { status, message: string(mills_error_message(Some(&error))) })
}

/// Makes a call that returns a handle.
pub fn make<H>(
    body: impl FnOnce(Option<&mut *mut H>, Option<&mut *mut mills_error>) -> mills_status,
) -> Result<Box<H>, Failure> {
    let mut handle = null_mut();
    let outcome = call(|error| body(Some(&mut handle), error));
    assert_eq!(outcome.is_ok(), !handle.is_null());
    outcome.map(|()| unsafe { Box::from_raw(handle) })
}

impl Problem {
    /// The lower limit is 0, where the estimator has one.
    pub fn new(estimator: Estimator, y: &[f64], x: &[&[f64]]) -> Self {
        Self {
            estimator,
            y: y.to_vec(),
            x: x.iter().map(|column| column.to_vec()).collect(),
            selected: Vec::new(),
            z: Vec::new(),
            event: Vec::new(),
            entry: None,
            strata: None,
            ties: None,
            x_names: Vec::new(),
            z_names: Vec::new(),
            limits: [0.0, INF],
            row_limits: None,
            layout: Layout::default(),
            threads: 0,
            tolerance: None,
            max_iterations: None,
            start: None,
            intercept: true,
            weights: None,
            offset: None,
            clusters: [None, None],
            vcov: None,
            lags: None,
            small_sample: true,
            level: None,
            base: None,
            rank: None,
            endogenous: Vec::new(),
            endogenous_names: Vec::new(),
        }
    }

    pub fn selecting(self, selected: &[f64], z: &[&[f64]]) -> Self {
        Self {
            selected: selected.to_vec(),
            z: z.iter().map(|column| column.to_vec()).collect(),
            ..self
        }
    }

    pub fn ending(self, event: &[f64]) -> Self {
        Self { event: event.to_vec(), ..self }
    }

    /// A copy with one change.
    pub fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    /// A copy that holds these rows, in this order.
    pub fn rows(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        self.with(|p| {
            let columns = [&mut p.y, &mut p.selected, &mut p.event]
                .into_iter()
                .chain(&mut p.x)
                .chain(&mut p.z)
                .chain(&mut p.endogenous);
            let others = p.row_limits.iter_mut().flatten().chain(p.clusters.iter_mut().flatten());
            let others = others.chain(&mut p.entry).chain(&mut p.strata);
            let others =
                others.chain(&mut p.offset).chain(p.weights.as_mut().map(|(weights, _)| weights));
            for column in columns.chain(others).filter(|column| !column.is_empty()) {
                *column = rows.iter().map(|&row| column[row]).collect();
            }
        })
    }

    /// The views of y, x, selected and z.
    pub fn views(&self) -> [Stored; 4] {
        let (layout, rows) = (self.layout, self.y.len());
        let (x, z) = (
            layout.store(rows, &self.x, &self.x_names),
            layout.store(rows, &self.z, &self.z_names),
        );
        [layout.vector(&self.y), x, layout.vector(&self.selected), z]
    }

    /// The limits of each row. Unless they are given, an interval regression puts `y` in one of four
    /// bins about its `limits`, or sees it exactly.
    pub fn ends(&self) -> Option<[Vec<f64>; 2]> {
        let [lower, upper] = self.limits;
        let bin = |y: f64| match (4.0 * (y - lower) / (upper - lower)).floor() {
            ..0.0 => [NAN, lower],
            1.0..3.0 => [0.75 * lower + 0.25 * upper, 0.25 * lower + 0.75 * upper],
            3.0 => [0.25 * lower + 0.75 * upper, upper],
            4.0.. => [upper, INF],
            _ => [y, y],
        };
        let binned = || [0, 1].map(|end| self.y.iter().map(|&y| bin(y)[end]).collect());
        let has_outcome = !self.y.is_empty() || self.rank.is_some();
        self.row_limits
            .clone()
            .or_else(|| (self.estimator == Estimator::Intreg && has_outcome).then(binned))
    }

    /// The views of the weights, the offset, the two clusterings, the entry and the strata.
    pub fn extras(&self) -> [Option<Stored>; 6] {
        let [first, second] = self.clusters.each_ref().map(Option::as_ref);
        let weights = self.weights.as_ref().map(|(weights, _)| weights);
        [weights, self.offset.as_ref(), first, second, self.entry.as_ref(), self.strata.as_ref()]
            .map(|values| values.map(|values| self.layout.vector(values)))
    }

    pub fn with_options<R>(&self, body: impl FnOnce(&mut mills_options) -> R) -> R {
        let (mut options, extras) = (mills_options_new(), self.extras());
        let start = self.start.as_ref().map(|start| self.layout.vector(start));
        let [weights, offset, first, second, entry, strata] = extras.each_ref().map(view);
        let kind = self.weights.as_ref().map_or(MILLS_WEIGHTS_FREQUENCY, |(_, kind)| *kind);
        let o = &mut *options;
        let always = [
            mills_options_set_threads(Some(o), self.threads),
            mills_options_set_start(Some(o), view(&start)),
            mills_options_set_intercept(Some(o), self.intercept.into()),
            mills_options_set_weights(Some(o), weights, kind),
            mills_options_set_offset(Some(o), offset),
            mills_options_set_entry(Some(o), entry),
            mills_options_set_strata(Some(o), strata),
            mills_options_set_clusters(Some(o), first),
            mills_options_set_clusters2(Some(o), second),
            mills_options_set_small_sample(Some(o), self.small_sample.into()),
        ];
        let given = [
            self.tolerance.map(|value| mills_options_set_tolerance(Some(o), value)),
            self.max_iterations.map(|value| mills_options_set_max_iterations(Some(o), value)),
            self.vcov.map(|value| mills_options_set_vcov(Some(o), value)),
            self.lags.map(|value| mills_options_set_lags(Some(o), value)),
            self.ties.map(|value| mills_options_set_ties(Some(o), value)),
            self.base.map(|value| mills_options_set_base(Some(o), value)),
            self.level.map(|value| mills_options_set_level(Some(o), value)),
        ];
        assert!(given.into_iter().flatten().chain(always).all(|status| status == MILLS_OK));
        self.join(&mut options);
        body(&mut options)
    }

    pub fn run(&self) -> Result<Fitted, Failure> {
        self.with_options(|options| self.run_with(options))
    }

    #[track_caller]
    pub fn fit(&self) -> Fitted {
        match self.run() {
            Ok(fit) => fit,
            Err(failure) => panic!("{}", failure.message),
        }
    }

    #[track_caller]
    pub fn failure(&self) -> Failure {
        match self.run() {
            Ok(fit) => panic!("expected a failure, but got\n{}", fit.summary()),
            Err(failure) => failure,
        }
    }
}

#[track_caller]
pub fn close(ours: f64, expected: f64, relative: f64) {
    let same = ours == expected || (ours.is_nan() && expected.is_nan());
    assert!(
        same || (ours - expected).abs() <= relative * expected.abs(),
        "{ours:e} is not {expected:e}"
    );
}

/// Equal within a share of each value, or of a thousandth of the largest.
#[track_caller]
pub fn all_close(ours: &[f64], expected: &[f64], relative: f64) {
    assert_eq!(ours.len(), expected.len());
    let finite = expected.iter().filter(|own| own.is_finite());
    let floor = finite.fold(1e-9, |floor, own| f64::max(floor, 1e-3 * own.abs()));
    for (k, (a, b)) in ours.iter().zip(expected).enumerate() {
        let same = a == b || (a.is_nan() && b.is_nan());
        assert!(
            same || (a - b).abs() <= relative * b.abs().max(floor),
            "value {k}: {a:e} is not {b:e}"
        );
    }
}

/// Equal to a figure that was printed to six decimals.
#[track_caller]
pub fn printed(ours: f64, expected: f64) {
    assert!((ours - expected).abs() <= 5.1e-7, "{ours} is not {expected}");
}
