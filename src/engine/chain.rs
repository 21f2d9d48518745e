//! The chain rule on one block: from parameters to indices, and from a model's terms back.

use std::ops::Range;

use super::model::{Constant, Model, Terms};
use super::pass::Pass;
use crate::data::basis::Share;
use crate::data::block::Block;
use crate::data::equation::Equation;
use crate::data::rows::Rows;
use crate::data::ruled_out::FAR;
use crate::data::sample::{Purpose, Sample};
use crate::math::column::{Column, for_rows, sum_rows};
use crate::math::gram::{combine, cross, gram, project};

/// The design of a null model. Rows that are not used have no weight.
static ONES: [Column; 1] = [Column::filled(1.0)];

/// A model on a scanned sample. Its parameters are each linear index's working coefficients, then
/// the constants.
#[derive(Clone)]
pub struct Chain<'a> {
    /// The sample.
    pub sample: &'a Sample<'a>,
    /// The model.
    pub model: &'a dyn Model,
    /// The parameters of each linear index.
    pub blocks: Vec<Range<usize>>,
    /// The pairs of indices that the model couples, in the order of [`Terms`].
    pairs: Vec<(usize, usize)>,
}

impl<'a> Chain<'a> {
    /// Lays out the parameters.
    pub fn new(sample: &'a Sample<'a>, model: &'a dyn Model) -> Self {
        let mut end = 0;
        let next = |&equation: &usize| {
            let start = end;
            end += sample.equations[equation].basis.kept().len();
            start..end
        };
        let indices = model.equations().len() + model.constants().len();
        let triangle = (0..indices).flat_map(|k| (0..=k).map(move |l| (k, l)));
        let pairs = triangle.filter(|&(k, l)| k == l || model.couples(k, l)).collect();
        Self { sample, model, blocks: model.equations().iter().map(next).collect(), pairs }
    }

