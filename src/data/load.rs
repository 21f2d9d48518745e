//! Fills a block from a sample.

use std::ops::Range;

use super::basis::Share;
use super::block::{Block, Fate, Frame, Roles};
use super::copy::copy;
use super::equation::{Equation, Response};
use super::outcome::Ends;
use super::rows::Rows;
use super::sample::{Purpose, Sample};
use super::{Limit, Matrix, Vector};
use crate::math::column::{At, Column, Span, for_rows, sum_rows};
use crate::math::gram::combine;
use crate::math::simd::{Mask, Simd};

/// The rows whose indicator has a value, or all if there is no value.
#[inline(always)]
fn rows_with<S: Simd>(value: Option<f64>, roles: &Roles, i: At<S>) -> Mask<S> {
    match value {
        Some(value) => roles.indicator.at(i).eq(value),
        None => i.splat(0.0).eq(0.0),
    }
}

/// Makes an end that is not finite open, and y a value in the interval, or else missing. That is
/// the middle, unless one end is so large that it may stand for an open one.
fn read_interval(span: &Span, roles: &mut Roles) {
    for_rows!(span, i => {
        let (lower, upper) = (roles.lower.at(i), roles.upper.at(i));
        let (has_lower, has_upper) = (lower.abs().le(f64::MAX), upper.abs().le(f64::MAX));
        let middle = lower.abs().gt(1e4 * upper.abs()).pick(upper, 0.5 * lower + 0.5 * upper);
        let middle = upper.abs().le(1e4 * lower.abs()).pick(middle, lower);
        let middle = has_upper.pick(middle, lower);
        roles.y.set(i, has_lower.pick(middle, has_upper.pick(upper, f64::NAN)));
        roles.lower.set(i, has_lower.pick(lower, f64::NEG_INFINITY));
        roles.upper.set(i, has_upper.pick(upper, f64::INFINITY));
    });
}

