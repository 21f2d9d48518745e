//! A stand-in for Stata that holds twenty rows, and any macro or matrix that it is asked for.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int};

use mills_stata as _;

const ROWS: c_int = 20;
const MISSING: f64 = f64::from_bits(0x7FE0 << 48);

unsafe extern "C" {
    fn pginit(table: *const [usize; 58]) -> c_int;
    fn stata_call(count: c_int, words: *const *const c_char) -> c_int;
}

thread_local! {
    static MACROS: RefCell<HashMap<String, String>> = RefCell::default();
    /// The varlist of the call, and e(b).
    static STATE: RefCell<(Vec<String>, Vec<f64>)> = RefCell::default();
}

/// A local macro.
pub fn local(name: &str) -> String {
    MACROS.with_borrow(|macros| macros.get(name).cloned().unwrap_or_default())
}

fn set_local(name: &str, value: &str) {
    MACROS.with_borrow_mut(|macros| macros.insert(name.into(), value.into()));
}

fn text(pointer: *const c_char) -> String {
    // SAFETY: the plugin passes strings that end in NUL.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into()
}

extern "C" fn zero() -> c_int {
    0
}

extern "C" fn one() -> c_int {
    1
}

extern "C" fn rows() -> c_int {
    ROWS
}

extern "C" fn side() -> c_int {
    11_000
}

extern "C" fn variables() -> c_int {
    STATE.with_borrow(|(names, _)| names.len() as c_int)
}

extern "C" fn write_macro(name: *const c_char, value: *const c_char) -> c_int {
    set_local(&text(name)[1..], &text(value));
    0
}

extern "C" fn read_macro(name: *const c_char, buffer: *mut u8, size: c_int) -> c_int {
    let value = local(&text(name)[1..]);
    // SAFETY: the plugin's buffer is zeroed, and has `size` bytes.
    unsafe { buffer.copy_from(value.as_ptr(), value.len().min(size as usize - 1)) };
    0
}

/// A variable's first letter says what it holds.
extern "C" fn read_number(variable: c_int, row: c_int, value: &mut f64) -> c_int {
    assert!((1..=ROWS).contains(&row));
    let name = STATE.with_borrow(|(names, _)| names[variable as usize - 1].clone());
    let seed = name.bytes().fold(row as u64, |sum, byte| sum.wrapping_mul(31) ^ u64::from(byte));
    let draw = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
    *value = match name.trim_start_matches('_') {
        "t0" => 0.0,
        "st" | "touse" | "@sample" => 1.0,
        own if own.starts_with(['d', 's']) => (draw % 2) as f64,
        own if own.starts_with(['g', 'w']) => (1 + draw % 3) as f64,
        own if own.starts_with('m') && draw.is_multiple_of(3) => MISSING,
        _ => (1 + draw % 100) as f64 / 10.0,
    };
    0
}

extern "C" fn write_number(variable: c_int, row: c_int, value: f64) -> c_int {
    assert!((1..=variables()).contains(&variable) && (1..=ROWS).contains(&row) && !value.is_nan());
    0
}

extern "C" fn write_element(name: *const c_char, _: c_int, col: c_int, value: f64) -> c_int {
    assert!(!value.is_nan());
    if text(name) == "b" {
        STATE
            .with_borrow_mut(|(_, b)| b.splice((col as usize - 1).min(b.len()).., [value]).count());
    }
    0
}

extern "C" fn read_element(_: *const c_char, _: c_int, col: c_int, value: &mut f64) -> c_int {
    *value = STATE.with_borrow(|(_, b)| b.get(col as usize - 1).copied().unwrap_or(MISSING));
    0
}

extern "C" fn columns(name: *const c_char) -> c_int {
    if text(name) == "estimates" { STATE.with_borrow(|(_, b)| b.len() as c_int) } else { side() }
}

/// Makes the three calls of a task, as mills_run.ado does, and says whether all succeeded.
pub fn run(request: &str) -> bool {
    let mut table = [0; 58];
    let slots: [(&[usize], *const ()); 12] = [
        (&[0, 40, 208, 336], zero as _),
        (&[304, 312], one as _),
        (&[320], rows as _),
        (&[328], variables as _),
        (&[392], columns as _),
        (&[400], side as _),
        (&[80], write_macro as _),
        (&[88], read_macro as _),
        (&[376], read_number as _),
        (&[288], write_number as _),
        (&[344], read_element as _),
        (&[352], write_element as _),
    ];
    for (offsets, callback) in slots {
        offsets.iter().for_each(|offset| table[offset / 8] = callback as usize);
    }
    table[184 / 8] = MISSING.to_bits() as usize;
    MACROS.take();
    set_local("request", request);
    ["b", "V", "values", "table", "estimates"].iter().for_each(|name| set_local(name, name));
    let version = CString::new(env!("CARGO_PKG_VERSION")).unwrap();
    [c"plan", c"size", c"run"].iter().all(|step| {
        let names = local("sources").split_whitespace().map(Into::into).collect();
        STATE.with_borrow_mut(|state| state.0 = names);
        // SAFETY: the table has each callback that numbers need, and outlives the call.
        unsafe {
            pginit(&table) > 0 && stata_call(2, [version.as_ptr(), step.as_ptr()].as_ptr()) == 0
        }
    })
}
