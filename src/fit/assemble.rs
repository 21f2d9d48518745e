//! Builds a fit from working estimates and the sample that they came from.

use nalgebra::DMatrix;

use super::{Family, Fit, NoteKind, Parameter, State};
use crate::data::block::Fate;
use crate::data::sample::{Equation, Sample};
use crate::engine::likelihood::Likelihood;
use crate::engine::maximise::Maximum;
use crate::engine::parameters::Chart;
use crate::text::{list, rows};

/// Working parameters, their covariance, and the map to natural ones.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The map.
    pub chart: Chart,
    /// The parameters.
    pub theta: Vec<f64>,
    /// Their covariance.
    pub covariance: DMatrix<f64>,
}

impl Equation<'_> {
    fn state(&self, term: usize) -> State {
        match self.separating.iter().find(|(own, _)| *own == term) {
            Some((_, sign)) if *sign > 0.0 => State::SeparatesUp,
            Some(_) => State::SeparatesDown,
            None if self.basis.kept().binary_search(&term).is_ok() => State::Estimated,
            None => State::Collinear,
        }
    }
}

impl Fit {
    /// A fit whose linear indices are the sample's equations.
    pub(crate) fn new(family: &'static Family, sample: &Sample, estimate: &Estimate) -> Self {
        let mut parameters = Vec::with_capacity(estimate.chart.len());
        for (index, equation) in sample.equations.iter().enumerate() {
            parameters.extend((0..equation.basis.terms()).map(|term| Parameter {
                name: if index == 0 {
                    equation.name(term)
                } else {
                    format!("select:{}", equation.name(term))
                },
                state: equation.state(term),
                index: Some(index),
                ancillary: None,
            }));
        }
        parameters.extend(estimate.chart.constants.iter().map(|&ancillary| Parameter {
            name: ancillary.name().into(),
            state: State::Estimated,
            index: None,
            ancillary: Some(ancillary),
        }));

        let mut vcov = estimate.chart.covariance(&estimate.theta, &estimate.covariance);
        for (k, _) in parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| parameter.state != State::Estimated)
        {
            vcov.fill_row(k, f64::NAN);
            vcov.fill_column(k, f64::NAN);
        }
        let observations = sample.observations();
        let mut statistics = vec![("nobs", observations.iter().sum())];
        statistics.extend(
            family
                .sides
                .iter()
                .zip(observations)
                .filter_map(|(name, count)| Some(((*name)?, count))),
        );
        statistics.extend([
            ("missing", sample.tally.rows(Fate::Missing)),
            ("truncated", sample.tally.rows(Fate::Truncated)),
            ("separated", sample.tally.rows(Fate::Separated)),
            ("zero_weight", sample.tally.rows(Fate::Weightless)),
            ("rank", estimate.theta.len() as f64),
        ]);
        let mut fit = Self {
            family,
            coef: estimate.chart.natural(&estimate.theta),
            se: (0..parameters.len()).map(|k| vcov[(k, k)].sqrt()).collect(),
            vcov: vcov.data.into(),
            gradient: vec![f64::NAN; parameters.len()],
            parameters,
            df: f64::INFINITY,
            level: 0.95,
            converged: true,
            statistics,
            tests: Vec::new(),
            notes: Vec::new(),
            other_maxima: Vec::new(),
        };
        fit.note_sample(sample);
        fit
    }

    /// The fit at the end of a climb.
    pub(crate) fn of_maximum(
        family: &'static Family,
        likelihood: &Likelihood,
        maximum: &Maximum,
    ) -> Self {
        let Maximum { theta, sums, .. } = maximum;
        let covariance = maximum.covariance();
        let estimate = Estimate { chart: Chart::of(likelihood), theta: theta.clone(), covariance };
        let mut fit = Self::new(family, likelihood.sample, &estimate);
        fit.gradient = estimate.chart.gradient(theta, &sums.gradient);
        fit.statistics.extend([("loglik", sums.loglik), ("iterations", maximum.iterations as f64)]);
        fit.mark_flat(likelihood.sample, 0, maximum);
        if !maximum.converged {
            fit.converged = false;
            fit.note(
                NoteKind::NotIterated,
                "These are start values, not estimates: no iterations were asked for.",
            );
        }
        fit
    }

    /// Gives an infinite error to each column of an equation that its own climb had to hold.
    pub(crate) fn mark_flat(&mut self, sample: &Sample, equation: usize, climb: &Maximum) {
        let first: usize =
            sample.equations[..equation].iter().map(|earlier| earlier.basis.terms()).sum();
        let (len, kept) = (self.coef.len(), sample.equations[equation].basis.kept());
        for k in climb.flat.iter().map(|&column| first + kept[column]) {
            (0..len).for_each(|j| {
                (self.vcov[k * len + j], self.vcov[j * len + k]) = (f64::NAN, f64::NAN)
            });
            (self.se[k], self.vcov[k * len + k]) = (f64::INFINITY, f64::INFINITY);
            let text = format!(
                "The likelihood is flat along {}: with the columns before it, it matters only on rows that are \
                 predicted almost perfectly. Its estimate means nothing, and the others are given with it held fixed.",
                list(&[&self.parameters[k].name])
            );
            self.note(NoteKind::Flat, text);
        }
    }

    fn names_where(&self, wanted: impl Fn(State) -> bool) -> Vec<&str> {
        let chosen = self.parameters.iter().filter(|parameter| wanted(parameter.state));
        chosen.map(|parameter| parameter.name.as_str()).collect()
    }

    /// Tells of the rows and the columns that were left out.
    fn note_sample(&mut self, sample: &Sample) {
        let truncated = sample.tally.rows(Fate::Truncated);
        if truncated > 0.0 {
            self.note(
                NoteKind::Truncated,
                format!("Dropped {} at or beyond a truncation limit.", rows(truncated)),
            );
        }
        let collinear = self.names_where(|state| state == State::Collinear);
        if !collinear.is_empty() {
            let each = if collinear.len() == 1 { "it" } else { "each" };
            let names = list(&collinear);
            let text = format!(
                "Omitted {names}: on the rows used, {each} is a combination of the columns before it."
            );
            self.note(NoteKind::Collinear, text);
        }
        if let Some(equation) =
            sample.equations.iter().find(|equation| !equation.separations.is_empty())
        {
            let names = self
                .names_where(|state| matches!(state, State::SeparatesUp | State::SeparatesDown));
            let (cause, has) = if names.len() == 1 { ("it", "has") } else { ("they", "have") };
            // A row that is sure to be selected still informs the outcome's equation.
            let outcome_only = sample.tally.rows(Fate::Used) - equation.rows;
            let mut text = format!(
                "{} {has} no finite estimate: alone or with other columns, {cause} can predict {} perfectly. \
                 The fit is the limit of the likelihood, which sets those rows aside",
                list(&names),
                rows(sample.tally.rows(Fate::Separated) + outcome_only),
            );
            if outcome_only > 0.0 {
                text += &format!(
                    ", but keeps the outcome of the {} sure to be selected",
                    rows(outcome_only)
                );
            }
            self.note(NoteKind::Separation, text + ".");
        }
    }
}