impl Sample<'_> {
    /// Loads block `number` of `rows`. Only the frames of the `wanted` equations are filled.
    /// `followed` says that the next block will be loaded next.
    pub fn load(
        &self,
        rows: &Rows,
        number: usize,
        followed: bool,
        wanted: &[usize],
        block: &mut Block,
    ) {
        let runs = rows.runs(number);
        let len = runs.clone().map(|run| run.len()).sum();
        let Block { span, first_row, roles, frames, far, far_work, spare } = block;
        *first_row = runs.clone().next().map_or(0, |run| run.start);
        span.reset(len, rows.start_of(number + 1).filter(|_| followed));

        self.copy_roles(span, runs.clone(), roles);
        roles.fate[..len].fill(Fate::Used.code());
        roles.fate[len..span.rows()].fill(Fate::Padding.code());
        self.screen_roles(span, roles);
        let labels = self.data.clusters.iter().flatten().chain(&self.data.strata);
        for labels in labels.filter(|_| !self.complete) {
            labels.copy(span.level, runs.clone(), spare);
            for_rows!(span, i => roles.reject(i, spare.at(i).nan(), Fate::Missing));
        }
        for (number, (equation, frame)) in self.equations.iter().zip(frames.iter_mut()).enumerate()
        {
            if self.reads(number, wanted) {
                equation.copy(span, runs.clone(), frame);
                if !self.complete {
                    equation.screen(span, frame, roles);
                }
            }
        }
        self.screen_values(span, roles);
        self.outcome.classify(span, roles);
        if let Some(aside) = self.aside {
            for (fate, row) in roles.fate.iter_mut().zip(runs.clone().flatten()) {
                *fate = if aside[row] { Fate::Separated.code() } else { *fate };
            }
        }
        if !far.is_empty() {
            let terms = &frames[0].columns[..self.equations[0].basis.terms()];
            self.rule_out(span, terms, roles, [far, far_work]);
        }
        self.weigh(span, roles, frames, spare);
        for &number in wanted {
            self.finish(&self.equations[number], span, roles, &mut frames[number], spare);
        }
        if self.purpose == Purpose::Fitting {
            self.move_origin(span, roles);
        }
    }

    /// Whether an equation's columns must be read: for its own sake, or to know the rows.
    fn reads(&self, number: usize, wanted: &[usize]) -> bool {
        let separates = !self.equations[number].separations.is_empty() || self.far_columns() > 0;
        wanted.contains(&number) || !(self.complete || self.skimmed) || separates
    }

    /// Tells a block what its loads will read, so that it can read ahead.
    pub fn plan(&self, wanted: &[usize], block: &mut Block) {
        let equations =
            self.equations.iter().enumerate().filter(|(number, _)| self.reads(*number, wanted));
        let matrices =
            equations.flat_map(|(_, equation)| equation.design.parts().map(|(_, matrix)| matrix));
        let is_label = |role: &str| role.starts_with("clusters") || role == "strata";
        let vectors = self.vectors().filter(|(role, _)| !(self.complete && is_label(role)));
        block
            .span
            .plan(matrices.chain(vectors.map(|(_, vector)| &vector.0)).flat_map(Matrix::pieces));
    }

    /// Copies the vectors, and fills in for those that are absent but read.
    fn copy_roles(
        &self,
        span: &Span,
        runs: impl Iterator<Item = Range<usize>> + Clone,
        roles: &mut Roles,
    ) {
        let fill = |vector: Option<&Vector>, default: Option<f64>, column: &mut Column| {
            if let Some(vector) = vector {
                vector.copy(span.level, runs.clone(), column);
            } else if let Some(value) = default {
                for_rows!(span, i => column.set(i, value));
            }
        };
        let limit = |limit: &Limit, open: f64| self.has_ends().then(|| limit.fixed(open));
        let data = self.data;
        roles.may_be_single = self.may_be_single;
        fill(data.y.as_ref(), Some(0.0), &mut roles.y);
        fill(data.indicator.as_ref().or(data.event.as_ref()), None, &mut roles.indicator);
        let lower = data.lower.vector().or(data.entry.as_ref());
        fill(lower, limit(&data.lower, f64::NEG_INFINITY), &mut roles.lower);
        fill(data.upper.vector(), limit(&data.upper, f64::INFINITY), &mut roles.upper);
        fill(self.data.offset.as_ref(), None, &mut roles.offset);
        fill(
            self.data.weights.as_ref().map(|weights| &weights.values),
            Some(1.0),
            &mut roles.weight,
        );
        if self.outcome.ends() == Ends::Interval {
            read_interval(span, roles);
        }
    }

    /// The values of the indicator on the rows that need an outcome, and on those that need an
    /// offset.
    fn needed_on(&self) -> [Option<f64>; 2] {
        let selects = self.selects() && self.data.indicator.is_some();
        [selects.then_some(1.0), self.equations[0].read_on.filter(|_| selects)]
    }

    /// Rejects rows that have no weight, or lack a value outside the regressors.
    fn screen_roles(&self, span: &Span, roles: &mut Roles) {
        if self.data.weights.is_some() {
            for_rows!(span, i => {
                roles.reject(i, roles.weight.at(i).eq(0.0), Fate::Weightless);
                roles.reject(i, roles.weight.at(i).nan(), Fate::Missing);
            });
        }
        if let Some(value) = self.among {
            for_rows!(span, i => {
                roles.reject(i, roles.indicator.at(i).eq(1.0 - value), Fate::Weightless);
            });
        }
        if self.complete {
            return;
        }
        let [y_on, offset_on] = self.needed_on();
        let (offset, limits) = (self.data.offset.is_some(), self.has_ends());
        for_rows!(span, i => {
            let mut missing = roles.y.at(i).nan() & rows_with(y_on, roles, i);
            if offset {
                missing = missing | (roles.offset.at(i).nan() & rows_with(offset_on, roles, i));
            }
            if self.data.indicator.is_some() || self.data.event.is_some() {
                missing = missing | roles.indicator.at(i).nan();
            }
            if limits {
                missing = missing | roles.lower.at(i).nan() | roles.upper.at(i).nan();
            }
            roles.reject(i, missing, Fate::Missing);
        });
    }

    /// Rejects values that no model can take. Infinite regressors show in the sums that use them.
    fn screen_values(&self, span: &Span, roles: &mut Roles) {
        let [y_on, offset_on] = self.needed_on();
        let (offset, limits) = (self.data.offset.is_some(), self.outcome.ends() == Ends::Limits);
        let (weights, counts) = (self.data.weights.is_some(), self.has_frequencies());
        for_rows!(span, i => {
            let mut invalid = roles.y.at(i).infinite() & rows_with(y_on, roles, i);
            if offset {
                invalid =
                    invalid | (roles.offset.at(i).infinite() & rows_with(offset_on, roles, i));
            }
            if limits {
                invalid = invalid | roles.lower.at(i).ge(roles.upper.at(i));
            }
            if weights {
                let weight = roles.weight.at(i);
                invalid = invalid | weight.lt(0.0) | weight.infinite();
                if counts {
                    invalid = invalid | !weight.whole();
                }
            }
            roles.reject(i, invalid, Fate::Invalid);
        });
    }

    /// Gives each equation its rows, and sets aside those that separation leaves with nothing to say.
    fn weigh(&self, span: &Span, roles: &mut Roles, frames: &mut [Frame], spare: &mut Column) {
        let scale = self.weight_scale;
        let frames = &mut frames[..self.equations.len()];
        for_rows!(span, i => {
            roles.weight.set(i, roles.used(i).pick(roles.weight.at(i) * scale, 0.0));
        });
        for (equation, frame) in self.equations.iter().zip(frames.iter_mut()) {
            let read_on = equation.read_on;
            for_rows!(span, i => {
                frame.weight.set(i, rows_with(read_on, roles, i).pick(roles.weight.at(i), 0.0));
            });
            equation.separate(span, frame, spare);
        }
        let last = frames.len() - 1;
        if !self.equations[last].separations.is_empty() && self.purpose != Purpose::Predicting {
            // A row whose indicator is certain may still have an outcome to explain.
            let (selects, outcome_too) =
                (self.selects(), !self.equations[0].separations.is_empty());
            for_rows!(span, i => {
                let pushed = frames[last].pushed.at(i);
                let mut aside = if selects { pushed } else { i.splat(0.0) }.lt(0.0);
                if outcome_too {
                    aside = aside | !(pushed.eq(0.0) | frames[0].pushed.at(i).eq(0.0));
                }
                roles.reject(i, aside, Fate::Separated);
                for weight in [&mut roles.weight, &mut frames[0].weight] {
                    weight.set(i, aside.pick(0.0, weight.at(i)));
                }
            });
        }
    }

    /// Adds the response, clears the unused rows and changes to the working columns.
    fn finish(
        &self,
        equation: &Equation,
        span: &Span,
        roles: &Roles,
        frame: &mut Frame,
        spare: &mut Column,
    ) {
        let basis = &equation.basis;
        let Frame { columns, weight, .. } = frame;
        let columns = &mut columns[..=basis.terms()];
        let response = &mut columns[basis.terms()];
        let (centre, scale) = (basis.response_centre(), basis.response_scale());
        let (source, scale) = match equation.shape.response {
            Response::Continuous => (&roles.y, scale),
            Response::Binary => (&roles.side, scale),
            Response::SelectedBinary => (&roles.outcome_side, scale),
            Response::Unordered | Response::Ordered | Response::Other => (&roles.side, 0.0),
        };
        let continuous = equation.shape.response == Response::Continuous;
        let offset = (self.data.offset.is_some() && continuous).then_some(&roles.offset);
        for_rows!(span, i => {
            let mut value = source.at(i) - centre;
            if let Some(offset) = offset {
                value = value - offset.at(i);
            }
            response.set(i, value * scale);
        });
        if sum_rows!(span, i => weight.at(i).eq(0.0).pick(1.0, 0.0)) > 0.0 {
            for_rows!(span, i => {
                let unused = weight.at(i).eq(0.0);
                for column in columns.iter_mut() {
                    column.set(i, unused.pick(0.0, column.at(i)));
                }
            });
        }
        frame.width = basis.apply(span, columns, spare);
        frame.plain = self.data.weights.is_none();
    }

    fn move_origin(&self, span: &Span, roles: &mut Roles) {
        let origin = self.origin();
        roles.origin = origin;
        let Roles { y, lower, upper, .. } = roles;
        for column in [y, lower, upper].into_iter().take(if self.has_ends() { 3 } else { 1 }) {
            for_rows!(span, i => column.set(i, column.at(i) - origin));
        }
    }
}

