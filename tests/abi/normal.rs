//! The normal distribution, against tables computed to 60 digits or more.

use mills::ffi::normal::*;
use mills::normal::Function;

use crate::files::csv;
use crate::harness::*;

/// Within 1e-14 relative, or two steps of a subnormal.
#[track_caller]
fn agree(x: &[f64], ours: &[f64], expected: &[f64]) {
    for ((x, ours), expected) in x.iter().zip(ours).zip(expected) {
        assert!(
            (ours - expected).abs() <= 1e-14 * expected.abs() + 1e-323,
            "at {x:e}: {ours:e} is not {expected:e}"
        );
    }
}

type Array = unsafe extern "C" fn(
    *const f64,
    usize,
    *mut f64,
    Option<&mills_options>,
    Option<&mut *mut mills_error>,
) -> mills_status;
type Scalar = extern "C" fn(f64) -> f64;

#[test]
fn scalars_and_arrays_match_the_tables_on_every_instruction_set() {
    let (table, quantiles) = (csv("normal.csv"), csv("normal_quantile.csv"));
    let (x, mirrored) = (&table["x"], &table["x"].iter().map(|x| -x).collect::<Vec<_>>());
    let functions: [(Function, Scalar, Array, _, _); 7] = [
        (Function::Pdf, mills_normal_pdf, mills_normal_pdf_array, x, &table["pdf"]),
        (Function::Cdf, mills_normal_cdf, mills_normal_cdf_array, x, &table["cdf"]),
        (Function::Tail, mills_normal_tail, mills_normal_tail_array, mirrored, &table["cdf"]),
        (Function::LogCdf, mills_normal_logcdf, mills_normal_logcdf_array, x, &table["logcdf"]),
        (
            Function::InverseMills,
            mills_inverse_mills,
            mills_inverse_mills_array,
            x,
            &table["mills"],
        ),
        (
            Function::InverseMillsUpper,
            mills_inverse_mills_upper,
            mills_inverse_mills_upper_array,
            mirrored,
            &table["mills"],
        ),
        (
            Function::Quantile,
            mills_normal_quantile,
            mills_normal_quantile_array,
            &quantiles["p"],
            &quantiles["quantile"],
        ),
    ];
    for (function, scalar, array, x, expected) in functions {
        println!("{function:?}");
        let scalars: Vec<_> = x.iter().map(|&x| scalar(x)).collect();
        agree(x, &scalars, expected);
        let (mut apart, mut in_place) = (vec![0.0; x.len()], x.clone());
        call(|error| unsafe { array(x.as_ptr(), x.len(), apart.as_mut_ptr(), None, error) })
            .unwrap();
        let both = in_place.as_mut_ptr();
        call(|error| unsafe { array(both, x.len(), both, None, error) }).unwrap();
        assert_eq!((&apart, &in_place), (&scalars, &scalars));
        for level in mills::simd_levels() {
            function
                .map(x, &mut apart, &mills::Options { simd: Some(level), ..Default::default() })
                .unwrap();
            agree(x, &apart, expected);
        }
    }
}

#[test]
fn the_ends_of_the_line_give_their_limits_and_nan_stays_nan() {
    let limits: [(Scalar, [f64; 2]); 6] = [
        (mills_normal_pdf, [0.0, 0.0]),
        (mills_normal_cdf, [0.0, 1.0]),
        (mills_normal_tail, [1.0, 0.0]),
        (mills_normal_logcdf, [-INF, 0.0]),
        (mills_inverse_mills, [INF, 0.0]),
        (mills_inverse_mills_upper, [0.0, INF]),
    ];
    for (function, expected) in limits {
        assert_eq!([function(-INF), function(INF)], expected);
        assert!(function(NAN).is_nan());
    }
    assert_eq!([mills_inverse_mills(-1e300), mills_normal_logcdf(-1e300)], [1e300, -INF]);
    close(mills_normal_logcdf(-1e150), -5e299, 1e-15);
    assert_eq!([0.0, 0.5, 1.0].map(|p| mills_normal_quantile(p)), [-INF, 0.0, INF]);
    assert!([-1e-300, 1.5, NAN, INF].iter().all(|&p| mills_normal_quantile(p).is_nan()));
    close(mills_normal_logcdf(mills_normal_quantile(5e-324)), 5e-324f64.ln(), 1e-14);
}

