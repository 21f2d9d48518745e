//! Arrays as long as the data. Their allocation can fail, and their first touch is cheap.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::error::Result;
use crate::memory::{leave_room, out_of_memory};

/// The size of a huge page. Faulting in small pages costs more than sorting what they hold.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A type for which any bits are a value.
pub trait Plain: FromBytes + IntoBytes + Immutable + KnownLayout + Copy {}

impl<T: FromBytes + IntoBytes + Immutable + KnownLayout + Copy> Plain for T {}

/// See the module. Hot loops should borrow it as a slice first.
pub enum Buffer<T> {
    /// A short one.
    Heap(Vec<T>),
    /// A long one, and its length.
    Mapped(MmapMut, usize),
}

impl<T: Plain> Buffer<T> {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        if bytes < HUGE_PAGE {
            let values = T::new_vec_zeroed(len).map_err(|_| out_of_memory(bytes))?;
            return leave_room(bytes).map(|()| Self::Heap(values));
        }
        let pages = bytes.checked_next_multiple_of(HUGE_PAGE).unwrap_or(bytes);
        let map = MmapMut::map_anon(pages).map_err(|_| out_of_memory(bytes))?;
        // This is only advice: a kernel without huge pages gives small ones.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        leave_room(bytes).map(|()| Self::Mapped(map, len))
    }

    /// The values of an iterator.
    pub fn collect(values: impl ExactSizeIterator<Item = T>) -> Result<Self> {
        let mut buffer = Self::zeros(values.len())?;
        buffer.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        Ok(buffer)
    }

    /// Keeps the first `len` values.
    pub fn truncate(&mut self, len: usize) {
        match self {
            Self::Heap(values) => values.truncate(len),
            Self::Mapped(_, own) => *own = len.min(*own),
        }
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl<T: Plain> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(values) => values,
            Self::Mapped(map, len) => {
                <[T]>::ref_from_prefix_with_elems(map, *len).map_or(&[], |(values, _)| values)
            }
        }
    }
}

impl<T: Plain> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(values) => values,
            Self::Mapped(map, len) => {
                <[T]>::mut_from_prefix_with_elems(map, *len).map_or(&mut [], |(values, _)| values)
            }
        }
    }
}
