//! An allocator that measures what a call takes on its own thread, and can refuse it memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Smaller requests are never refused: mills asks for room for them before it makes them.
const LARGE: usize = 1 << 16;

thread_local! {
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static REFUSED: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Watcher;

#[global_allocator]
static WATCHER: Watcher = Watcher;

unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if IS_WATCHING.get() && layout.size() >= LARGE {
            let before = REFUSED.replace(REFUSED.get().and_then(|left| left.checked_sub(1)));
            if before == Some(0) {
                return std::ptr::null_mut();
            }
        }
        if IS_WATCHING.get() {
            HELD.set(HELD.get().saturating_add_unsigned(layout.size()));
            PEAK.set(PEAK.get().max(HELD.get()));
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get().saturating_sub_unsigned(layout.size()));
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Watches one call.
pub fn watch<T>(call: impl FnOnce() -> T) -> T {
    HELD.set(0);
    PEAK.set(0);
    switched(true, call)
}

/// Runs `body` with the watch on or off.
pub fn switched<T>(is_watching: bool, body: impl FnOnce() -> T) -> T {
    let before = IS_WATCHING.replace(is_watching);
    let result = body();
    IS_WATCHING.set(before);
    result
}

/// The most bytes that the last call held.
pub fn peak() -> isize {
    PEAK.get()
}

/// Refuses one large request of this thread's calls, after granting so many.
pub fn refuse_after(granted: usize) {
    REFUSED.set(Some(granted));
}
