//! Working columns: the caller's regressors made fit for normal equations.
//!
//! An equation's *terms* are its constant, if it has one, and the caller's columns. Each term is
//! *standardised*: centred, and scaled by a power of two. A term that is nearly a combination of
//! earlier ones is then replaced by its residual on them, computed from the rows, which gives a Gram
//! matrix the accuracy of a QR factorisation. A term whose residual is only rounding is omitted.
//! What remains are the *working columns*. The response is treated as one more term.

use nalgebra::DMatrix;

use super::sample::Direction;
use crate::math::column::{Column, Span};
use crate::math::gram::combine;
use crate::math::ldl::{Ldl, add_scaled, dot};

/// A residual sum of squares below this share of what went into it has lost five digits or more.
const CLEAR: f64 = 1e-5;

/// A bound on the rounding of a sum of squares, as a share of what went into it.
const GRAM_ROUNDING: f64 = 1e-12;

/// A residual below this share of its terms' spread would leave a coefficient four digits at most.
const SPREAD_ROUNDING: f64 = 1e-12;

/// The relative rounding of a double that has been through fifteen decimal digits.
const DOUBLE_ROUNDING: f64 = 4e-15;

/// The relative rounding of a float32.
const SINGLE_ROUNDING: f64 = 6e-8;

/// What a Gram matrix calls for.
#[derive(Debug)]
pub enum Verdict {
    /// The basis is final.
    Settled(Regression),
    /// The basis has changed, and needs a new Gram matrix.
    Rescan,
    /// The answer depends on which columns came from float32: see [`Basis::set_single`].
    NeedsPrecision,
}

/// The least-squares fit of an equation's response on its working columns.
#[derive(Clone, Debug, Default)]
pub struct Regression {
    /// The total weight of the equation's rows.
    pub weight: f64,
    /// The Gram matrix of the working columns.
    pub gram: DMatrix<f64>,
    /// The pivots of its L·D·L' factorisation.
    pub pivots: Vec<f64>,
    /// The coefficients, for the response measured from its centre.
    pub coefficients: Vec<f64>,
    /// The root mean square of the residuals.
    pub residual: f64,
    /// That of the response, about its mean if there is a constant.
    pub spread: f64,
    /// A residual no larger than this is only rounding.
    pub rounding: f64,
}

impl Regression {
    /// Whether the working columns fit the response exactly.
    pub fn is_exact(&self) -> bool {
        self.residual <= self.rounding
    }

    /// The coefficients with the fitted values stretched by `factor` about their mean, and that
    /// mean moved by `shift`. Column 0 must be the constant.
    pub fn stretched(&self, factor: f64, shift: f64) -> Vec<f64> {
        let mut coefficients: Vec<_> = self.coefficients.iter().map(|b| factor * b).collect();
        coefficients[0] += (1.0 - factor) * self.mean() + shift;
        coefficients
    }

    /// The mean of the fitted values. Column 0 must be the constant.
    pub fn mean(&self) -> f64 {
        dot(self.gram.as_slice(), &self.coefficients) / self.weight
    }
}

/// See the module.
#[derive(Clone, Debug)]
pub struct Basis {
    intercept: bool,
    /// For each term and then the response.
    centres: Vec<f64>,
    scales: Vec<f64>,
    /// The root mean square of each standardised term, and of the response.
    sizes: Vec<f64>,
    /// For a term that is replaced by its residual or omitted: that residual in standardised
    /// terms, ending in 1 for the term itself. Empty for the others.
    residuals: Vec<Vec<f64>>,
    /// The working response is the standardised one less this combination of working terms.
    fitted: Vec<f64>,
    /// The response's spread, from before `fitted` was taken out.
    spread: f64,
    /// Which terms came from float32, once that has been asked.
    single: Option<Vec<bool>>,
    /// The terms that are working columns.
    kept: Vec<usize>,
    /// Terms that are left out whatever the data say.
    excluded: Vec<usize>,
}

