//! Probit: P(y = 1) = Φ(xβ).
//!
//! With side s = 2y − 1, a row's log-likelihood is ln Φ(s·xβ).

use super::binary::{self, Binary};
use crate::data::Data;
use crate::data::block::Block;
use crate::data::sample::{Response, Sample};
use crate::engine::model::{Model, Terms};
use crate::error::Result;
use crate::fit::family::{Target, formula};
use crate::fit::{Family, Fit, OBSERVED};
use crate::math::column::{Column, for_rows};
use crate::math::normal::log_cdf;
use crate::normal::Function::{Pdf, Quantile};
use crate::options::Options;

pub(super) static PROBIT: Family = Family {
    key: "probit",
    title: "Probit regression",
    errors: OBSERVED,
    sides: binary::SIDES,
    outcome: &Binary::Y,
    response: Response::Binary,
    model: &Probit { equation: 0 },
    expected: Some(&Expected),
    is_likelihood: true,
    targets: &[
        Target::new("probability", formula!(|[index]| index.cdf())),
        Target::new("index", formula!(|[index]| index)),
    ],
};

/// Fits a probit to a `y` of zeros and ones.
pub fn probit(data: &Data, options: &Options) -> Result<Fit> {
    binary::fit(&PROBIT, data, options)
}

/// A probit for the side, on one of the sample's equations.
pub(super) struct Probit {
    pub equation: usize,
}

impl Model for Probit {
    fn equations(&self) -> &[usize] {
        std::slice::from_ref(&self.equation)
    }

    fn can_separate(&self) -> bool {
        true
    }

    fn start(&self, sample: &Sample) -> Vec<f64> {
        binary::start(sample, self.equation, 1.0, |p| (Quantile.at(p), Pdf.at(Quantile.at(p))))
    }

    fn terms(&self, block: &Block, indices: &[Column], _: &[f64], out: &mut Terms) {
        for_rows!(block.span, i => {
            let side = block.roles.side.at(i);
            let log_p = log_cdf(side * indices[0].at(i));
            out.set(i, log_p.value, [side * log_p.mills], [log_p.curvature]);
        });
    }
}

/// The same, with the expected information φ²/(Φ(1 − Φ)).
struct Expected;

impl Model for Expected {
    fn terms(&self, block: &Block, indices: &[Column], _: &[f64], out: &mut Terms) {
        for_rows!(block.span, i => {
            let side = block.roles.side.at(i);
            let (hit, miss) = (log_cdf(side * indices[0].at(i)), log_cdf(-side * indices[0].at(i)));
            out.set(i, hit.value, [side * hit.mills], [hit.mills * miss.mills]);
        });
    }
}
