//! The estimation sample: the caller's views, and the rules that turn them into blocks.
//!
//! Nothing is stored for each row. Every pass decides afresh which rows are missing, truncated or
//! separated, so memory does not grow with the data.

use super::basis::Basis;
use super::block::{Fate, Roles};
use super::regression::Regression;
use super::{Data, Matrix, Vector, WeightKind};
use crate::error::{Result, error};
use crate::math::column::{Span, for_rows};

/// The most columns in a model, over all its equations. The Hessian of this many takes 134 MB.
pub const MAX_COLUMNS: usize = 4096;

/// The most rows in one process: 2^40.
pub const MAX_ROWS: u64 = 1 << 40;

/// How a model reads its outcome.
pub trait Outcome: Sync {
    /// Whether the model has limits. If so, every block holds both.
    fn reads_limits(&self) -> bool {
        false
    }

    /// Sets `side`, and rejects rows as [`Fate::Invalid`] or [`Fate::Truncated`].
    fn classify(&self, span: &Span, rows: &mut Roles);

    /// Why `classify` found a row invalid: "`y` is 2 in `place`; …".
    fn fault(&self, _data: &Data, _row: usize, place: &str) -> String {
        format!("the outcome is not valid in {place}")
    }
}

/// An outcome that takes any value, or is not read.
pub struct Unbounded {
    /// Whether the blocks need limits all the same.
    pub limits: bool,
}

impl Outcome for Unbounded {
    fn reads_limits(&self) -> bool {
        self.limits
    }

    fn classify(&self, span: &Span, rows: &mut Roles) {
        for_rows!(span, i => rows.side.set(i, 0.0));
    }
}

/// What rows are read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A model's terms. A continuous outcome and its limits are measured from the origin.
    Fitting,
    /// The mean of a prediction. Limits are in the caller's units.
    Averaging,
    /// The same for each row, so separated rows stay.
    Predicting,
}

/// What an equation explains, and so what its start values are regressed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    /// y, less the offset.
    Continuous,
    /// The same, on the rows whose indicator is 1.
    Selected,
    /// The side, ±1.
    Binary,
}

/// A combination of an equation's columns that predicts some rows perfectly.
#[derive(Clone, Debug)]
pub struct Direction {
    /// Its coefficients on the standardised terms.
    pub coefficients: Vec<f64>,
    /// Rows where it is no larger than this lie on its boundary and stay in the sample.
    pub tolerance: f64,
}

/// One matrix of regressors, and what is known about it.
#[derive(Clone)]
pub struct Equation<'a> {
    /// The regressors.
    pub matrix: &'a Matrix<'a>,
    /// The role of the matrix: "x" or "z".
    pub role: &'static str,
    /// What it explains.
    pub response: Response,
    /// The working columns.
    pub basis: Basis,
    /// The separating directions, in the order in which they apply.
    pub separations: Vec<Direction>,
    /// For each term that separation made redundant, the sign of the infinity that it runs to.
    pub separating: Vec<(usize, f64)>,
    /// The number of rows that it uses.
    pub rows: f64,
    /// The least-squares fit of the response.
    pub regression: Regression,
}

/// Whole-sample totals.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The number of rows of each [`Fate`] before `Invalid`.
    pub fates: [f64; 5],
    /// The weight on sides −1, 0 and +1.
    pub sides: [f64; 3],
    /// The number of rows on each side.
    pub side_rows: [f64; 3],
    /// The weighted sum of the offset.
    pub offset: f64,
    /// The weighted sums of y and y², standardised as the first equation's response is.
    pub outcome: [f64; 2],
    /// A hash of the positions of the rows that are not used.
    pub dropped: f64,
}

impl Tally {
    /// The number of rows with a fate.
    pub fn rows(&self, fate: Fate) -> f64 {
        self.fates[fate as usize]
    }

    /// The total weight.
    pub fn weight(&self) -> f64 {
        self.sides.iter().sum()
    }
}

/// See the module.
#[derive(Clone)]
pub struct Sample<'a> {
    /// The caller's views.
    pub data: &'a Data<'a>,
    /// What the rows are read for.
    pub purpose: Purpose,
    /// How the model reads its outcome.
    pub outcome: &'a dyn Outcome,
    /// The outcome's equation, then the indicator's.
    pub equations: Vec<Equation<'a>>,
    /// The number of rows in the views.
    pub rows: usize,
    /// Multiplies every weight. Unless they are frequencies, it brings their mean to 1.
    pub weight_scale: f64,
    /// Whether `weight_scale` has been found.
    pub normalised: bool,
    /// Whether a scan has shown that no row is missing, so that passes need not look.
    pub complete: bool,
    /// Whether y may hold a limit rounded to float32.
    pub may_be_single: bool,
    /// Whether the first equation is cut down to its constant: see [`Self::null`].
    pub is_null: bool,
    /// The totals of the last scan.
    pub tally: Tally,
}

