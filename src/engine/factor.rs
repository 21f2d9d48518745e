//! The information, factorised for a Newton step.

use super::objective::{Bounded, Sums};
use crate::math::ldl::Ldl;

/// The factorised information, mended where it is not positive definite.
#[derive(Clone)]
pub struct Factor {
    /// The factors.
    pub ldl: Ldl,
    /// How many leading pivots were positive.
    pub concave: usize,
    /// The last pivot, before any mending.
    pub last_pivot: f64,
}

impl Factor {
    /// A pivot below this share of its diagonal is rounding.
    const SINGULAR: f64 = 1e-15;

    /// Factorises the information in the coordinates of a step. `held` parameters are left out.
    pub fn new(
        Sums { gradient, information, .. }: &Sums,
        bounded: &[Bounded],
        held: &[usize],
    ) -> Self {
        let len = gradient.len();
        let mut factor = Self { ldl: Ldl::with_capacity(len), concave: len, last_pivot: f64::NAN };
        let mut bent = Vec::new();
        for i in 0..len {
            let mut row = &information[i * len..=i * len + i];
            let own = (i + bounded.len()).checked_sub(len).map(|k| &bounded[k]);
            if let Some((coefficients, power)) = own.and_then(|own| own.scales.clone()) {
                // The second-order part of `Newton::moved` adds these multiples of the gradient.
                row.clone_into(&mut bent);
                coefficients.chain([i]).for_each(|j| bent[j] -= power * gradient[j]);
                row = &bent;
            }
            let (pivot, floor) = (factor.ldl.push(row), Self::SINGULAR * row[i].abs());
            factor.last_pivot = pivot;
            if held.contains(&i) {
                factor.ldl.skip();
            } else if pivot.is_nan() || pivot <= floor {
                factor.concave = factor.concave.min(i);
                if pivot < -1e3 * floor { factor.ldl.set_pivot(-pivot) } else { factor.ldl.skip() }
            }
        }
        factor
    }
}
