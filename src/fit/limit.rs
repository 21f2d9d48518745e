//! Reports a fit whose working parameters lie far along directions that rule out some outcomes.

use nalgebra::{DMatrix, DVector};

use super::{Fit, NoteKind, State, Working};
use crate::engine::recession::Limit;
use crate::text::{list, rows};

impl Fit {
    /// Omits each parameter that was `held`, and moves the others back along the limit's directions
    /// to where those are 0. The working parameters stay, so predictions are their limits.
    pub(super) fn take_limit(&mut self, limit: &Limit, held: &[usize]) {
        let Working { chart, theta, covariance } = &mut self.working;
        let (positions, directions, len) = (chart.positions(), &limit.directions, self.coef.len());
        let omitted: Vec<_> = held.iter().map(|&j| positions[j]).collect();
        let tangents =
            directions.as_slice().chunks(theta.len()).flat_map(|own| chart.tangent(theta, own));
        let tangents = DMatrix::from_iterator(len, held.len(), tangents);
        let far = DVector::from_column_slice(&self.coef);
        if let Some(amounts) = tangents.select_rows(&omitted).try_inverse() {
            let slopes = omitted.iter().flat_map(|&k| {
                let unit: Vec<_> = (0..len).map(|own| f64::from(own == k)).collect();
                chart.pull_back_natural(theta, &unit)
            });
            let slopes = DMatrix::from_row_iterator(held.len(), theta.len(), slopes);
            let back = DMatrix::identity(theta.len(), theta.len()) - directions * &amounts * slopes;
            *covariance = crate::covariance::symmetric(&back * &*covariance * back.transpose());
            self.coef = (&far - tangents * (amounts * far.select_rows(&omitted))).data.into();
        }
        for &k in &omitted {
            (self.coef[k], self.parameters[k].state) = (0.0, State::separating(far[k]));
        }

        let names: Vec<_> = omitted.iter().map(|&k| &self.parameters[k].name).collect();
        let (it, has) = if names.len() == 1 { ("it", "has") } else { ("they", "have") };
        let certain = match limit.certain[0] {
            0.0 => String::new(),
            count => format!(", and sets aside the {} that this predicts perfectly", rows(count)),
        };
        let text = format!(
            "{} {has} no finite estimate: alone or with other columns, {it} can rule out some \
             outcomes on {}. The fit is the limit of the likelihood{certain}.",
            list(&names),
            rows(limit.touched)
        );
        self.note(NoteKind::Separation, text);
    }
}
