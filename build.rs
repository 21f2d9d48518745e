//! Link flags for the shared library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let family = std::env::var("CARGO_CFG_TARGET_FAMILY").unwrap_or_default();
    let vendor = std::env::var("CARGO_CFG_TARGET_VENDOR").unwrap_or_default();
    if family == "unix" && vendor != "apple" {
        // The standard library registers thread-exit destructors on the caller's threads. Keeping
        // the code mapped after `dlclose` keeps those valid.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
