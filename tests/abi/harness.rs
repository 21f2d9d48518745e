//! Calls the C entry points as a C program would, and reads their results back.

use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};

pub use mills::ffi::error::*;
pub use mills::ffi::estimators::*;
pub use mills::ffi::fit::*;
pub use mills::ffi::options::*;
pub use mills::ffi::table::*;
pub use mills::ffi::views::*;

pub const NAN: f64 = f64::NAN;
pub const INF: f64 = f64::INFINITY;

/// The small data that many tests share: a regressor, a binary outcome, one censored at 0.
pub const X: [f64; 8] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
pub const B: [f64; 8] = [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0];
pub const T: [f64; 8] = [0.0, 0.0, 1.0, 0.0, 3.0, 2.0, 5.0, 4.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimator {
    Ols,
    Logit,
    Probit,
    Tobit,
    Truncreg,
    TwoStep,
    Heckman,
}

impl Estimator {
    pub const ALL: [Self; 7] = [
        Self::Ols,
        Self::Logit,
        Self::Probit,
        Self::Tobit,
        Self::Truncreg,
        Self::TwoStep,
        Self::Heckman,
    ];

    pub fn selects(self) -> bool {
        matches!(self, Self::TwoStep | Self::Heckman)
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Self::Logit | Self::Probit)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    ColumnMajor,
    RowMajor,
    /// Gaps full of infinities between the elements.
    Padded,
    /// Both strides negative.
    Reversed,
}

/// Numbers in some layout, with the view of them.
pub struct Stored {
    _values: Vec<f64>,
    _names: (Vec<CString>, Vec<*const c_char>),
    pub matrix: mills_matrix,
    pub vector: mills_vector,
}

impl Layout {
    pub fn store(self, rows: usize, columns: &[Vec<f64>], names: &[String]) -> Stored {
        let (rows, cols) =
            (columns.first().map_or(rows, Vec::len) as isize, columns.len() as isize);
        let (first, row_stride, col_stride) = match self {
            Self::ColumnMajor => (0, 1, rows),
            Self::RowMajor => (0, cols, 1),
            Self::Padded => (0, 2 * cols + 1, 2),
            Self::Reversed => ((rows * cols - 1).max(0), -1, -rows),
        };
        let mut values =
            vec![INF; (rows * if self == Self::Padded { row_stride } else { cols }) as usize];
        for (j, column) in (0..).zip(columns) {
            for (i, &value) in (0..).zip(column) {
                values[(first + i * row_stride + j * col_stride) as usize] = value;
            }
        }
        let owned: Vec<_> = names.iter().map(|name| CString::new(name.as_str()).unwrap()).collect();
        let pointers: Vec<_> = owned.iter().map(|name| name.as_ptr()).collect();
        let (data, names) = (
            values.as_ptr().wrapping_offset(first),
            if names.is_empty() { null() } else { pointers.as_ptr() },
        );
        Stored {
            matrix: mills_matrix {
                data,
                rows: rows as usize,
                cols: cols as usize,
                row_stride,
                col_stride,
                names,
            },
            vector: mills_vector { data, len: rows as usize, stride: row_stride },
            _values: values,
            _names: (owned, pointers),
        }
    }

    pub fn vector(self, values: &[f64]) -> Stored {
        self.store(0, &[values.to_vec()], &[])
    }
}

pub fn view(stored: &Option<Stored>) -> Option<&mills_vector> {
    stored.as_ref().map(|stored| &stored.vector)
}

/// An estimator, its data and its options.
#[derive(Clone, Debug)]
pub struct Problem {
    pub estimator: Estimator,
    pub y: Vec<f64>,
    pub x: Vec<Vec<f64>>,
    pub selected: Vec<f64>,
    pub z: Vec<Vec<f64>>,
    pub x_names: Vec<String>,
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
}

#[derive(Debug)]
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
    let status = body(Some(&mut error));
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
        }
    }

    pub fn selecting(self, selected: &[f64], z: &[&[f64]]) -> Self {
        Self {
            selected: selected.to_vec(),
            z: z.iter().map(|column| column.to_vec()).collect(),
            ..self
        }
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
            let columns = [&mut p.y, &mut p.selected].into_iter().chain(&mut p.x).chain(&mut p.z);
            let others = p.row_limits.iter_mut().flatten().chain(p.clusters.iter_mut().flatten());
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

    /// The views of the weights, the offset and the two clusterings.
    pub fn extras(&self) -> [Option<Stored>; 4] {
        let [first, second] = self.clusters.each_ref().map(Option::as_ref);
        let weights = self.weights.as_ref().map(|(weights, _)| weights);
        [weights, self.offset.as_ref(), first, second]
            .map(|values| values.map(|values| self.layout.vector(values)))
    }

    pub fn with_options<R>(&self, body: impl FnOnce(&mut mills_options) -> R) -> R {
        let (mut options, extras) = (mills_options_new(), self.extras());
        let start = self.start.as_ref().map(|start| self.layout.vector(start));
        let [weights, offset, first, second] = extras.each_ref().map(view);
        let kind = self.weights.as_ref().map_or(MILLS_WEIGHTS_FREQUENCY, |(_, kind)| *kind);
        let o = &mut *options;
        let always = [
            mills_options_set_threads(Some(o), self.threads),
            mills_options_set_start(Some(o), view(&start)),
            mills_options_set_intercept(Some(o), self.intercept.into()),
            mills_options_set_weights(Some(o), weights, kind),
            mills_options_set_offset(Some(o), offset),
            mills_options_set_clusters(Some(o), first),
            mills_options_set_clusters2(Some(o), second),
            mills_options_set_small_sample(Some(o), self.small_sample.into()),
        ];
        let given = [
            self.tolerance.map(|value| mills_options_set_tolerance(Some(o), value)),
            self.max_iterations.map(|value| mills_options_set_max_iterations(Some(o), value)),
            self.vcov.map(|value| mills_options_set_vcov(Some(o), value)),
            self.lags.map(|value| mills_options_set_lags(Some(o), value)),
            self.level.map(|value| mills_options_set_level(Some(o), value)),
        ];
        assert!(given.into_iter().flatten().chain(always).all(|status| status == MILLS_OK));
        body(&mut options)
    }

    pub fn run_with(&self, options: &mills_options) -> Result<Fitted, Failure> {
        let [y, x, selected, z] = self.views();
        let (y, x, selected, z) =
            (Some(&y.vector), Some(&x.matrix), Some(&selected.vector), Some(&z.matrix));
        let stored = self
            .row_limits
            .as_ref()
            .map(|limits| limits.each_ref().map(|limit| self.layout.vector(limit)));
        let varying =
            stored.as_ref().map(|limits| limits.each_ref().map(|limit| Some(&limit.vector)));
        let ([lower, upper], options) = (self.limits, Some(options));
        make(|fit, error| unsafe {
            match (self.estimator, varying) {
                (Estimator::Ols, _) => mills_ols(y, x, options, fit, error),
                (Estimator::Logit, _) => mills_logit(y, x, options, fit, error),
                (Estimator::Probit, _) => mills_probit(y, x, options, fit, error),
                (Estimator::Tobit, None) => mills_tobit(y, x, lower, upper, options, fit, error),
                (Estimator::Tobit, Some([a, b])) => {
                    mills_tobit_varying(y, x, a, b, options, fit, error)
                }
                (Estimator::Truncreg, None) => {
                    mills_truncreg(y, x, lower, upper, options, fit, error)
                }
                (Estimator::Truncreg, Some([a, b])) => {
                    mills_truncreg_varying(y, x, a, b, options, fit, error)
                }
                (Estimator::TwoStep, _) => {
                    mills_heckman(y, x, selected, z, MILLS_METHOD_TWOSTEP, options, fit, error)
                }
                (Estimator::Heckman, _) => {
                    mills_heckman(y, x, selected, z, MILLS_METHOD_ML, options, fit, error)
                }
            }
        })
        .map(Fitted::new)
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

    pub fn profile(&self, rho: Option<&[f64]>) -> Result<Table, Failure> {
        let ([y, x, selected, z], rho) = (self.views(), rho.map(|rho| self.layout.vector(rho)));
        let (y, x, selected, z) =
            (Some(&y.vector), Some(&x.matrix), Some(&selected.vector), Some(&z.matrix));
        let rho = rho.as_ref().map(|rho| &rho.vector);
        make(|table, error| unsafe {
            mills_heckman_profile(y, x, selected, z, rho, None, table, error)
        })
        .map(Table)
    }
}

pub struct Fitted {
    pub handle: Box<mills_fit>,
    pub coef: Vec<f64>,
    pub se: Vec<f64>,
    pub vcov: Vec<f64>,
    pub gradient: Vec<f64>,
    pub loglik: f64,
    pub nobs: f64,
}

type TableOf = extern "C" fn(
    Option<&mills_fit>,
    Option<&mut *mut mills_table>,
    Option<&mut *mut mills_error>,
) -> mills_status;

impl Fitted {
    pub fn new(handle: Box<mills_fit>) -> Self {
        let (fit, len) = (Some(&*handle), mills_fit_len(Some(&handle)));
        let read = |values, len| unsafe { std::slice::from_raw_parts(values, len) }.to_vec();
        Self {
            coef: read(mills_fit_coef(fit), len),
            se: read(mills_fit_se(fit), len),
            vcov: read(mills_fit_vcov(fit), len * len),
            gradient: read(mills_fit_gradient(fit), len),
            loglik: mills_fit_loglik(fit),
            nobs: mills_fit_nobs(fit),
            handle,
        }
    }

    pub fn names(&self) -> Vec<String> {
        (0..self.coef.len()).map(|k| string(mills_fit_name(Some(&self.handle), k))).collect()
    }

    pub fn states(&self) -> Vec<mills_state> {
        (0..self.coef.len()).map(|k| mills_fit_state(Some(&self.handle), k)).collect()
    }

    pub fn statistic(&self, name: &str) -> f64 {
        unsafe { mills_fit_statistic(Some(&self.handle), CString::new(name).unwrap().as_ptr()) }
    }

    pub fn note(&self, code: mills_note) -> Option<String> {
        let fit = Some(&*self.handle);
        let found = (0..mills_fit_note_count(fit)).find(|&k| mills_fit_note_code(fit, k) == code);
        found.map(|k| string(mills_fit_note_text(fit, k)))
    }

    #[track_caller]
    pub fn notes(&self, code: mills_note, words: &[&str]) {
        let Some(text) = self.note(code) else { panic!("no note {code} in\n{}", self.summary()) };
        assert!(words.iter().all(|word| text.contains(word)), "not all of {words:?} in {text:?}");
    }

    pub fn summary(&self) -> String {
        string(mills_fit_summary(Some(&self.handle)))
    }

    pub fn table(&self, of: TableOf) -> Table {
        Table(make(|table, error| of(Some(&self.handle), table, error)).unwrap())
    }

    /// The estimates and errors of the parameters that were not omitted.
    pub fn estimated(&self) -> (Vec<f64>, Vec<f64>) {
        self.coef.iter().zip(&self.se).filter(|(_, se)| !se.is_nan()).unzip()
    }

    /// Coefficients within `tolerance` standard errors, and errors within it relative.
    #[track_caller]
    pub fn matches(&self, (coef, se): &(Vec<f64>, Vec<f64>), tolerance: f64) {
        let ours = self.estimated();
        assert_eq!(ours.0.len(), coef.len(), "{}", self.summary());
        for k in 0..coef.len() {
            let gaps = [ours.0[k] - coef[k], ours.1[k] - se[k]].map(|gap| gap.abs() / se[k]);
            assert!(
                gaps.iter().all(|gap| *gap <= tolerance),
                "parameter {k} is {gaps:?} errors from {}\n{}",
                coef[k],
                self.summary()
            );
        }
    }

    pub fn bits(&self) -> Vec<u64> {
        self.coef
            .iter()
            .chain(&self.vcov)
            .chain([&self.loglik, &self.nobs])
            .map(|value| value.to_bits())
            .collect()
    }
}

pub struct Table(pub Box<mills_table>);

impl Table {
    pub fn get(&self, row: &str, col: &str) -> f64 {
        let [row, col] = [row, col].map(|name| CString::new(name).unwrap());
        unsafe { mills_table_get(Some(&self.0), row.as_ptr(), col.as_ptr()) }
    }

    pub fn rows(&self) -> Vec<Vec<f64>> {
        let table = Some(&*self.0);
        let (rows, cols) = (mills_table_rows(table), mills_table_cols(table));
        unsafe { std::slice::from_raw_parts(mills_table_values(table), rows * cols) }
            .chunks(cols)
            .map(Vec::from)
            .collect()
    }

    pub fn row_names(&self) -> Vec<String> {
        let table = Some(&*self.0);
        (0..mills_table_rows(table)).map(|row| string(mills_table_row_name(table, row))).collect()
    }

    pub fn text(&self) -> String {
        string(mills_table_text(Some(&self.0)))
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

/// Equal to a figure that was printed to six decimals.
#[track_caller]
pub fn printed(ours: f64, expected: f64) {
    assert!((ours - expected).abs() <= 5.1e-7, "{ours} is not {expected}");
}
