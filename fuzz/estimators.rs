//! Small, strange data for every estimator. A fit that succeeds must be whole, and must load again.
#![no_main]

mod after;

use arbitrary::{Result, Unstructured};
use mills::{
    Covariance, Data, Distribution, Fit, Limit, Matrix, Options, Path, PathFamily, Regressors,
    Vector, WeightKind, Weights,
};

const ODD: [f64; 12] =
    [f64::NAN, f64::INFINITY, -0.0, 1e300, -1e300, 1e-300, 5e-324, 1e150, 1e16, 1e-9, 0.1, 1e9];

/// A column of zeros and ones, of a few classes, or of numbers with some odd ones.
fn column(input: &mut Unstructured, rows: usize, usual: u8) -> Result<Vec<f64>> {
    let kind = if input.ratio(7, 8)? { usual } else { input.int_in_range(0..=3)? };
    let value = |byte: u8| match (kind, byte) {
        (_, 244..) => ODD[usize::from(byte - 244)],
        (0, _) => f64::from(byte % 2),
        (1, _) => f64::from(byte % 4),
        (2, _) => f64::from(byte + 1) / 16.0,
        _ => f64::from(byte) / 16.0 - 7.0,
    };
    (0..rows).map(|_| input.arbitrary().map(value)).collect()
}

fn regressors(input: &mut Unstructured, rows: usize) -> Result<(Vec<f64>, usize)> {
    let cols = input.int_in_range(0..=3)?;
    let columns = (0..cols).map(|k| column(input, rows, [3, 0, 2][k]));
    Ok((columns.collect::<Result<Vec<_>>>()?.concat(), cols))
}

fn check(fit: mills::Result<Fit>, data: &Data, rows: usize) {
    let Ok(fit) = fit else { return };
    assert!(fit.coef().iter().all(|value| value.is_finite()), "{}", fit.summary());
    let saved = fit.save().unwrap();
    let loaded = Fit::load(&saved)
        .unwrap_or_else(|error| panic!("{error}: {}", String::from_utf8_lossy(&saved)));
    assert_eq!(loaded.summary(), fit.summary());
    after::use_fit(&fit, data, rows);
}

fn run(input: &mut Unstructured) -> Result<()> {
    let (model, rows) = (input.int_in_range(0..=29u8)?, input.int_in_range(0..=24)?);
    let flags: u8 = input.arbitrary()?;
    let has = |bit: u8| flags & (1 << bit) != 0;
    let outcome = match model {
        1..=3 | 12 | 24 | 29 => 0,
        4..=7 | 25 | 26 => 1,
        20..=22 | 27 | 28 => 2,
        _ => 3,
    };
    let (y, other) = (column(input, rows, outcome)?, column(input, rows, 3)?);
    let (indicator, labels) = (column(input, rows, 0)?, column(input, rows, 1)?);
    let ((x, x_cols), (z, z_cols)) = (regressors(input, rows)?, regressors(input, rows)?);
    let [x, z] = [(&x, x_cols), (&z, z_cols)]
        .map(|(values, cols)| Matrix::column_major(values, rows, cols).unwrap());
    let [other_column, labels] = [&other, &labels].map(|own| Vector::from(&own[..]));

    let mut data = Data::new(&y[..], x.clone());
    let kind =
        *input.choose(&[WeightKind::Frequency, WeightKind::Analytic, WeightKind::Probability])?;
    data.weights = has(0).then(|| Weights { values: labels.clone(), kind });
    data.offset = (has(1) && has(2)).then(|| other_column.clone());
    data.clusters[0] = (has(3) && has(4)).then(|| labels.clone());
    data.clusters[1] = (has(3) && has(4) && has(5)).then(|| indicator[..].into());
    let mut options = Options { no_intercept: has(5) && has(6), ..Options::default() };
    let covariances =
        [Covariance::Robust, Covariance::OuterProduct, Covariance::NeweyWest, Covariance::Expected];
    options.covariance = has(7).then(|| input.choose(&covariances).copied()).transpose()?;
    let upper = if has(2) { Limit::Fixed(4.0) } else { Limit::None };
    data = match model {
        8 | 9 => data.between(Limit::Fixed(0.0), upper),
        10 => Data {
            y: None,
            ..data.between(Limit::PerRow((&y[..]).into()), Limit::PerRow(other_column.clone()))
        },
        11 => Data {
            endogenous: Matrix::column_major(&other, rows, 1).ok(),
            instruments: Some(z),
            ..data
        },
        12..=19 => data.selected(&indicator[..], z),
        20..=22 | 27 | 28 => Data {
            entry: has(2).then(|| other_column.clone()),
            strata: has(4).then(|| labels.clone()),
            ..data.ending(&indicator[..])
        },
        _ => data,
    };
    let estimators = [
        mills::ols,
        mills::logit,
        mills::probit,
        mills::firth,
        mills::mlogit,
        mills::ologit,
        mills::oprobit,
        mills::poisson,
        mills::tobit,
        mills::truncreg,
        mills::intreg,
        mills::iv,
        mills::heckprobit,
        mills::heckman,
        mills::heckman_twostep,
        mills::treatment,
        mills::treatment_twostep,
        mills::treatment_iv,
        mills::switching,
        mills::switching_twostep,
        mills::cox,
    ];
    let bare = Data { x: None, ..data.clone() };
    match usize::from(model) {
        model @ ..=20 => check(estimators[model](&data, &options), &data, rows),
        model @ 21..=22 => {
            use Distribution::{Exponential, Loglogistic, Lognormal, Weibull};
            let pair = [[Weibull, Exponential], [Loglogistic, Lognormal]][model - 21];
            check(mills::aft(&data, *input.choose(&pair)?, &options), &data, rows);
        }
        model @ 23..=27 => {
            use PathFamily::{Binomial, Cox, Gaussian, Multinomial, Poisson};
            let family = [Gaussian, Binomial, Poisson, Multinomial, Cox][model - 23];
            options.penalty.lambda_count = Some(6);
            options.penalty.random_folds = has(3).then_some((3, 1));
            let alpha = *input.choose(&[1.0, 0.5, 0.0])?;
            if let Ok(path) =
                mills::elastic_net(&bare, Regressors::Dense(&x), family, alpha, &options)
            {
                after::use_path(&Path::load(&path.save().unwrap()).unwrap());
            }
        }
        28 => {
            let curves = mills::kaplan_meier(&bare, Some(&labels), &options);
            let _ = curves.and_then(|table| table.svg(None, None));
            let _ = mills::kaplan_meier_quantiles(&bare, None, 0.5, &options);
            let _ = mills::logrank(&bare, &labels, &options);
        }
        _ => {
            let _ = mills::roc_test(&bare, [&other_column, &labels], &options);
            if let Ok(roc) = mills::roc_curve(&bare, &other_column, &options) {
                assert!((0.0..=1.0).contains(&roc.auc()));
                let _ = (roc.table(), roc.youden(), mills::roc_svg(&[&roc], None));
            }
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = run(&mut Unstructured::new(bytes));
});
