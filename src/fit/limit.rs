//! Reports a fit in which some classes are ruled out.

use nalgebra::{DMatrix, DVector};

use super::{Fit, NoteKind, State, Working};
use crate::covariance::symmetric;
use crate::data::block::Fate;
use crate::data::equation::Direction;
use crate::engine::likelihood::Likelihood;
use crate::engine::recession::{Limit, narrowed_rows};
use crate::error::Result;
use crate::text::{list, rows};

impl Working {
    /// Moves along directions that change nothing to where the `omitted` natural parameters are 0.
    fn zero(&mut self, omitted: &[usize], directions: &DMatrix<f64>) {
        let (len, width) = (self.chart.len(), self.theta.len());
        let slopes = omitted.iter().flat_map(|&k| {
            let unit: Vec<_> = (0..len).map(|own| f64::from(own == k)).collect();
            self.chart.pull_back_natural(&self.theta, &unit)
        });
        let slopes = DMatrix::from_row_iterator(omitted.len(), width, slopes);
        if let Some(amounts) = (&slopes * directions).try_inverse() {
            let back = DMatrix::identity(width, width) - directions * amounts * slopes;
            self.covariance = symmetric(&back * &self.covariance * back.transpose());
            self.theta = (back * DVector::from_column_slice(&self.theta)).data.into();
        }
    }
}

impl Fit {
    /// Omits the parameters that a limit leaves redundant, and says which way each one runs.
    pub(super) fn take_limit(&mut self, limit: &Limit, likelihood: &Likelihood) -> Result<()> {
        let positions = self.working.chart.positions();
        let omitted: Vec<_> = limit.held.iter().map(|&j| positions[j]).collect();
        self.working.zero(&omitted, &limit.directions);
        self.coef = self.working.chart.natural(&self.working.theta);
        for &k in &omitted {
            (self.coef[k], self.parameters[k].state) = (0.0, State::Collinear);
        }
        for Direction { coefficients, tolerance } in &self.origin.ruled_out {
            for (parameter, push) in
                self.parameters.iter_mut().zip(self.working.chart.pushes(coefficients))
            {
                if parameter.state == State::Collinear && push.abs() > 1e3 * tolerance {
                    parameter.state = State::separating(push);
                }
            }
        }

        let names = self.names_where(State::is_separating);
        let (it, has) = if names.len() == 1 { ("it", "has") } else { ("they", "have") };
        let (certain, narrowed) =
            (likelihood.sample.tally.rows(Fate::Separated), narrowed_rows(likelihood)?);
        let does = [
            (certain > 0.0)
                .then(|| format!("predict {} perfectly, which the fit sets aside", rows(certain))),
            (narrowed > 0.0).then(|| {
                format!("rule out some classes on {}, which the fit keeps", rows(narrowed))
            }),
        ];
        let text = format!(
            "{} {has} no finite estimate: alone or with other columns, {it} can {}. The fit is the limit of the likelihood.",
            list(&names),
            does.into_iter().flatten().collect::<Vec<_>>().join(", and ")
        );
        self.note(NoteKind::Separation, text);
        Ok(())
    }
}
