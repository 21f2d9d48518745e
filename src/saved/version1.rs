//! Format 1 of a saved fit. Its names and the order of its lists are fixed.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::number::{Number, convert};
use crate::data::WeightKind;
use crate::data::basis::Basis;
use crate::data::equation::{Direction, MAX_COLUMNS};
use crate::data::outcome::{Classes, MAX_CLASSES};
use crate::engine::parameters::Chart;
use crate::fit::{
    Fingerprint, Fit, Note, NoteKind, Origin, Parameter, Role, State, Test, Working, roles,
};
use crate::models::FAMILIES;

const STATES: [(State, &str); 4] = [
    (State::Estimated, "estimated"),
    (State::Collinear, "collinear"),
    (State::SeparatesUp, "separates_up"),
    (State::SeparatesDown, "separates_down"),
];

const WEIGHTS: [(WeightKind, &str); 3] = [
    (WeightKind::Frequency, "frequency"),
    (WeightKind::Analytic, "analytic"),
    (WeightKind::Probability, "probability"),
];

pub(super) const NOTES: [(NoteKind, &str); 16] = [
    (NoteKind::Collinear, "collinear"),
    (NoteKind::Separation, "separation"),
    (NoteKind::Truncated, "truncated"),
    (NoteKind::NoneCensored, "none_censored"),
    (NoteKind::OtherMaximum, "other_maximum"),
    (NoteKind::BoundaryHigher, "boundary_higher"),
    (NoteKind::RhoOutOfRange, "rho_out_of_range"),
    (NoteKind::NoExclusion, "no_exclusion"),
    (NoteKind::NotIterated, "not_iterated"),
    (NoteKind::ExactFit, "exact_fit"),
    (NoteKind::Flat, "flat"),
    (NoteKind::NegativeVariance, "negative_variance"),
    (NoteKind::WeakInstruments, "weak_instruments"),
    (NoteKind::SingularCovariance, "singular_covariance"),
    (NoteKind::PathCutShort, "path_cut_short"),
    (NoteKind::PathSaturated, "path_saturated"),
];

pub(super) fn word<T: PartialEq>(words: &[(T, &str)], value: T) -> String {
    words.iter().find(|(own, _)| *own == value).map_or("", |(_, word)| word).into()
}

pub(super) fn meaning<T: Copy>(words: &[(T, &str)], word: &str) -> Option<T> {
    words.iter().find(|(_, own)| *own == word).map(|(value, _)| *value)
}

/// The lower triangle of a symmetric square, by rows.
fn triangle(square: &[f64], side: usize) -> Vec<Number> {
    (0..side)
        .flat_map(|i| square[i * side..=i * side + i].iter().map(|&value| value.into()))
        .collect()
}

fn square(triangle: &[Number], side: usize) -> Option<DMatrix<f64>> {
    let cell = |i: usize, j: usize| triangle[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)].into();
    (triangle.len() == side * (side + 1) / 2).then(|| DMatrix::from_fn(side, side, cell))
}

#[derive(Deserialize, Serialize)]
struct SavedParameter {
    name: String,
    state: String,
    estimate: Number,
    se: Number,
    gradient: Number,
}

type SavedDirection = (Vec<Number>, Number);

fn saved(directions: &[Direction]) -> Vec<SavedDirection> {
    directions.iter().map(|own| (convert(&own.coefficients), own.tolerance.into())).collect()
}

fn directions(saved: &[SavedDirection]) -> Vec<Direction> {
    let direction = |(coefficients, tolerance): &SavedDirection| Direction {
        coefficients: convert(coefficients),
        tolerance: (*tolerance).into(),
    };
    saved.iter().map(direction).collect()
}

/// How one linear index's columns become working columns: see [`Basis`].
#[derive(Deserialize, Serialize)]
struct SavedEquation {
    intercept: bool,
    origin: Number,
    /// The centre and the scale of each term, then of the response.
    standards: Vec<[Number; 2]>,
    residuals: Vec<Vec<Number>>,
    kept: Vec<usize>,
    /// Each separating direction's coefficients and tolerance.
    separations: Vec<SavedDirection>,
}

