//! The normal distribution.

use libc::size_t;

use super::error::{guard, mills_error, mills_status};
use super::options::{mills_options, with_options};
use super::views::{input, mills_vector, output, overlap, vector};
use crate::error::error;
use crate::normal::{Function, Limited, bivariate_logcdf, incidental_mean, map_moment};

/// The arguments of an array function after its input.
type Tail<'a> = (*mut f64, Option<&'a mills_options>, Option<&'a mut *mut mills_error>);

unsafe fn map(
    function: Function,
    x: *const f64,
    n: usize,
    (out, options, error): Tail,
) -> mills_status {
    // SAFETY: the contract is passed on, and `x` is borrowed only if it lies apart from `out`.
    guard(error, || unsafe {
        if x != out && overlap(x, out, n) {
            return Err(error!(
                Argument,
                "`out` overlaps `x`; it must be the same array or a separate one"
            ));
        }
        let x = (x != out).then(|| input(x, n, "`x`")).transpose()?;
        let out = output(out, n, "`out`")?;
        with_options(options, |options| match x {
            Some(x) => function.map(x, out, options),
            None => function.map_in_place(out, options),
        })
    })
}

unsafe fn moments<const N: usize>(
    moment: fn([f64; N]) -> f64,
    arguments: [(Option<&mills_vector>, &str); N],
    n: usize,
    (out, options, error): Tail,
) -> mills_status {
    // SAFETY: the contract is passed on.
    guard(error, || unsafe {
        let vectors: Vec<_> = arguments
            .into_iter()
            .map(|(view, name)| vector(view, name))
            .collect::<Result<_, _>>()?;
        let out = output(out, n, "`out`")?;
        with_options(options, |options| {
            map_moment(moment, &std::array::from_fn(|k| vectors[k].clone()), out, options)
        })
    })
}

fn limited([mu, sigma, lower, upper]: [f64; 4]) -> Limited {
    Limited { mu, sigma, lower, upper }
}

/// The standard normal density.
#[unsafe(no_mangle)]
pub extern "C" fn mills_normal_pdf(x: f64) -> f64 {
    Function::Pdf.at(x)
}

/// `mills_normal_pdf` of `n` numbers. `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_normal_pdf_array(
    x: *const f64,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { map(Function::Pdf, x, n, (out, options, error)) }
}

/// The standard normal cdf, P(Z < x).
#[unsafe(no_mangle)]
pub extern "C" fn mills_normal_cdf(x: f64) -> f64 {
    Function::Cdf.at(x)
}

/// `mills_normal_cdf` of `n` numbers. `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_normal_cdf_array(
    x: *const f64,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { map(Function::Cdf, x, n, (out, options, error)) }
}

/// The upper tail of the standard normal, P(Z > x).
#[unsafe(no_mangle)]
pub extern "C" fn mills_normal_tail(x: f64) -> f64 {
    Function::Tail.at(x)
}

/// `mills_normal_tail` of `n` numbers. `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_normal_tail_array(
    x: *const f64,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { map(Function::Tail, x, n, (out, options, error)) }
}

/// The logarithm of the standard normal cdf.
#[unsafe(no_mangle)]
pub extern "C" fn mills_normal_logcdf(x: f64) -> f64 {
    Function::LogCdf.at(x)
}

/// `mills_normal_logcdf` of `n` numbers. `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_normal_logcdf_array(
    x: *const f64,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { map(Function::LogCdf, x, n, (out, options, error)) }
}

/// The standard normal quantile: infinite at 0 and 1, and NaN outside them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_normal_quantile(p: f64) -> f64 {
    Function::Quantile.at(p)
}

/// `mills_normal_quantile` of `n` numbers. `out` may be `p`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_normal_quantile_array(
    p: *const f64,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { map(Function::Quantile, p, n, (out, options, error)) }
}

/// The inverse Mills ratio pdf(x) / cdf(x), which is -E[Z | Z < x].
#[unsafe(no_mangle)]
pub extern "C" fn mills_inverse_mills(x: f64) -> f64 {
    Function::InverseMills.at(x)
}

/// `mills_inverse_mills` of `n` numbers. `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_inverse_mills_array(
    x: *const f64,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { map(Function::InverseMills, x, n, (out, options, error)) }
}

/// The inverse Mills ratio of the upper tail, pdf(x) / (1 - cdf(x)), which is E[Z | Z > x].
#[unsafe(no_mangle)]
pub extern "C" fn mills_inverse_mills_upper(x: f64) -> f64 {
    Function::InverseMillsUpper.at(x)
}

/// `mills_inverse_mills_upper` of `n` numbers. `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_inverse_mills_upper_array(
    x: *const f64,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { map(Function::InverseMillsUpper, x, n, (out, options, error)) }
}