/// One term regressed on the kept terms before it.
struct Residual {
    coefficients: Vec<f64>,
    /// Bounds on the residual sum of squares, and whether it is accurate.
    squares: f64,
    at_most: f64,
    clear: bool,
}

impl Residual {
    fn next(factor: &mut Ldl, gram: &[f64], size: usize) -> Self {
        let term = factor.pivots().len();
        let squares = factor.push(&gram[term * size..]).max(0.0);
        let coefficients = factor.regression(term);
        let parts = coefficients.iter().enumerate().map(|(k, b)| b * b * gram[k * size + k]);
        let whole = gram[term * size + term] + parts.sum::<f64>();
        Self {
            coefficients,
            squares,
            at_most: squares + GRAM_ROUNDING * whole,
            clear: squares > CLEAR * whole,
        }
    }
}

impl Basis {
    /// The caller's columns as they are.
    pub fn identity(cols: usize, intercept: bool) -> Self {
        let terms = cols + usize::from(intercept);
        Self {
            intercept,
            centres: vec![0.0; terms + 1],
            scales: vec![1.0; terms + 1],
            sizes: vec![0.0; terms + 1],
            residuals: vec![Vec::new(); terms],
            fitted: Vec::new(),
            spread: 0.0,
            single: None,
            kept: (0..terms).collect(),
            excluded: Vec::new(),
        }
    }

    /// Whether term 0 is a constant.
    pub fn has_intercept(&self) -> bool {
        self.intercept
    }

    /// The term of the caller's first column.
    pub fn first(&self) -> usize {
        usize::from(self.intercept)
    }

    /// The number of terms.
    pub fn terms(&self) -> usize {
        self.residuals.len()
    }

    /// The terms that are working columns.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The centres and scales of the caller's columns.
    pub(super) fn standards(&self) -> [&[f64]; 2] {
        [&self.centres[self.first()..], &self.scales[self.first()..]]
    }

    /// What is subtracted from the response.
    pub fn response_centre(&self) -> f64 {
        self.centres[self.terms()]
    }

    /// What the centred response is multiplied by.
    pub fn response_scale(&self) -> f64 {
        self.scales[self.terms()]
    }

    /// Coefficients for the centred response, from those for the working response.
    pub fn response_coefficients(&self, working: &[f64]) -> Vec<f64> {
        let whole = |(&term, part): (&usize, &f64)| {
            (part + self.fitted.get(term).unwrap_or(&0.0)) / self.response_scale()
        };
        self.kept.iter().zip(working).map(whole).collect()
    }

    /// The root mean square of a standardised term.
    pub fn size(&self, term: usize) -> f64 {
        self.sizes[term]
    }

    /// Standardises a term, or the response, by a rough mean and mean absolute value.
    pub fn standardise(&mut self, term: usize, mean: f64, magnitude: f64) {
        if magnitude.is_normal() {
            self.centres[term] = if self.intercept { mean } else { 0.0 };
            self.scales[term] = f64::from_bits(magnitude.to_bits() >> 52 << 52).recip();
        }
    }

    /// Records which terms came from float32.
    pub fn set_single(&mut self, single: Vec<bool>) {
        self.single = Some(single);
    }

    /// Leaves terms out of the next basis.
    pub fn exclude(&mut self, terms: Vec<usize>) {
        self.excluded = terms;
    }

    /// Goes back to the standardised terms, to be settled on other rows.
    pub fn unsettle(&mut self) {
        self.residuals.iter_mut().for_each(Vec::clear);
        self.fitted.clear();
        self.kept = (0..self.terms()).collect();
    }

    /// Turns standardised terms and response into working ones, and returns how many columns remain.
    pub(super) fn apply(&self, span: &Span, columns: &mut [Column], spare: &mut Column) -> usize {
        let terms = self.terms();
        for &term in self.kept.iter().rev().filter(|&&term| !self.residuals[term].is_empty()) {
            combine(span, columns, &self.residuals[term], spare);
            columns[term].copy_from_slice(spare);
        }
        if !self.fitted.is_empty() {
            combine(span, columns, &self.fitted, spare);
            add_scaled(&mut columns[terms], -1.0, spare);
        }
        for (to, &from) in self.kept.iter().chain([&terms]).enumerate() {
            if let Ok([to, from]) = columns.get_disjoint_mut([to, from]) {
                to.copy_from_slice(from);
            }
        }
        self.kept.len()
    }