#[derive(Deserialize, Serialize)]
struct SavedTest {
    name: String,
    title: String,
    statistic: Number,
    df: [Number; 2],
}

/// See the module.
#[derive(Deserialize, Serialize)]
pub struct Saved {
    model: String,
    parameters: Vec<SavedParameter>,
    vcov: Vec<Number>,
    errors: String,
    robust: bool,
    df: Number,
    level: Number,
    converged: bool,
    statistics: Vec<(String, Number)>,
    tests: Vec<SavedTest>,
    notes: Vec<(String, String)>,
    other_maxima: Vec<(Number, Vec<Number>)>,
    weights: Option<String>,
    offset: bool,
    classes: Vec<Number>,
    /// The position of the base class.
    base: usize,
    /// Each direction that rules out classes: its coefficients and tolerance.
    ruled_out: Vec<SavedDirection>,
    /// The fields of [`Fingerprint`], in order.
    fingerprint: [Number; 4],
    equations: Vec<SavedEquation>,
    working: Vec<Number>,
    working_vcov: Vec<Number>,
}

impl SavedEquation {
    fn of(fit: &Fit, number: usize) -> Self {
        let (basis, origin) = &fit.working.chart.linear[number];
        Self {
            intercept: basis.has_intercept(),
            origin: (*origin).into(),
            standards: (0..=basis.terms())
                .map(|term| <[f64; 2]>::from(basis.standard(term)).map(Into::into))
                .collect(),
            residuals: basis.residuals().iter().map(|residual| convert(residual)).collect(),
            kept: basis.kept().into(),
            separations: saved(&fit.origin.separations[number]),
        }
    }

    fn basis(&self) -> Option<(Basis, f64)> {
        let standards: Vec<_> =
            self.standards.iter().map(|&[centre, scale]| (centre.into(), scale.into())).collect();
        let residuals = self.residuals.iter().map(|residual| convert(residual)).collect();
        let basis = Basis::from_parts(self.intercept, &standards, residuals, self.kept.clone())?;
        let whole =
            self.separations.iter().all(|(coefficients, _)| coefficients.len() == basis.terms());
        (whole && basis.terms() <= MAX_COLUMNS + 1).then_some((basis, self.origin.into()))
    }
}

impl Saved {
    /// The saved form of a fit.
    pub fn of(fit: &Fit) -> Self {
        let Fingerprint { rows, dropped, mean, spread } = fit.origin.fingerprint;
        let parameter = |(k, parameter): (usize, &Parameter)| SavedParameter {
            name: parameter.name.clone(),
            state: word(&STATES, parameter.state),
            estimate: fit.coef[k].into(),
            se: fit.se[k].into(),
            gradient: fit.gradient[k].into(),
        };
        let test = |test: &Test| SavedTest {
            name: test.name.to_string(),
            title: test.title.to_string(),
            statistic: test.statistic.into(),
            df: [test.df.into(), test.df2.into()],
        };
        Self {
            model: fit.family.key.into(),
            parameters: fit.parameters.iter().enumerate().map(parameter).collect(),
            vcov: triangle(&fit.vcov, fit.coef.len()),
            errors: fit.errors.to_string(),
            robust: fit.robust,
            df: fit.df.into(),
            level: fit.level.into(),
            converged: fit.converged,
            statistics: fit
                .statistics
                .iter()
                .map(|(name, value)| (name.to_string(), (*value).into()))
                .collect(),
            tests: fit.tests.iter().map(test).collect(),
            notes: fit
                .notes
                .iter()
                .map(|note| (word(&NOTES, note.kind), note.text.clone()))
                .collect(),
            other_maxima: fit
                .other_maxima
                .iter()
                .map(|(loglik, at)| ((*loglik).into(), convert(at)))
                .collect(),
            weights: fit.origin.weights.map(|kind| word(&WEIGHTS, kind)),
            offset: fit.origin.offset,
            classes: convert(fit.classes()),
            base: fit.origin.classes.base,
            ruled_out: saved(&fit.origin.ruled_out),
            fingerprint: [rows, dropped, mean, spread].map(Into::into),
            equations: (0..fit.working.chart.linear.len())
                .map(|number| SavedEquation::of(fit, number))
                .collect(),
            working: convert(&fit.working.theta),
            working_vcov: triangle(fit.working.covariance.as_slice(), fit.working.theta.len()),
        }
    }

