//! Numbers stored as callers store them.

use std::ffi::{CString, c_char};
use std::ptr::null;

use crate::harness::*;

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
