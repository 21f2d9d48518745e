//! Everything that can be asked of a result. An error is fine; a panic or a hang is a finding.

use mills::{Data, Effect, Fit, Format, Margins, Matrix, Options, Path, Residual, Transform};

/// Uses a fit on `rows` rows of data.
pub fn use_fit(fit: &Fit, data: &Data, rows: usize) {
    let (options, len) = (Options::default(), fit.coef().len());
    let _ = (fit.summary(), fit.ratios(), fit.effects(), fit.maxima(), fit.tests().to_string());
    let _ = mills::regression_table(&[fit], None, Format::Latex);
    let _ = mills::likelihood_ratio_test(fit, fit);
    if let Ok(weights) = Matrix::column_major(fit.coef(), 1, len) {
        let _ = (fit.combine(&weights, &options), fit.wald_test(&weights, None));
    }
    let (mut out, mut errors) = (vec![0.0; rows], vec![0.0; rows]);
    let mut wide = vec![0.0; rows * len];
    for (k, target) in fit.targets().iter().enumerate().take(12) {
        let _ = fit.predict(data, Some(target), &mut out, Some(&mut errors), &options);
        let effect = if k % 3 == 2 { Effect::Elasticity } else { Effect::Derivative };
        let request = Margins { effect, at_means: k % 2 == 1, ..Margins::default() };
        let _ = fit.margins(data, Some(target), &request, &options);
    }
    for kind in [Residual::Response, Residual::Generalised, Residual::Deviance] {
        let _ = fit.residuals(data, kind, &mut out, &options);
    }
    let _ = fit.residuals(data, Residual::ScaledSchoenfeld, &mut wide, &options);
    let _ = (fit.scores(data, &mut wide, &options), fit.diagnostics(data, &options));
    let _ = fit.concordance(data, &options);
    let _ = fit.proportional_hazards_test(data, Transform::Log, &options);
    let _ = fit.schoenfeld_svg(data, 0, Transform::Rank, &options);
    let _ = fit.quantiles(Some(data), data, 0.5, &options);
    let smooth = Options { baseline: Some(mills::Baseline::Weibull), ..Options::default() };
    let _ = fit.baseline_parameters(data, None, &smooth);
    let _ = fit.baseline(Some(data), None, &options).and_then(|table| table.svg(None, None));
}

/// Uses a path.
pub fn use_path(path: &Path) {
    let _ = (path.summary(), path.svg(), path.validation_svg(), path.statistic("lambda_1se"));
    let mut out = vec![0.0; path.width().min(1 << 20)];
    for (step, &lambda) in path.lambdas().iter().enumerate().take(5) {
        let _ = (path.coef(step, &mut out), path.coef_at(0.9 * lambda, &mut out));
        let _ = path.selected(lambda);
    }
}