    /// Moves every centre that `gram` shows to be far from its mean, and says whether any was.
    /// `directions` are rewritten to keep their meaning.
    pub fn recentre(&mut self, gram: &[f64], directions: &mut [Direction]) -> bool {
        let size = self.terms() + 1;
        let mut moved = false;
        for term in (1..size).filter(|_| self.intercept) {
            let (mean, square) = (gram[term * size] / gram[0], gram[term * size + term] / gram[0]);
            let centre = self.centres[term] + mean / self.scales[term];
            let shift = (centre - self.centres[term]) * self.scales[term];
            if mean * mean > 0.999 * square && shift.abs() > DOUBLE_ROUNDING {
                self.centres[term] = centre;
                for direction in directions.iter_mut() {
                    direction.coefficients[0] +=
                        shift * direction.coefficients.get(term).unwrap_or(&0.0);
                }
                moved = true;
            }
        }
        moved
    }

    /// Judges the Gram matrix of all terms and the response: lower triangle, row-major.
    pub fn settle(&mut self, gram: &[f64], weight: f64) -> Verdict {
        let (terms, size) = (self.terms(), self.terms() + 1);
        self.measure(gram, weight);
        let mut factor = Ldl::with_capacity(size);
        let (mut kept, mut changed, mut omitted) =
            (Vec::with_capacity(terms), Vec::new(), Vec::new());
        for term in 0..terms {
            let residual = Residual::next(&mut factor, gram, size);
            let combination = self.less(term, &residual.coefficients);
            let is_rounding = |single: &dyn Fn(usize) -> bool| {
                residual.at_most <= weight * self.rounding(&combination, single).powi(2)
            };
            let known = self.single.as_ref();
            if omitted.iter().any(|&(k, _)| self.residuals[term].get(k).is_some_and(|&t| t != 0.0))
            {
                changed.push((term, Vec::new()));
            } else if self.excluded.contains(&term)
                || is_rounding(&|k| known.is_some_and(|single| single[k]))
            {
                omitted.push((term, combination));
            } else if !residual.clear {
                changed.push((term, combination));
            } else if known.is_none() && is_rounding(&|_| true) {
                return Verdict::NeedsPrecision;
            } else {
                kept.push(term);
                continue;
            }
            factor.skip();
        }
        if !changed.is_empty() {
            self.replace(changed);
            self.fitted.clear();
            return Verdict::Rescan;
        }

        let residual = Residual::next(&mut factor, gram, size);
        let mut fitted = residual.coefficients;
        add_scaled(&mut fitted, 1.0, &self.fitted);
        let rounding = self.rounding(&self.less(terms, &fitted), &|_| false);
        if !residual.clear && residual.at_most > weight * rounding * rounding {
            self.fitted = fitted;
            return Verdict::Rescan;
        }
        let unit = self.response_scale().recip();
        let cell = |i: usize, j: usize| gram[kept[i.max(j)] * size + kept[i.min(j)]];
        let regression = Regression {
            weight,
            gram: DMatrix::from_fn(kept.len(), kept.len(), cell),
            pivots: kept.iter().map(|&term| factor.pivots()[term]).collect(),
            coefficients: kept.iter().map(|&term| fitted[term] * unit).collect(),
            residual: (residual.squares / weight).sqrt() * unit,
            spread: self.spread * unit,
            rounding: 10.0 * rounding * unit,
        };
        self.replace(omitted);
        self.kept = kept;
        Verdict::Settled(regression)
    }

    fn replace(&mut self, residuals: Vec<(usize, Vec<f64>)>) {
        for (term, residual) in residuals {
            self.residuals[term] = residual;
        }
    }

