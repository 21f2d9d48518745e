//! Something that a model predicts, as a function of its indices.

use crate::data::basis::Share;
use crate::data::outcome::Classes;
use crate::math::column::{At, Column, Span};
use crate::math::jet::Jet;
use crate::math::simd::Simd;

/// Which limits a target reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Limits {
    /// None.
    None,
    /// The model's.
    Model,
    /// The caller's range.
    Range,
}

/// What a target needs of the indicator of treatment.
#[derive(Clone, Copy, PartialEq)]
pub enum Indicator {
    /// Nothing.
    Unread,
    /// It is one of the regressors.
    Regressor,
    /// The formula depends on it.
    Read,
    /// As a regressor it is taken to be 1 (`true`) or 0 on every row.
    Fixed(bool),
    /// An average is over the rows where it has this value.
    Among(f64),
}

/// See the module.
#[derive(Clone, Copy)]
pub struct Target {
    /// The name by which it is asked for.
    pub name: &'static str,
    /// If there is one for each class: which. The name is then followed by a colon and the label.
    pub class: Option<usize>,
    /// The equations whose regressors it needs.
    pub equations: &'static [usize],
    /// The terms of the first equation that its index adds up.
    pub share: Share,
    /// The limits that it needs.
    pub limits: Limits,
    /// What it needs of the indicator.
    pub indicator: Indicator,
    /// Targets whose derivatives add up to this one's.
    pub parts: &'static [&'static str],
    /// Whether it is such a part, and so has derivatives but no value.
    pub is_part: bool,
    /// Writes the columns of a [`Layout`].
    pub formula: fn(&Inputs, &mut [Column]),
}

impl Target {
    /// A function of the first equation alone.
    pub const fn new(name: &'static str, formula: fn(&Inputs, &mut [Column])) -> Self {
        Self {
            name,
            class: None,
            equations: &[0],
            share: Share::Whole,
            limits: Limits::None,
            indicator: Indicator::Unread,
            parts: &[],
            is_part: false,
            formula,
        }
    }

    /// The first index itself.
    pub const fn index(name: &'static str) -> Self {
        Self::new(name, of_index!(0, |index| index))
    }

    /// The same, as a function of these equations.
    pub const fn on(self, equations: &'static [usize]) -> Self {
        Self { equations, ..self }
    }

    /// The same, with a use for the indicator.
    pub const fn with(self, indicator: Indicator) -> Self {
        Self { indicator, ..self }
    }

    /// The same, for each class.
    pub const fn per_class(self) -> Self {
        Self { class: Some(0), ..self }
    }
}

/// Where a target's columns lie: its value, its derivative by each index, then the derivative of
/// each of those by each linear index. Second derivatives by two constants are never needed.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The number of linear indices.
    pub linear: usize,
    /// The number of indices, constants included.
    pub indices: usize,
}

impl Layout {
    /// The position of the derivative by any index `k` and a linear index `l`.
    #[inline(always)]
    pub fn bend(self, k: usize, l: usize) -> usize {
        1 + self.indices + k * self.linear + l
    }

    /// The number of columns.
    pub fn columns(self) -> usize {
        self.bend(self.indices, 0)
    }
}

/// What a target is computed from.
pub struct Inputs<'a> {
    /// The rows.
    pub span: &'a Span,
    /// The linear indices, in the caller's units.
    pub indices: &'a [Column],
    /// The natural value of each constant, and its derivative by the working one.
    pub constants: &'a [(f64, f64)],
    /// The lower and the upper limit.
    pub limits: [&'a Column; 2],
    /// The indicator, if the target reads it.
    pub indicator: &'a Column,
    /// The classes of the outcome.
    pub classes: &'a Classes,
    /// Which of them each row cannot have: see [`crate::data::block::Block::far`].
    pub far: &'a [Column],
    /// The one that is asked for.
    pub class: usize,
}

impl Inputs<'_> {
    /// The layout of the result.
    #[inline(always)]
    pub fn layout(&self) -> Layout {
        Layout { linear: self.indices.len(), indices: self.indices.len() + self.constants.len() }
    }

    /// Sets a result to 0, and returns its layout.
    pub fn clear(&self, out: &mut [Column]) -> Layout {
        out[..self.layout().columns()].iter_mut().for_each(|column| column.fill(0.0));
        self.layout()
    }

    /// The indices, then the constants on their natural scale.
    #[inline(always)]
    pub fn jets<S: Simd, const K: usize>(&self, i: At<S>) -> [Jet<S, K>; K] {
        let mut jets = [Jet::constant(i.splat(0.0)); K];
        for (k, jet) in jets.iter_mut().enumerate() {
            *jet = match k.checked_sub(self.indices.len()) {
                None => Jet::variable(self.indices[k].at(i), k, 1.0),
                Some(own) => {
                    Jet::variable(i.splat(self.constants[own].0), k, self.constants[own].1)
                }
            };
        }
        jets
    }

    /// Stores a function of every index. Any more variables are left out.
    #[inline(always)]
    pub fn store<S: Simd, const K: usize>(&self, jet: Jet<S, K>, i: At<S>, out: &mut [Column]) {
        let layout = self.layout();
        out[0].set(i, jet.value);
        for k in (0..K).filter(|&k| k < layout.indices) {
            out[1 + k].set(i, jet.slope[k]);
            for l in (0..K).filter(|&l| l < layout.linear) {
                out[layout.bend(k, l)].set(i, jet.bend[k.max(l)][k.min(l)]);
            }
        }
    }
}

/// A [`Target::formula`] from an expression in all the indices, and perhaps the limits:
/// `formula!(|[mean, sigma]| mean * sigma)` or `formula!(|[mean, sigma], limits| …)`.
macro_rules! formula {
    (|$indices:pat_param| $body:expr) => {
        $crate::fit::target::formula!(|$indices, _limits| $body)
    };
    (|$indices:pat_param, $limits:ident| $body:expr) => {
        |inputs, out| {
            $crate::math::column::for_rows!(inputs.span, i => {
                let $indices = inputs.jets(i);
                let $limits = [inputs.limits[0].at(i), inputs.limits[1].at(i)];
                inputs.store($body, i, out);
            })
        }
    };
}
pub(crate) use formula;

/// A [`Target::formula`] from an expression in one linear index, or the last if there are fewer:
/// `of_index!(0, |index| index.cdf())`.
macro_rules! of_index {
    ($position:expr, |$index:ident| $body:expr) => {
        |inputs, out| {
            let layout = inputs.clear(out);
            let k = usize::min($position, layout.linear - 1);
            $crate::math::column::for_rows!(inputs.span, i => {
                let $index =
                    $crate::math::jet::Jet::<_, 1>::variable(inputs.indices[k].at(i), 0, 1.0);
                let jet = $body;
                out[0].set(i, jet.value);
                out[1 + k].set(i, jet.slope[0]);
                out[layout.bend(k, k)].set(i, jet.bend[0][0]);
            })
        }
    };
}
pub(crate) use of_index;
