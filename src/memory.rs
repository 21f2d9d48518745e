//! Allocation that fails with an error, where the standard library would abort the host.

use crate::error::{Error, Result, error};

/// Grows `values` to at least `len`, with an error where `Vec::resize` would abort.
pub fn grow<T: Clone>(values: &mut Vec<T>, len: usize, value: T) -> Result<()> {
    if let Some(more @ 1..) = len.checked_sub(values.len()) {
        reserve(values, more)?;
        values.resize(len, value);
    }
    Ok(())
}

/// Makes room for exactly `more` values.
pub fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = values.len().saturating_add(more).saturating_mul(size_of::<T>());
    values.try_reserve_exact(more).map_err(|_| out_of_memory(bytes))?;
    leave_room(more * size_of::<T>())
}

/// Follows an allocation of `bytes`. Small ones abort where they fail, so a large one must not take
/// the last of the memory.
pub fn leave_room(bytes: usize) -> Result<()> {
    const MARGIN: usize = 1 << 18;
    if bytes < MARGIN / 2 { Ok(()) } else { ensure_room(MARGIN).map_err(|_| out_of_memory(bytes)) }
}

/// `len` zeros.
pub fn zeros(len: usize) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    grow(&mut values, len, 0.0)?;
    Ok(values)
}

/// Fails unless `bytes` could be allocated now.
///
/// nalgebra and the standard collections abort the process when memory runs out, so a step that
/// uses them asks first for all that it could need.
pub fn ensure_room(bytes: usize) -> Result<()> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(bytes).map_err(|_| out_of_memory(bytes))?;
    std::hint::black_box(&room);
    Ok(())
}

/// The error for an allocation that failed.
pub fn out_of_memory(bytes: usize) -> Error {
    error!(Memory, "out of memory: could not allocate {bytes} bytes")
}
