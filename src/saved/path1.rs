//! Format 1 of a saved path. Its names and the order of its lists are fixed.

use serde::{Deserialize, Serialize};

use super::number::{Number, convert};
use super::version1::{NOTES, meaning, word};
use crate::data::outcome::MAX_CLASSES;
use crate::fit::Note;
use crate::options::Measure;
use crate::penalized::path::{Step, Validation};
use crate::penalized::{MAX_LAMBDAS, MAX_PATH_COLUMNS, Path, PathFamily};

const FAMILIES: [(PathFamily, &str); 5] = [
    (PathFamily::Gaussian, "gaussian"),
    (PathFamily::Binomial, "binomial"),
    (PathFamily::Poisson, "poisson"),
    (PathFamily::Multinomial, "multinomial"),
    (PathFamily::Cox, "cox"),
];

const MEASURES: [(Measure, &str); 5] = [
    (Measure::Deviance, "deviance"),
    (Measure::SquaredError, "squared_error"),
    (Measure::Misclassification, "misclassification"),
    (Measure::Auc, "auc"),
    (Measure::Concordance, "concordance"),
];

/// See [`Step`].
#[derive(Deserialize, Serialize)]
struct SavedStep {
    lambda: f64,
    loss: Number,
    constants: Vec<Number>,
    columns: Vec<usize>,
    slopes: Vec<Number>,
}

/// See [`Validation`].
#[derive(Deserialize, Serialize)]
struct SavedValidation {
    measure: String,
    folds: usize,
    scores: Vec<[Number; 2]>,
}

/// See [`Path`].
#[derive(Deserialize, Serialize)]
pub struct Saved {
    family: String,
    alpha: f64,
    columns: usize,
    names: Vec<String>,
    classes: Vec<f64>,
    intercept: bool,
    offset: bool,
    counts: [Number; 3],
    null_loss: Number,
    starts_empty: bool,
    steps: Vec<SavedStep>,
    validation: Option<SavedValidation>,
    notes: Vec<(String, String)>,
}

impl Saved {
    /// The saved form of a path.
    pub fn of(path: &Path) -> Self {
        let step = |Step { lambda, loss, constants, cols, slopes }: &Step| SavedStep {
            lambda: *lambda,
            loss: (*loss).into(),
            constants: convert(constants),
            columns: cols.clone(),
            slopes: convert(slopes),
        };
        let validation = |own: &Validation| SavedValidation {
            measure: word(&MEASURES, own.measure),
            folds: own.folds,
            scores: own.scores.iter().map(|own| own.map(Into::into)).collect(),
        };
        Self {
            family: word(&FAMILIES, path.family),
            alpha: path.alpha,
            columns: path.cols,
            names: path.names.clone(),
            classes: path.classes.clone(),
            intercept: path.has_constant,
            offset: path.has_offset,
            counts: path.counts.map(Into::into),
            null_loss: path.null_loss.into(),
            starts_empty: path.starts_empty,
            steps: path.steps.iter().map(step).collect(),
            validation: path.validation.as_ref().map(validation),
            notes: path
                .notes
                .iter()
                .map(|note| (word(&NOTES, note.kind), note.text.clone()))
                .collect(),
        }
    }

    /// The path, if every length and every word is one that a path could have.
    pub fn into_path(self) -> Option<Path> {
        let (family, indices) = (meaning(&FAMILIES, &self.family)?, self.classes.len().max(1));
        let classes = if family == PathFamily::Multinomial { 2..=MAX_CLASSES } else { 0..=0 };
        let is_whole = |step: &SavedStep| {
            let in_order = step.columns.is_sorted_by(|a, b| a < b)
                && step.columns.iter().all(|&col| col < self.columns);
            in_order
                && [step.constants.len(), step.slopes.len()]
                    == [indices, indices * step.columns.len()]
        };
        let whole = classes.contains(&self.classes.len())
            && (1..=MAX_PATH_COLUMNS).contains(&self.columns)
            && [0, self.columns].contains(&self.names.len())
            && (1..=MAX_LAMBDAS).contains(&self.steps.len())
            && self.steps.iter().all(is_whole)
            && self.steps.is_sorted_by(|a, b| a.lambda >= b.lambda)
            && self.validation.as_ref().is_none_or(|own| own.scores.len() == self.steps.len());
        let step = |SavedStep { lambda, loss, constants, columns, slopes }| Step {
            lambda,
            loss: loss.into(),
            constants: convert(&constants),
            cols: columns,
            slopes: convert(&slopes),
        };
        let validation = |SavedValidation { measure, folds, scores }| {
            let scores = scores.into_iter().map(|own| own.map(Into::into)).collect();
            meaning(&MEASURES, &measure)
                .map(|measure| Validation { measure, folds, scores })
                .ok_or(())
        };
        let note =
            |(word, text): (String, String)| Some(Note { kind: meaning(&NOTES, &word)?, text });
        whole.then_some(Path {
            family,
            alpha: self.alpha,
            cols: self.columns,
            names: self.names,
            classes: self.classes,
            has_constant: self.intercept,
            has_offset: self.offset,
            counts: self.counts.map(Into::into),
            null_loss: self.null_loss.into(),
            starts_empty: self.starts_empty,
            lambdas: self.steps.iter().map(|step| step.lambda).collect(),
            steps: self.steps.into_iter().map(step).collect(),
            validation: self.validation.map(validation).transpose().ok()?,
            notes: self.notes.into_iter().map(note).collect::<Option<_>>()?,
        })
    }
}