impl Equation<'_> {
    /// Copies the standardised terms.
    fn copy(
        &self,
        span: &Span,
        runs: impl Iterator<Item = Range<usize>> + Clone,
        frame: &mut Frame,
    ) {
        let mut term = self.basis.first();
        for (_, matrix) in self.design.parts() {
            copy(
                span.level,
                matrix,
                runs.clone(),
                self.basis.standards(term),
                &mut frame.columns[term..],
            );
            term += matrix.cols();
        }
        if self.basis.has_intercept() {
            let constant = f64::from(self.basis.share() == Share::Whole);
            for_rows!(span, i => frame.columns[0].set(i, constant));
        }
    }

    /// Rejects the rows that lack a regressor of this equation.
    fn screen(&self, span: &Span, frame: &Frame, roles: &mut Roles) {
        let columns = &frame.columns[self.basis.first()..self.basis.terms()];
        let read_on = self.read_on;
        for_rows!(span, i => {
            let mut missing = i.splat(0.0).nan();
            for column in columns {
                missing = missing | column.at(i).nan();
            }
            roles.reject(i, missing & rows_with(read_on, roles, i), Fate::Missing);
        });
    }

    /// Takes the perfectly predicted rows out of the frame, and records where their index goes.
    fn separate(&self, span: &Span, frame: &mut Frame, spare: &mut Column) {
        for (number, direction) in self.separations.iter().enumerate() {
            combine(span, &frame.columns, &direction.coefficients, spare);
            for_rows!(span, i => {
                let beyond = spare.at(i).abs().gt(direction.tolerance) & frame.weight.at(i).gt(0.0);
                let before = if number == 0 { i.splat(0.0) } else { frame.pushed.at(i) };
                frame.pushed.set(i, beyond.pick(spare.at(i).gt(0.0).pick(1.0, -1.0), before));
                frame.weight.set(i, beyond.pick(0.0, frame.weight.at(i)));
            });
        }
    }
}
