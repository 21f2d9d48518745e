//! The chain rule on one block: from parameters to indices, and from a model's terms back.

use std::ops::Range;

use super::model::{Constant, Model, Terms};
use super::pass::Pass;
use crate::data::block::Block;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::math::column::{Column, for_rows, sum_rows};
use crate::math::gram::{combine, cross, gram, project};

/// Stands for the infinite index of a separated row, in its unit. Every tail is 0 long before.
const PUSHED: f64 = 1e9;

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
        Self { sample, model, blocks: model.equations().iter().map(next).collect() }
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

    /// The natural unit of the first index: σ if the model has one, and otherwise 1.
    pub fn unit(&self, theta: &[f64]) -> f64 {
        let sigma = self.model.constants().iter().position(|c| matches!(c, Constant::Sigma { .. }));
        sigma.map_or(1.0, |k| theta[self.first_constant() + k].exp())
    }

    /// A pass with room for [`Self::terms`] and `extra` more scratch columns, which come first.
    pub fn pass(&self, rows: Rows, sums: usize, extra: usize) -> Pass<'a> {
        let (sample, indices) = (self.sample, self.indices());
        let scratch = extra + self.blocks.len() + 1 + indices + indices * (indices + 1) / 2;
        let equations = if sample.is_null { &[] } else { self.model.equations() };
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

    /// Computes one linear index on a block.
    pub fn index(&self, block: &Block, theta: &[f64], index: usize, out: &mut Column) {
        let (span, equation) = (&block.span, self.model.equations()[index]);
        combine(span, self.design(block, index), &theta[self.blocks[index].clone()], out);
        if equation == 0 && self.sample.data.offset.is_some() {
            let (offset, weight) = (&block.roles.offset, &block.frames[0].weight);
            for_rows!(span, i => out.set(i, out.at(i) + weight.at(i).gt(0.0).pick(offset.at(i), 0.0)));
        }
        if !self.sample.equations[equation].separations.is_empty() {
            let pushed = &block.frames[equation].pushed;
            let far = PUSHED * if equation == 0 { self.unit(theta) } else { 1.0 };
            for_rows!(span, i => out.set(i, pushed.at(i).mul_add(far, out.at(i))));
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
        let mut terms = Terms { columns, weight: &block.roles.weight };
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

    /// Adds Σ value·(∂index/∂θ)(∂other/∂θ)' to a lower triangle, given a triangle of columns.
    pub fn add_outer(&self, block: &Block, mut pairs: &[Column], out: &mut [f64]) {
        let (span, len) = (&block.span, self.len());
        for index in 0..self.indices() {
            let row;
            (row, pairs) = pairs.split_at(index + 1);
            let Some(own) = self.blocks.get(index) else {
                self.add_chained(
                    block,
                    row,
                    &mut out[(self.first_constant() + index - self.blocks.len()) * len..],
                );
                continue;
            };
            let design = self.design(block, index);
            for (other, weight) in row.iter().enumerate().filter(|_| !own.is_empty()) {
                let out = &mut out[own.start * len + self.blocks[other].start..];
                if other == index {
                    gram(span, design, Some(weight), out, len);
                } else {
                    cross(span, design, self.design(block, other), weight, out, len);
                }
            }
        }
    }
}