    /// Takes the sizes of the terms that are still only standardised.
    fn measure(&mut self, gram: &[f64], weight: f64) {
        let (terms, size) = (self.terms(), self.terms() + 1);
        for term in 0..size {
            if self.residuals.get(term).unwrap_or(&self.fitted).is_empty() {
                self.sizes[term] = (gram[term * size + term] / weight).sqrt();
            }
        }
        if self.fitted.is_empty() {
            let mean = if self.intercept { gram[terms * size] / weight } else { 0.0 };
            self.spread = (self.sizes[terms].powi(2) - mean * mean).max(0.0).sqrt();
        }
    }

    /// Adds a multiple of a working term to a combination of standardised ones.
    fn add_term(&self, combination: &mut [f64], factor: f64, term: usize) {
        match self.residuals.get(term) {
            Some(residual) if !residual.is_empty() => add_scaled(combination, factor, residual),
            _ => combination[term] += factor,
        }
    }

    /// A working term less a combination of earlier ones, in standardised terms.
    fn less(&self, term: usize, coefficients: &[f64]) -> Vec<f64> {
        let mut combination = vec![0.0; term + 1];
        self.add_term(&mut combination, 1.0, term);
        for (earlier, &coefficient) in coefficients.iter().enumerate() {
            self.add_term(&mut combination, -coefficient, earlier);
        }
        combination
    }

    /// How large the rounding of the data alone could make a combination of standardised terms.
    fn rounding(&self, combination: &[f64], single: &dyn Fn(usize) -> bool) -> f64 {
        let share = |(term, coefficient): (usize, &f64)| {
            let stored = if single(term) { SINGLE_ROUNDING } else { DOUBLE_ROUNDING };
            let magnitude = self.sizes[term] + (self.centres[term] * self.scales[term]).abs();
            coefficient.abs() * (stored * magnitude + SPREAD_ROUNDING * self.sizes[term])
        };
        combination.iter().enumerate().map(share).sum()
    }

    /// Coefficients on the working columns, as coefficients on the standardised terms.
    pub fn to_standardised(&self, working: &[f64]) -> Vec<f64> {
        let mut standardised = vec![0.0; self.terms()];
        for (&term, &coefficient) in self.kept.iter().zip(working) {
            self.add_term(&mut standardised, coefficient, term);
        }
        standardised
    }

    /// Coefficients on the working columns, as coefficients on the caller's terms.
    pub fn to_terms(&self, working: &[f64]) -> Vec<f64> {
        let mut terms = self.to_standardised(working);
        terms.iter_mut().zip(&self.scales).for_each(|(term, scale)| *term *= scale);
        if self.intercept {
            terms[0] -= dot(&terms[1..], &self.centres[1..]);
        }
        terms
    }

    /// The inverse of [`Self::to_terms`]. What is on an omitted term moves to those that span it.
    pub fn to_working(&self, terms: &[f64]) -> Vec<f64> {
        let mut values: Vec<_> =
            terms.iter().zip(&self.scales).map(|(term, scale)| term / scale).collect();
        if self.intercept {
            values[0] += dot(&terms[1..], &self.centres[1..]);
        }
        for term in (0..self.terms()).rev() {
            let (earlier, own) = values.split_at_mut(term);
            add_scaled(earlier, -own[0], &self.residuals[term]);
        }
        self.kept.iter().map(|&term| values[term]).collect()
    }

    /// A gradient in the working coefficients, as a gradient in the caller's.
    pub fn gradient_to_terms(&self, working: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.terms()];
        self.kept.iter().zip(working).for_each(|(&term, &slope)| values[term] = slope);
        for term in 0..self.terms() {
            values[term] -= dot(&values[..term], &self.residuals[term]);
        }
        let constant = if self.intercept { values[0] } else { 0.0 };
        (0..self.terms())
            .map(|term| values[term] / self.scales[term] + self.centres[term] * constant)
            .collect()
    }
}
