//! Which classes a row cannot have, in the limit along some directions.
//!
//! A direction moves each class's index, or each cut point less the index. In its limit a class that
//! falls behind the best has no probability, and a cut point that moves is infinite. A block records
//! that as [`FAR`] in one column for each class, the base last, or for each cut point.

use super::block::{Fate, Roles};
use super::equation::{Direction, Response};
use super::sample::{Purpose, Sample};
use crate::math::column::{Column, Span, for_rows};
use crate::math::gram::combine;

/// Stands for an infinite index. Every tail is 0 long before.
pub const FAR: f64 = 1e9;

/// See the module.
#[derive(Clone, Debug, Default)]
pub struct RuledOut {
    /// The directions, in the order in which they apply. Their coefficients are each index's, on
    /// the standardised terms, and then those of the cut points after the first.
    pub directions: Vec<Direction>,
    /// How many of the last are only guesses, which are followed where they favour a row's own class.
    pub guesses: usize,
}

impl Sample<'_> {
    /// The number of a block's columns of [`FAR`].
    pub fn far_columns(&self) -> usize {
        let is_ordered = self.equations[0].shape.response == Response::Ordered;
        if self.ruled_out.directions.is_empty() {
            0
        } else {
            self.classes.labels.len() - usize::from(is_ordered)
        }
    }

    /// Fills `far` from the standardised `terms`, and sets aside the rows that have one class left.
    /// `work` has three more columns than `far`.
    pub(super) fn rule_out(
        &self,
        span: &Span,
        terms: &[Column],
        roles: &mut Roles,
        [far, work]: [&mut [Column]; 2],
    ) {
        let RuledOut { directions, guesses } = &self.ruled_out;
        let is_ordered = self.equations[0].shape.response == Response::Ordered;
        let [open, wrong, spare, pushes @ ..] = work else { return };
        let labels: Vec<_> = if is_ordered {
            self.classes.labels[..far.len()].into()
        } else {
            self.classes.others().chain([self.classes.labels[self.classes.base]]).collect()
        };
        far.iter_mut().for_each(|column| column.fill(0.0));
        for (number, direction) in directions.iter().enumerate() {
            let guess = (number + guesses >= directions.len()).then_some((&roles.y, &labels[..]));
            if is_ordered {
                move_cuts(span, terms, (direction, guess), far, spare);
            } else {
                drop_classes(span, terms, (direction, guess), far, (pushes, spare));
            }
        }

        // What is still open, and whether the row's own class is gone.
        open.fill(if is_ordered { 0.0 } else { -1.0 });
        wrong.fill(0.0);
        for (column, &label) in far.iter().zip(&labels) {
            for_rows!(span, i => {
                let (y, far) = (roles.y.at(i), column.at(i));
                let against = if is_ordered {
                    y.le(label).pick(far, -far)
                } else {
                    y.eq(label).pick(far, 0.0)
                };
                open.set(i, open.at(i) + far.eq(0.0).pick(1.0, 0.0));
                wrong.set(i, against.lt(0.0).pick(f64::from(self.data.y.is_some()), wrong.at(i)));
            });
        }
        if self.purpose != Purpose::Predicting {
            for_rows!(span, i => {
                roles.reject(i, (open.at(i) + wrong.at(i)).eq(0.0), Fate::Separated);
            });
        }
    }
}

/// A direction and, if it is a guess, the outcome and the label of each column.
type Move<'a> = (&'a Direction, Option<(&'a Column, &'a [f64])>);

fn move_cuts(
    span: &Span,
    terms: &[Column],
    (direction, guess): Move,
    far: &mut [Column],
    index: &mut Column,
) {
    combine(span, terms, &direction.coefficients, index);
    let cuts = [0.0].iter().chain(&direction.coefficients[terms.len()..]);
    for (k, (far, &cut)) in far.iter_mut().zip(cuts).enumerate() {
        for_rows!(span, i => {
            let push = cut - index.at(i);
            let size = match guess {
                Some((y, labels)) => y.at(i).le(labels[k]).pick(push, -push),
                None => push.abs(),
            };
            let moves = size.gt(direction.tolerance) & far.at(i).eq(0.0);
            far.set(i, moves.pick(push.gt(0.0).pick(FAR, -FAR), far.at(i)));
        });
    }
}

fn drop_classes(
    span: &Span,
    terms: &[Column],
    (direction, guess): Move,
    far: &mut [Column],
    (pushes, best): (&mut [Column], &mut Column),
) {
    let mut coefficients = direction.coefficients.chunks(terms.len());
    best.fill(f64::NEG_INFINITY);
    for (k, (push, far)) in pushes.iter_mut().zip(&*far).enumerate() {
        combine(span, terms, coefficients.next().unwrap_or_default(), push);
        for_rows!(span, i => {
            let leads = match guess {
                Some((y, labels)) => y.at(i).eq(labels[k]),
                None => far.at(i).eq(0.0) & push.at(i).gt(best.at(i)),
            };
            best.set(i, leads.pick(push.at(i), best.at(i)));
        });
    }
    for (push, far) in pushes.iter().zip(far) {
        for_rows!(span, i => {
            far.set(i, (best.at(i) - push.at(i)).gt(direction.tolerance).pick(-FAR, far.at(i)));
        });
    }
}
