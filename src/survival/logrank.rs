//! The log-rank test that groups share one hazard.
//!
//! With d events among the n at risk, of whom a share p is in each group, a time expects d·p events.
//! Their covariance is d·(n − d)/(n − 1)·(diag p − pp').

use nalgebra::DMatrix;

use super::groups::by_groups;
use crate::buffer::Buffer;
use crate::covariance::records::{Layout, Squares};
use crate::data::{Data, Vector};
use crate::engine::runner::Runner;
use crate::engine::separation::null_space_beside;
use crate::error::{Result, error};
use crate::fit::{Test, wald_statistic};
use crate::math::column::ROWS;
use crate::math::linear::add_scaled;
use crate::models::shared::spell::check_events;
use crate::options::Options;
use crate::report::Table;
use crate::risk::sets::{RiskSets, Times};
use crate::text::exact;

/// The most groups in a test.
const MOST_GROUPS: usize = 256;

/// The test, within any strata, in the columns of [`crate::Fit::tests`]; then the events that were
/// observed and expected in each group.
pub fn logrank(data: &Data, groups: &Vector, options: &Options) -> Result<Table> {
    by_groups("logrank", (data, Some(groups)), (options, &[]), |sample, runner| {
        check_events(sample)?;
        if sample.scales_weights() {
            return Err(error!(
                Option,
                "the test takes only frequency weights; with others, fit a Cox model to dummies for \
                 the groups, with a robust `vcov`"
            ));
        }
        let sets = RiskSets::new(sample, data.strata.as_slice(), Times::All, runner)?;
        let (labels, numbers) = number(&sets, groups, runner)?;
        let (len, layout) = (labels.len(), Layout::new(labels.len()));
        let [mut at_risk, mut observed, mut expected, mut sizes] = [(); 4].map(|()| vec![0.0; len]);
        let (mut squares, mut batch) = (Squares::new(runner.level, layout)?, Vec::new());
        for (k, step) in sets.steps.iter().enumerate() {
            if step.is_fresh() {
                at_risk.fill(0.0);
            }
            let group = |place: usize| usize::from(numbers[place]);
            let leaving = sets.leaving(k..k + 1).iter().map(|&place| place as usize);
            runner.each(leaving, |place| at_risk[group(place)] -= sets.weight(place))?;
            runner.each(step.joining(), |place| at_risk[group(place)] += sets.weight(place))?;
            runner.each(step.events(), |place| observed[group(place)] += sets.weight(place))?;
            runner.cover(step.joining())?;
            if step.deaths > 0.0 {
                let (n, d) = (at_risk.iter().sum::<f64>(), step.deaths);
                let spread = d * (n - d) / (n - 1.0).max(1.0);
                add_scaled(&mut expected, d / n, &at_risk);
                add_scaled(&mut sizes, spread / n, &at_risk);
                batch.extend(at_risk.iter().map(|own| own * (spread.sqrt() / n)));
                batch.resize(batch.len().next_multiple_of(layout.width), 0.0);
            }
            if batch.len() == ROWS * layout.width || k + 1 == sets.steps.len() {
                squares.add(&batch)?;
                batch.clear();
            }
        }
        let covariance = DMatrix::from_diagonal(&sizes.clone().into()) - squares.total();
        let redundant = null_space_beside(covariance.as_slice(), &sizes, &[]);
        let kept: Vec<_> = (0..len).filter(|j| redundant.iter().all(|(own, _)| own != j)).collect();
        if kept.is_empty() {
            return Err(error!(
                Data,
                "no event has rows of two `groups` at risk, so none can be compared"
            ));
        }
        let gaps: Vec<_> = kept.iter().map(|&j| observed[j] - expected[j]).collect();
        let statistic = wald_statistic(&gaps, &covariance.select_rows(&kept).select_columns(&kept));
        let test = Test::new("logrank", "Log-rank test", statistic, kept.len(), f64::INFINITY);
        let mut table = Table::of_tests(&[test]);
        for (j, label) in labels.into_iter().map(exact).enumerate() {
            for (name, value) in [("observed", observed[j]), ("expected", expected[j])] {
                table.push(format!("{name}:{label}"), &[value, f64::NAN, f64::NAN, f64::NAN]);
            }
        }
        Ok(table)
    })
}

/// The labels in ascending order, and each place's position among them.
fn number(sets: &RiskSets, groups: &Vector, runner: &Runner) -> Result<(Vec<f64>, Buffer<u8>)> {
    let (values, mut labels) = (sets.gather(|row| groups.get(row) + 0.0, runner)?, Vec::new());
    let find = |labels: &[f64], value: &f64| labels.binary_search_by(|own| own.total_cmp(value));
    for (place, value) in values.iter().enumerate() {
        runner.pace(place)?;
        match find(&labels, value) {
            Err(_) if labels.len() == MOST_GROUPS => {
                return Err(error!(TooLarge, "`groups` has more than {MOST_GROUPS} values"));
            }
            Err(position) => labels.insert(position, *value),
            Ok(_) => {}
        }
    }
    let numbers = runner.collect(values.iter().map(|own| find(&labels, own).unwrap_or(0) as u8))?;
    Ok((labels, numbers))
}
