//! What the models of a categorical outcome share: its classes, the climb, and their counts.

use super::estimator::every_row;
use crate::data::equation::{MAX_COLUMNS, check_width};
use crate::data::sample::Sample;
use crate::engine::classes::{Class, census};
use crate::engine::likelihood::Likelihood;
use crate::engine::maximise::{maximise, null_loglik};
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::fit::{Family, Fit};
use crate::memory::ensure_room;
use crate::options::Base;
use crate::text::exact;

/// Gives the sample its classes, with the base that was asked for, and returns their sizes.
pub(crate) fn classify(sample: &mut Sample, runner: &Runner) -> Result<Vec<Class>> {
    let classes = census(sample, runner)?;
    if let [only] = &classes[..] {
        let (label, place) = (exact(only.label), every_row(sample));
        return Err(error!(Data, "`y` is {label} in {place}; it must take two values or more"));
    }
    sample.classes.labels = classes.iter().map(|class| class.label).collect();
    sample.tally.classes = classes.iter().map(|class| class.weight).collect();
    match runner.options.base {
        Some(Base::Label(label)) => {
            let absent = || {
                error!(
                    Argument,
                    "the base is {}, but no row that is used has that class",
                    exact(label)
                )
            };
            sample.classes.base = sample.classes.position(label).ok_or_else(absent)?;
        }
        Some(Base::MostFrequent) => {
            // Sums of weights that are equal can differ in their rounding.
            let most = (1.0 - 1e-12) * sample.tally.classes.iter().copied().fold(0.0, f64::max);
            sample.classes.base = classes.iter().position(|own| own.weight >= most).unwrap_or(0);
        }
        None => {}
    }
    Ok(classes)
}

/// Fits a model of the classes.
pub fn fit(family: &'static Family, mut sample: Sample, runner: &Runner) -> Result<Fit> {
    let classes = classify(&mut sample, runner)?;
    let (model, basis) = (&*(family.model)(&sample.classes), &sample.equations[0].basis);
    let len = model.equations().len() * basis.terms() + model.constants().len();
    check_width(len).map_err(|_| {
        error!(
            TooLarge,
            "{} classes of {} terms are more than the limit of {} parameters",
            classes.len(),
            basis.terms(),
            MAX_COLUMNS
        )
    })?;
    ensure_room(10 * size_of::<f64>() * len * len)?;
    let maximum = maximise(&mut sample, model, runner, runner.options.start.as_ref())?;

    let likelihood = Likelihood::new(&sample, model, runner);
    let null = if sample.data.offset.is_some() || maximum.limit.is_some() {
        null_loglik(&likelihood)?
    } else {
        let (total, has_constant) =
            (sample.tally.weight(), sample.equations[0].basis.has_intercept());
        has_constant
            .then(|| classes.iter().map(|class| class.weight * (class.weight / total).ln()).sum())
    };
    let mut fit = Fit::of_maximum(family, &likelihood, &maximum, null)?;
    let counts =
        classes.iter().map(|class| (format!("count:{}", exact(class.label)).into(), class.count));
    fit.statistics.extend(counts);
    Ok(fit)
}