    /// The position of the first constant.
    pub fn first_constant(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.end)
    }

    /// The number of parameters.
    pub fn len(&self) -> usize {
        self.first_constant() + self.model.constants().len()
    }

    /// The number of indices, constants included.
    pub fn indices(&self) -> usize {
        self.blocks.len() + self.model.constants().len()
    }

    /// The equation of a linear index.
    pub fn equation(&self, index: usize) -> &'a Equation<'a> {
        &self.sample.equations[self.model.equations()[index]]
    }

    /// The natural unit of a linear index: its σ if it has one, and otherwise 1.
    pub fn unit(&self, theta: &[f64], index: usize) -> f64 {
        match self.model.constants().get(index) {
            Some(Constant::Sigma { .. } | Constant::Variance) => {
                theta[self.first_constant() + index].exp()
            }
            _ => 1.0,
        }
    }

    /// A pass with room for [`Self::terms`] and `extra` more scratch columns, which come first.
    pub fn pass(&self, rows: Rows, sums: usize, extra: usize) -> Pass<'a> {
        let (sample, indices) = (self.sample, self.indices());
        let scratch = extra + self.blocks.len() + 1 + indices + self.pairs.len();
        // Indices that share an equation all use the first.
        let distinct = self.model.equations().chunk_by(|a, b| a == b).count();
        let equations = &self.model.equations()[..if sample.is_null { 0 } else { distinct }];
        Pass { sample, rows, equations, sums, scratch }
    }

    /// The working columns of a linear index.
    pub fn design<'b>(&self, block: &'b Block, index: usize) -> &'b [Column] {
        if self.sample.is_null {
            &ONES
        } else {
            block.frames[self.model.equations()[index]].design()
        }
    }

    /// Computes one linear index on a block, measured as the block's outcome is.
    pub fn index(&self, block: &Block, theta: &[f64], index: usize, out: &mut Column) {
        let (span, sample, equation) = (&block.span, self.sample, self.equation(index));
        let frame = &block.frames[self.model.equations()[index]];
        combine(span, self.design(block, index), &theta[self.blocks[index].clone()], out);
        if equation.shape.is_outcome() {
            let origin = if sample.purpose == Purpose::Fitting { sample.origin() } else { 0.0 };
            let shift = equation.origin() - origin;
            if sample.data.offset.is_some() && equation.basis.share() != Share::Last {
                let (offset, weight) = (&block.roles.offset, &frame.weight);
                for_rows!(span, i => {
                    out.set(i, out.at(i) + weight.at(i).gt(0.0).pick(offset.at(i), 0.0));
                });
            }
            if shift != 0.0 {
                for_rows!(span, i => out.set(i, out.at(i) + shift));
            }
        }
        if !equation.separations.is_empty() {
            let far = FAR * self.unit(theta, index);
            for_rows!(span, i => out.set(i, frame.pushed.at(i).mul_add(far, out.at(i))));
        }
    }

    /// The columns of [`Terms`] for a block.
    pub fn terms<'b>(
        &self,
        block: &'b Block,
        theta: &[f64],
        scratch: &'b mut [Column],
    ) -> &'b [Column] {
        let (indices, columns) = scratch.split_at_mut(self.blocks.len());
        for (index, out) in indices.iter_mut().enumerate() {
            self.index(block, theta, index, out);
        }
        let mut terms = Terms { columns, weight: &block.roles.weight, span: &block.span };
        self.model.terms(block, indices, &theta[self.first_constant()..], &mut terms);
        terms.columns
    }

    /// Writes value·∂index/∂θ, one column for each parameter, given one column for each index.
    pub fn spread(&self, block: &Block, values: &[Column], out: &mut [Column]) {
        for (index, (own, value)) in self.blocks.iter().zip(values).enumerate() {
            let (design, out) = (self.design(block, index), &mut out[own.clone()]);
            for_rows!(block.span, i => {
                let value = value.at(i);
                for (out, column) in out.iter_mut().zip(design) {
                    out.set(i, value * column.at(i));
                }
            });
        }
        out[self.first_constant()..self.len()]
            .clone_from_slice(&values[self.blocks.len()..self.indices()]);
    }

    /// Adds Σ value·∂index/∂θ for the leading indices, given one column of values for each.
    pub fn add_chained(&self, block: &Block, values: &[Column], out: &mut [f64]) {
        for (index, value) in values.iter().enumerate() {
            match self.blocks.get(index) {
                Some(own) => {
                    project(&block.span, self.design(block, index), value, &mut out[own.start..])
                }
                None => {
                    out[self.first_constant() + index - self.blocks.len()] +=
                        sum_rows!(block.span, i => value.at(i))
                }
            }
        }
    }

    /// Adds Σ value·(∂index/∂θ)(∂other/∂θ)' to a lower triangle, given a column for each coupled
    /// pair. The total needs [`Self::mirror`].
    pub fn add_outer(&self, block: &Block, pairs: &[Column], out: &mut [f64]) {
        let (span, len) = (&block.span, self.len());
        let start = |index: usize| match self.blocks.get(index) {
            Some(own) => own.start,
            None => self.first_constant() + index - self.blocks.len(),
        };
        for (&(index, other), value) in self.pairs.iter().zip(pairs) {
            let out = out.get_mut(start(index) * len + start(other)..).unwrap_or_default();
            if other >= self.blocks.len() {
                out[0] += sum_rows!(span, i => value.at(i));
            } else if index >= self.blocks.len() {
                project(span, self.design(block, other), value, out);
            } else if self.share_columns(index, other) {
                gram(span, self.design(block, index), Some(value), out, len);
            } else {
                cross(
                    span,
                    self.design(block, index),
                    self.design(block, other),
                    Some(value),
                    out,
                    len,
                );
            }
        }
    }

    fn share_columns(&self, index: usize, other: usize) -> bool {
        self.model.equations()[index] == self.model.equations()[other]
    }

    /// Completes the blocks of two indices on one equation, which are symmetric and were half added.
    pub fn mirror(&self, information: &mut [f64]) {
        let len = self.len();
        for (index, own) in self.blocks.iter().enumerate() {
            for other in (0..index).filter(|&other| self.share_columns(index, other)) {
                let corner = own.start * len + self.blocks[other].start;
                for (i, j) in (0..own.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
                    information[corner + j * len + i] = information[corner + i * len + j];
                }
            }
        }
    }
}
