//! What a path needs of its columns, whether they are dense or sparse.
//!
//! A *vector* has one number for each of the caller's rows. A *panel* has one row of numbers for each
//! of some vectors, and one column for each of some chosen columns. A design holds one process's rows,
//! and its products are sums over those of all.

use super::dense::Dense;
use super::sparse::Sparse;
use crate::buffer::Buffer;
use crate::data::Matrix;
use crate::engine::runner::Runner;
use crate::engine::team::Team;
use crate::error::{Result, error};
use crate::math::column::pieces;
use crate::math::linear::dot;
use crate::text::list;

/// The most columns in a Gram matrix, which then takes 72 MB.
pub const MOST_GRAM: usize = 3000;

/// Whether least squares on a dense matrix of this shape is best served by one Gram matrix of all its
/// columns, after which it reads no row.
pub fn needs_one_gram([rows, cols]: [usize; 2]) -> bool {
    cols <= 2000.min(rows / 2)
}

/// The regressors of a path.
#[derive(Clone, Copy)]
pub enum Regressors<'a> {
    /// A dense matrix.
    Dense(&'a Matrix<'a>),
    /// A sparse one, which is never made dense.
    Sparse(&'a Sparse<'a>),
}

impl<'a> Regressors<'a> {
    /// The numbers of rows and of columns.
    pub fn shape(self) -> [usize; 2] {
        match self {
            Self::Dense(x) => [x.rows(), x.cols()],
            Self::Sparse(x) => x.shape(),
        }
    }

    /// The caller's name for a column.
    pub(super) fn name(self, col: usize) -> Option<&'a str> {
        match self {
            Self::Dense(x) => x.name(col),
            Self::Sparse(x) => x.name(col),
        }
    }

    /// Visits each value that is not finite, with its row and its column.
    pub(super) fn each_fault(self, mut visit: impl FnMut(usize, usize, f64)) {
        let mut check = |row, col, value: f64| {
            if !value.is_finite() {
                visit(row, col, value);
            }
        };
        match (self, self.shape()) {
            (Self::Sparse(x), [_, cols]) => {
                (0..cols).for_each(|col| x.entries(col).each(|row, value| check(row, col, value)));
            }
            (Self::Dense(x), [rows, cols]) => {
                for rows in pieces(0..rows, 64) {
                    (0..cols).for_each(|col| {
                        rows.clone().for_each(|row| check(row, col, x.get(row, col)))
                    });
                }
            }
        }
    }

    /// Refuses an infinite value in a row that is used.
    pub(super) fn check_finite(self, is_used: impl Fn(usize) -> bool) -> Result<()> {
        let mut first: Option<(usize, usize, f64)> = None;
        self.each_fault(|row, col, value| {
            if value.is_infinite()
                && is_used(row)
                && first.is_none_or(|own| (row, col) < (own.0, own.1))
            {
                first = Some((row, col, value));
            }
        });
        let Some((row, col, value)) = first else { return Ok(()) };
        let (name, row) =
            (list(&[self.name(col).map_or_else(|| format!("x{}", col + 1), Into::into)]), row + 1);
        Err(error!(
            Data,
            "{name} (column {} of `x`) is {value} in row {row} (counting from 1); use NaN \
             for a missing value",
            col + 1
        ))
    }

    /// The columns as a design. Those that hold every row are measured from their values in the row
    /// `origin`, which at most one process has. If it `has_faults`, they read as 0.
    pub(super) fn design(
        self,
        origin: Option<usize>,
        has_faults: bool,
        team: &Team,
    ) -> Result<Box<dyn Design + 'a>> {
        Ok(match self {
            Self::Dense(x) => Box::new(Dense::new(x, has_faults).measured_from(origin, team)?),
            Self::Sparse(x) => Box::new(x.design(origin, has_faults, team)?),
        })
    }
}

/// The values of one column.
#[derive(Clone, Copy)]
pub enum Entries<'a> {
    /// One for each row.
    All(&'a [f64]),
    /// Some rows, and their values. The others are 0.
    Some(&'a [u32], &'a [f64]),
}

