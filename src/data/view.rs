//! Views of the caller's numbers, in any layout.

use crate::error::{Result, error};
use crate::math::column::ROWS;

/// Where a strided view lies in memory, counted in elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// How far the view reaches before its first element, through negative strides.
    pub before: usize,
    /// The distance from its lowest element to just past its highest.
    pub len: usize,
}

impl Extent {
    /// The extent of a view with these (length, stride) pairs.
    pub fn of(axes: &[(usize, isize)]) -> Result<Self> {
        if axes.iter().any(|&(len, _)| len == 0) {
            return Ok(Self::default());
        }
        let widen = |extent: Self, &(len, stride): &(usize, isize)| {
            let reach = (len - 1).checked_mul(stride.unsigned_abs())?;
            let len = extent.len.checked_add(reach)?;
            Some(Self { before: extent.before + if stride < 0 { reach } else { 0 }, len })
        };
        axes.iter()
            .try_fold(Self { before: 0, len: 1 }, widen)
            .filter(|extent| extent.len <= isize::MAX as usize / size_of::<f64>())
            .ok_or_else(|| error!(Argument, "its sizes and strides overflow the address space"))
    }
}

/// A matrix that borrows its numbers.
#[derive(Clone, Debug, Default)]
pub struct Matrix<'a> {
    pub(super) values: &'a [f64],
    first: usize,
    rows: usize,
    cols: usize,
    pub(super) row_stride: isize,
    pub(super) col_stride: isize,
    names: Vec<&'a str>,
}

impl<'a> Matrix<'a> {
    /// A view with strides counted in elements. `values` starts at the view's lowest element, which
    /// is its first unless a stride is negative.
    pub fn strided(values: &'a [f64], shape: [usize; 2], strides: [isize; 2]) -> Result<Self> {
        let ([rows, cols], [row_stride, col_stride]) = (shape, strides);
        let Extent { before, len } = Extent::of(&[(rows, row_stride), (cols, col_stride)])?;
        if len > values.len() {
            return Err(error!(Argument, "the view needs {len} values but has {}", values.len()));
        }
        Ok(Self { values, first: before, rows, cols, row_stride, col_stride, names: Vec::new() })
    }

    /// A matrix stored one column after another.
    pub fn column_major(values: &'a [f64], rows: usize, cols: usize) -> Result<Self> {
        Self::strided(values, [rows, cols], [1, rows as isize])
    }

    /// A matrix stored one row after another.
    pub fn row_major(values: &'a [f64], rows: usize, cols: usize) -> Result<Self> {
        Self::strided(values, [rows, cols], [cols as isize, 1])
    }

    /// Names the columns.
    pub fn named(self, names: Vec<&'a str>) -> Result<Self> {
        if names.len() != self.cols {
            return Err(error!(Argument, "{} names for {} columns", names.len(), self.cols));
        }
        Ok(Self { names, ..self })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The name of a column, if it was given one.
    pub fn name(&self, col: usize) -> Option<&'a str> {
        self.names.get(col).copied()
    }

    /// One element.
    #[inline(always)]
    pub fn get(&self, row: usize, col: usize) -> f64 {
        self.values[self.position(row, col)]
    }

    pub(crate) fn has_contiguous_columns(&self) -> bool {
        self.row_stride == 1
    }

    /// Some consecutive columns, without their names.
    pub(crate) fn columns(&self, first: usize, cols: usize) -> Self {
        Self { first: self.position(0, first), cols, names: Vec::new(), ..*self }
    }

    /// The pieces of memory that hold the first block of rows, unless those are mostly gaps. Each
    /// is an address, and how far it moves with each row.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = (usize, isize)> {
        const BYTES: usize = size_of::<f64>();
        let step = self.row_stride.unsigned_abs();
        let together = self.cols > 1 && self.col_stride.unsigned_abs() < step;
        let (stretches, widest) = if together { (1, 2 * self.cols + 8) } else { (self.cols, 2) };
        let last_row = if self.row_stride < 0 { ROWS - 1 } else { 0 };
        (0..if step <= widest { stretches } else { 0 }).flat_map(move |col| {
            // A line that starts before the block was read with the block before.
            let start = self
                .values
                .as_ptr()
                .wrapping_add(self.position(last_row, col))
                .addr()
                .wrapping_add(63);
            (0..step).map(move |piece| {
                (start.wrapping_add(piece * ROWS * BYTES), self.row_stride * BYTES as isize)
            })
        })
    }

    #[inline(always)]
    pub(super) fn position(&self, row: usize, col: usize) -> usize {
        self.first
            .wrapping_add_signed(row as isize * self.row_stride + col as isize * self.col_stride)
    }
}

/// A vector that borrows its numbers.
#[derive(Clone, Debug)]
pub struct Vector<'a>(pub(super) Matrix<'a>);

impl<'a> Vector<'a> {
    /// See [`Matrix::strided`].
    pub fn strided(values: &'a [f64], len: usize, stride: isize) -> Result<Self> {
        Matrix::strided(values, [len, 1], [stride, 0]).map(Self)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.rows
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One element.
    pub fn get(&self, row: usize) -> f64 {
        self.0.get(row, 0)
    }

    /// The same view as a matrix of one column.
    pub(crate) fn as_column(&self, name: &'a str) -> Matrix<'a> {
        Matrix { names: vec![name], ..self.0.clone() }
    }

    /// The elements in order.
    pub fn iter(&self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(|row| self.get(row))
    }
}

impl<'a> From<&'a [f64]> for Vector<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self(Matrix { values, rows: values.len(), cols: 1, row_stride: 1, ..Matrix::default() })
    }
}