impl<'a> Equation<'a> {
    /// An equation on `matrix`, which must have been given.
    pub fn new(
        matrix: Option<&'a Matrix<'a>>,
        role: &'static str,
        response: Response,
        intercept: bool,
    ) -> Result<Self> {
        let matrix = matrix.ok_or_else(|| error!(Argument, "`{role}` was not given"))?;
        check_width(matrix.cols())?;
        Ok(Self {
            matrix,
            role,
            response,
            basis: Basis::identity(matrix.cols(), intercept),
            separations: Vec::new(),
            separating: Vec::new(),
            rows: 0.0,
            regression: Regression::default(),
        })
    }

    /// The name of a term: "const", the caller's name, or "x3".
    pub fn name(&self, term: usize) -> String {
        match term.checked_sub(self.basis.first()) {
            None => "const".into(),
            Some(col) => self
                .matrix
                .name(col)
                .map_or_else(|| format!("{}{}", self.role, col + 1), Into::into),
        }
    }
}

/// Refuses more than [`MAX_COLUMNS`].
pub fn check_width(columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        return Err(error!(TooLarge, "{columns} columns are more than the limit of {MAX_COLUMNS}"));
    }
    Ok(())
}

impl<'a> Sample<'a> {
    /// A sample that has not been scanned. Checks that the views agree in length.
    pub fn new(
        data: &'a Data<'a>,
        purpose: Purpose,
        outcome: &'a dyn Outcome,
        equations: Vec<Equation<'a>>,
    ) -> Result<Self> {
        let (first, rows) = match &data.y {
            Some(y) => ("y", y.len()),
            None => equations
                .first()
                .map_or(("y", 0), |equation| (equation.role, equation.matrix.rows())),
        };
        data.check_limits()?;
        let tally = Tally::default();
        let sample = Self {
            data,
            purpose,
            outcome,
            equations,
            rows,
            weight_scale: 1.0,
            normalised: false,
            complete: false,
            is_null: false,
            may_be_single: data.may_be_single(),
            tally,
        };
        let heights =
            sample.equations.iter().map(|equation| (equation.role, equation.matrix.rows()));
        let lengths = sample.vectors().map(|(role, vector)| (role, vector.len()));
        if let Some((role, len)) = heights.chain(lengths).find(|&(_, len)| len != rows) {
            return Err(error!(Argument, "`{role}` has {len} rows but `{first}` has {rows}"));
        }
        if rows as u64 > MAX_ROWS {
            return Err(error!(TooLarge, "{rows} rows are more than the limit of {MAX_ROWS}"));
        }
        check_width(sample.equations.iter().map(|equation| equation.matrix.cols()).sum())?;
        Ok(sample)
    }

    /// The vectors that were given, by role.
    pub(super) fn vectors(&self) -> impl Iterator<Item = (&'static str, &'a Vector<'a>)> + use<'a> {
        let vectors = [
            ("y", self.data.y.as_ref()),
            ("selected", self.data.indicator.as_ref()),
            ("lower", self.data.lower.vector()),
            ("upper", self.data.upper.vector()),
            ("weights", self.data.weights.as_ref().map(|weights| &weights.values)),
            ("offset", self.data.offset.as_ref()),
            ("clusters", self.data.clusters[0].as_ref()),
            ("clusters2", self.data.clusters[1].as_ref()),
        ];
        vectors.into_iter().filter_map(|(role, vector)| Some((role, vector?)))
    }

    /// The same rows in the caller's own units, with nothing set aside.
    pub fn raw(&self) -> Self {
        let mut raw = self.clone();
        for equation in &mut raw.equations {
            equation.basis =
                Basis::identity(equation.matrix.cols(), equation.basis.has_intercept());
            equation.separations.clear();
        }
        raw
    }

    /// The same rows, with nothing but a constant in the first equation, which must have one.
    pub fn null(&self) -> Self {
        let mut null = Self { is_null: true, ..self.clone() };
        let Equation { basis, regression, .. } = &mut null.equations[0];
        basis.keep_constant_only();
        *regression = regression.of_constant();
        null
    }

    /// What a continuous outcome is measured from, so that a large mean costs no digits.
    pub fn origin(&self) -> f64 {
        let first = &self.equations[0];
        if first.response == Response::Binary { 0.0 } else { first.basis.response_centre() }
    }

    /// What a log-likelihood is multiplied by when it is reported: probability weights count as given.
    pub fn reported_scale(&self) -> f64 {
        let kind = self.data.weights.as_ref().map(|weights| weights.kind);
        if kind == Some(WeightKind::Probability) { self.weight_scale.recip() } else { 1.0 }
    }

    /// Whether a weight counts rows.
    pub fn has_frequencies(&self) -> bool {
        self.data.weights.as_ref().is_some_and(|weights| weights.kind == WeightKind::Frequency)
    }

    /// The observations on sides −1, 0 and +1: rows, or the sum of their frequencies.
    pub fn observations(&self) -> [f64; 3] {
        if self.has_frequencies() { self.tally.sides } else { self.tally.side_rows }
    }

    /// The number of rows in the views, over all processes.
    pub fn total_rows(&self) -> f64 {
        self.tally.fates.iter().sum()
    }
}