impl<'a> Entries<'a> {
    /// Visits each row and its value.
    #[inline(always)]
    pub fn each(self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::All(values) => values.iter().enumerate().for_each(|(row, &x)| visit(row, x)),
            Self::Some(rows, values) => {
                rows.iter().zip(values).for_each(|(&row, &x)| visit(row as usize, x))
            }
        }
    }

    /// Σ x·vector.
    #[inline(always)]
    pub fn dot(self, vector: &[f64]) -> f64 {
        let Self::Some(rows, values) = self else { return dot(self.values(), vector) };
        let ((row_fours, row_rest), (fours, rest)) =
            (rows.as_chunks::<4>(), values.as_chunks::<4>());
        let mut sums = [0.0; 4];
        for (rows, values) in row_fours.iter().zip(fours) {
            (0..4).for_each(|k| sums[k] += values[k] * vector[rows[k] as usize]);
        }
        Entries::Some(row_rest, rest).each(|row, x| sums[0] += x * vector[row]);
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }

    /// The weighted mean, and the weighted sum of squares about it, or about 0 unless `centred`.
    /// The weights add to `total`.
    pub fn moments(self, weights: &[f64], total: f64, centred: bool) -> [f64; 2] {
        let mean = if centred && total > 0.0 { self.dot(weights) / total } else { 0.0 };
        [mean, beyond_rounding(self.squares_about(mean, weights, total), total * mean * mean)]
    }

    /// The weighted sum of squares about a mean. The weights add to `total`.
    pub fn squares_about(self, mean: f64, weights: &[f64], total: f64) -> f64 {
        let (mut squares, mut seen) = (0.0, 0.0);
        self.each(|row, x| {
            squares += weights[row] * (x - mean).powi(2);
            seen += weights[row];
        });
        let unseen = if total - seen > 1e-12 * total { total - seen } else { 0.0 };
        squares + unseen * mean * mean
    }

    /// A value for every row. A sparse column is written into `spare`, which is as long.
    pub fn spread<'b>(self, spare: &'b mut [f64]) -> &'b [f64]
    where
        'a: 'b,
    {
        if let Self::All(values) = self {
            return values;
        }
        spare.fill(0.0);
        self.each(|row, x| spare[row] = x);
        spare
    }

    fn values(self) -> &'a [f64] {
        let (Self::All(values) | Self::Some(_, values)) = self;
        values
    }
}

/// A sum of squares about a mean, given that of the mean. What a constant column leaves is rounding.
pub fn beyond_rounding(squares: f64, of_mean: f64) -> f64 {
    if squares > 1e-26 * of_mean || squares.is_nan() { squares } else { 0.0 }
}

/// Some columns, each of which can be read alone.
pub enum Packed<'a> {
    /// A copy, one column after another, and the length of each.
    Dense(Buffer<f64>, usize),
    /// Those of a sparse matrix.
    Sparse(&'a Sparse<'a>, Vec<usize>),
}

impl Packed<'_> {
    /// One of them.
    #[inline(always)]
    pub fn entries(&self, k: usize) -> Entries<'_> {
        match self {
            Self::Dense(values, rows) => Entries::All(&values[k * rows..][..*rows]),
            Self::Sparse(x, cols) => x.entries(cols[k]),
        }
    }
}

/// What one pass tells of every column.
pub struct Survey {
    /// The weighted means.
    pub means: Vec<f64>,
    /// The weighted variances.
    pub variances: Vec<f64>,
    /// As [`Design::project`].
    pub products: Vec<f64>,
}

/// The size of a design over all the processes. Every choice of method is made from this.
#[derive(Clone, Copy)]
pub struct Size {
    /// The rows.
    pub rows: usize,
    /// See [`Design::cells`].
    pub cells: usize,
    /// See [`Design::gram_limit`].
    pub gram_limit: usize,
}

impl Size {
    /// That of a design.
    pub fn of(design: &dyn Design, team: &Team) -> Result<Self> {
        let own = [design.shape()[0], design.cells()].map(|count| count as f64);
        let [rows, cells] = team.totals(own)?.map(|count| count as usize);
        Ok(Self { rows, cells, gram_limit: design.gram_limit(rows) })
    }
}

/// See the module. Each column is measured from its [`Self::origin`].
pub trait Design: Sync {
    /// The numbers of rows and of columns.
    fn shape(&self) -> [usize; 2];

    /// The number of values that it holds.
    fn cells(&self) -> usize;

    /// What is subtracted from a column.
    fn origin(&self, col: usize) -> f64;

    /// The moments of every column under weights that add to 1, and its products with some vectors.
    fn survey(&self, weights: &[f64], vectors: &[&[f64]], runner: &Runner) -> Result<Survey>;

    /// The panel of each vector's products with some columns.
    fn project(&self, cols: &[usize], vectors: &[&[f64]], runner: &Runner) -> Result<Vec<f64>>;

    /// Adds to each vector the combination of some columns that its row of `coefficients` gives.
    fn combine(
        &self,
        cols: &[usize],
        coefficients: &[&[f64]],
        vectors: &mut [&mut [f64]],
        runner: &Runner,
    ) -> Result<()>;

    /// The most columns whose Gram matrix is cheaper to work on than they are, given the rows.
    fn gram_limit(&self, rows: usize) -> usize;

    /// The weighted products of a constant and some columns, as the lower triangle of a square.
    fn gram(&self, cols: &[usize], weights: &[f64], runner: &Runner) -> Result<Vec<f64>>;

    /// Some columns, to be read one at a time.
    fn pack(&self, cols: &[usize], runner: &Runner) -> Result<Packed<'_>>;

    /// Runs `body` on a copy of some ascending rows of some columns.
    fn select(
        &self,
        rows: &[usize],
        cols: &[usize],
        runner: &Runner,
        body: &mut dyn FnMut(&dyn Design) -> Result<()>,
    ) -> Result<()>;
}