/// The logarithm of P(X < a, Y < b) for standard normals with correlation `rho`. The probability
/// keeps its relative accuracy in the tails. NaN unless |rho| <= 1.
#[unsafe(no_mangle)]
pub extern "C" fn mills_bivariate_logcdf(a: f64, b: f64, rho: f64) -> f64 {
    bivariate_logcdf(a, b, rho)
}

/// P(X < a, Y < b) itself.
#[unsafe(no_mangle)]
pub extern "C" fn mills_bivariate_cdf(a: f64, b: f64, rho: f64) -> f64 {
    bivariate_logcdf(a, b, rho).exp()
}

/// E[Y | lower < Y < upper] for a normal Y with mean `mu` and standard deviation `sigma`. Either
/// limit may be infinite. NaN unless sigma > 0 and lower <= upper.
#[unsafe(no_mangle)]
pub extern "C" fn mills_truncated_mean(mu: f64, sigma: f64, lower: f64, upper: f64) -> f64 {
    limited([mu, sigma, lower, upper]).truncated_mean()
}

/// `mills_truncated_mean` of `n` sets of arguments. Each vector has `n` elements, or one for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_truncated_mean_array(
    mu: Option<&mills_vector>,
    sigma: Option<&mills_vector>,
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    let arguments = [(mu, "`mu`"), (sigma, "`sigma`"), (lower, "`lower`"), (upper, "`upper`")];
    let moment = |values| limited(values).truncated_mean();
    // SAFETY: the contract is passed on.
    unsafe { moments(moment, arguments, n, (out, options, error)) }
}

/// Var[Y | lower < Y < upper], with the arguments of `mills_truncated_mean`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_truncated_variance(mu: f64, sigma: f64, lower: f64, upper: f64) -> f64 {
    limited([mu, sigma, lower, upper]).truncated_variance()
}

/// `mills_truncated_variance` of `n` sets of arguments. Each vector has `n` elements, or one for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_truncated_variance_array(
    mu: Option<&mills_vector>,
    sigma: Option<&mills_vector>,
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    let arguments = [(mu, "`mu`"), (sigma, "`sigma`"), (lower, "`lower`"), (upper, "`upper`")];
    let moment = |values| limited(values).truncated_variance();
    // SAFETY: the contract is passed on.
    unsafe { moments(moment, arguments, n, (out, options, error)) }
}

/// The mean of Y when values beyond a limit are recorded as that limit, with the arguments of
/// `mills_truncated_mean`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_censored_mean(mu: f64, sigma: f64, lower: f64, upper: f64) -> f64 {
    limited([mu, sigma, lower, upper]).censored_mean()
}

/// `mills_censored_mean` of `n` sets of arguments. Each vector has `n` elements, or one for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_censored_mean_array(
    mu: Option<&mills_vector>,
    sigma: Option<&mills_vector>,
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    let arguments = [(mu, "`mu`"), (sigma, "`sigma`"), (lower, "`lower`"), (upper, "`upper`")];
    let moment = |values| limited(values).censored_mean();
    // SAFETY: the contract is passed on.
    unsafe { moments(moment, arguments, n, (out, options, error)) }
}

/// E[y | x > a] for normal y and x with correlation `rho`. NaN unless both standard deviations are
/// positive and |rho| <= 1.
#[unsafe(no_mangle)]
pub extern "C" fn mills_incidental_mean(
    mu_y: f64,
    sigma_y: f64,
    mu_x: f64,
    sigma_x: f64,
    rho: f64,
    a: f64,
) -> f64 {
    incidental_mean(mu_y, sigma_y, mu_x, sigma_x, rho, a)
}

/// `mills_incidental_mean` of `n` sets of arguments. Each vector has `n` elements, or one for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_incidental_mean_array(
    mu_y: Option<&mills_vector>,
    sigma_y: Option<&mills_vector>,
    mu_x: Option<&mills_vector>,
    sigma_x: Option<&mills_vector>,
    rho: Option<&mills_vector>,
    a: Option<&mills_vector>,
    n: size_t,
    out: *mut f64,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    let arguments = [
        (mu_y, "`mu_y`"),
        (sigma_y, "`sigma_y`"),
        (mu_x, "`mu_x`"),
        (sigma_x, "`sigma_x`"),
        (rho, "`rho`"),
        (a, "`a`"),
    ];
    let moment = |[mu_y, sigma_y, mu_x, sigma_x, rho, a]: [f64; 6]| {
        incidental_mean(mu_y, sigma_y, mu_x, sigma_x, rho, a)
    };
    // SAFETY: the contract is passed on.
    unsafe { moments(moment, arguments, n, (out, options, error)) }
}