#[test]
fn threads_do_not_change_a_long_array() {
    let x: Vec<_> = (0..400_003).map(|i| f64::from(i) * 5e-5 - 10.0).collect();
    let mut out = vec![0.0; x.len()];
    call(|error| unsafe {
        mills_normal_cdf_array(x.as_ptr(), x.len(), out.as_mut_ptr(), None, error)
    })
    .unwrap();
    for (&x, &p) in x.iter().zip(&out) {
        assert_eq!(p, mills_normal_cdf(x));
        // Rounding x/√2 costs libm up to x² units in the last place.
        close(p, 0.5 * libm::erfc(-x / 2f64.sqrt()), 1e-15 + 3e-16 * x * x);
    }
}

#[test]
fn truncated_and_censored_moments_hold_in_far_and_narrow_intervals() {
    let table = csv("normal_truncated.csv");
    let arguments =
        ["mu", "sigma", "lower", "upper"].map(|name| Layout::Padded.vector(&table[name]));
    let [mu, sigma, lower, upper] = arguments.each_ref().map(|stored| Some(&stored.vector));
    let functions = [
        (
            mills_truncated_mean as extern "C" fn(_, _, _, _) -> _,
            mills_truncated_mean_array as unsafe extern "C" fn(_, _, _, _, _, _, _, _) -> _,
            "mean",
        ),
        (mills_truncated_variance, mills_truncated_variance_array, "variance"),
        (mills_censored_mean, mills_censored_mean_array, "censored_mean"),
    ];
    for (scalar, array, name) in functions {
        let mut out = vec![0.0; table[name].len()];
        assert_eq!(
            unsafe { array(mu, sigma, lower, upper, out.len(), out.as_mut_ptr(), None, None) },
            MILLS_OK
        );
        for (i, &expected) in table[name].iter().enumerate() {
            let [mu, sigma, lower, upper] =
                ["mu", "sigma", "lower", "upper"].map(|name| table[name][i]);
            assert_eq!(out[i], scalar(mu, sigma, lower, upper));
            let gap = (out[i] - expected).abs();
            assert!(
                gap <= 1e-14 * expected.abs(),
                "{name} of N({mu}, {sigma}) on ({lower}, {upper}): {gap:e}"
            );
        }
    }
}

#[test]
fn moments_of_impossible_distributions_are_nan() {
    assert_eq!(
        [mills_truncated_mean(0.0, 1.0, 2.0, 2.0), mills_truncated_variance(0.0, 1.0, 2.0, 2.0)],
        [2.0, 0.0]
    );
    for [mu, sigma, lower, upper] in
        [[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 1.0, 0.0], [NAN, 1.0, 0.0, 1.0], [0.0, 1.0, INF, INF]]
    {
        assert!(mills_truncated_mean(mu, sigma, lower, upper).is_nan());
        assert!(mills_censored_mean(mu, sigma, lower, upper).is_nan());
    }
    assert!(mills_incidental_mean(0.0, 1.0, 0.0, 1.0, 1.5, 0.0).is_nan());
}

#[test]
fn incidental_truncation_at_the_mean_adds_rho_sigma_root_two_over_pi() {
    let expected = 3.0 - 0.5 * 2.0 * (2.0 / std::f64::consts::PI).sqrt();
    close(mills_incidental_mean(3.0, 2.0, 7.0, 4.0, -0.5, 7.0), expected, 1e-15);
    let stored = [&[3.0][..], &[2.0], &[7.0], &[4.0], &[-0.5], &[7.0, -INF]]
        .map(|values| Layout::RowMajor.vector(values));
    let ([a, b, c, d, e, f], mut out) =
        (stored.each_ref().map(|stored| Some(&stored.vector)), [0.0; 2]);
    call(|error| unsafe {
        mills_incidental_mean_array(a, b, c, d, e, f, 2, out.as_mut_ptr(), None, error)
    })
    .unwrap();
    close(out[0], expected, 1e-15);
    assert_eq!(out[1], 3.0);
}

#[test]
fn arrays_refuse_null_and_overlapping_buffers() {
    let mut values = [0.5; 4];
    let start = values.as_mut_ptr();
    let cdf = |x, n, out| call(|error| unsafe { mills_normal_cdf_array(x, n, out, None, error) });
    cdf(start, 3, start.wrapping_add(1)).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["overlaps"]);
    cdf(std::ptr::null(), 3, start).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["`x`", "NULL"]);
    cdf(start, 3, std::ptr::null_mut()).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["`out`", "NULL"]);
    cdf(start, usize::MAX, start).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["overflow"]);
    cdf(std::ptr::null(), 0, std::ptr::null_mut()).unwrap();
    assert_eq!(values, [0.5; 4]);
}