    /// The fit, if every length and every word is one that a fit could have.
    pub fn into_fit(self) -> Option<Fit> {
        let family = *FAMILIES.iter().find(|family| family.key == self.model)?;
        let classes = Classes { labels: convert(&self.classes), base: self.base };
        let counts = if family.has_classes() { 2..=MAX_CLASSES } else { 0..=0 };
        (counts.contains(&classes.labels.len()) && self.base < classes.labels.len().max(1))
            .then_some(())?;
        let model = (family.model)(&classes);
        let chart = Chart::new(
            self.equations.iter().map(SavedEquation::basis).collect::<Option<_>>()?,
            &*model,
        );
        let (len, rank) = (
            chart.len(),
            chart.linear.iter().map(|(basis, _)| basis.kept().len()).sum::<usize>()
                + chart.constants.len(),
        );
        // Without a constant, separation may leave no column.
        let has_limit = !self.ruled_out.is_empty()
            || self.equations.iter().any(|own| !own.separations.is_empty());
        let whole = self.equations.len() == model.equations().len()
            && chart.linear.iter().all(|(basis, _)| match family.ties {
                Some(_) => !basis.has_intercept(),
                None => !basis.kept().is_empty() || (has_limit && !basis.has_intercept()),
            })
            && chart.linear.iter().all(|(basis, _)| basis.has_intercept() || !model.has_cuts())
            && chart.linear.iter().zip(model.equations()).all(|((basis, _), &equation)| {
                basis.kept() == chart.linear[equation].0.kept()
                    && basis.terms() == chart.linear[equation].0.terms()
            })
            && (self.parameters.len(), self.working.len()) == (len, rank)
            && self.ruled_out.iter().all(|(own, _)| own.len() == len && family.has_classes())
            && self.other_maxima.iter().all(|(_, at)| at.len() == len);
        whole.then_some(())?;

        let parameter = |(saved, role): (&SavedParameter, Role)| {
            Some(Parameter {
                name: saved.name.clone(),
                state: meaning(&STATES, &saved.state)?,
                role,
            })
        };
        let column = |part: fn(&SavedParameter) -> Number| {
            self.parameters.iter().map(|saved| part(saved).into()).collect()
        };
        let test = |SavedTest { name, title, statistic, df }| Test {
            name: name.into(),
            title: title.into(),
            statistic: statistic.into(),
            df: df[0].into(),
            df2: df[1].into(),
        };
        let [rows, dropped, mean, spread] = self.fingerprint.map(Into::into);
        let weights =
            self.weights.map(|word| meaning(&WEIGHTS, &word).ok_or(())).transpose().ok()?;
        Some(Fit {
            family,
            parameters: self
                .parameters
                .iter()
                .zip(roles(&chart))
                .map(parameter)
                .collect::<Option<_>>()?,
            coef: column(|saved| saved.estimate),
            se: column(|saved| saved.se),
            gradient: column(|saved| saved.gradient),
            vcov: square(&self.vcov, len)?.data.into(),
            working: Working {
                theta: convert(&self.working),
                covariance: square(&self.working_vcov, rank)?,
                chart,
            },
            origin: Origin {
                classes,
                separations: self
                    .equations
                    .iter()
                    .map(|own| directions(&own.separations))
                    .collect(),
                ruled_out: directions(&self.ruled_out),
                weights,
                offset: self.offset,
                fingerprint: Fingerprint { rows, dropped, mean, spread },
            },
            errors: self.errors.into(),
            robust: self.robust,
            df: self.df.into(),
            level: self.level.into(),
            converged: self.converged,
            statistics: self
                .statistics
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            tests: self.tests.into_iter().map(test).collect(),
            notes: self
                .notes
                .into_iter()
                .map(|(word, text)| Some(Note { kind: meaning(&NOTES, &word)?, text }))
                .collect::<Option<_>>()?,
            other_maxima: self
                .other_maxima
                .iter()
                .map(|(loglik, at)| ((*loglik).into(), convert(at)))
                .collect(),
        })
    }
}
