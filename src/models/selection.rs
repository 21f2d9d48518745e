//! What the estimators of a selection model share: the probit, and the Mills ratio that it implies.

use super::binary::Binary;
use super::probit::Probit;
use crate::data::block::Block;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::engine::chain::Chain;
use crate::engine::maximise::{Maximum, maximise};
use crate::engine::pass::Pass;
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::fit::{Fit, NoteKind};
use crate::math::column::{Column, for_rows};
use crate::math::gram::{combine, gram};
use crate::math::ldl::Ldl;
use crate::math::normal::log_cdf;
use crate::text::significant;

/// The names of the counts of a selection model.
pub const SIDES: [Option<&str>; 3] = [Some("unselected"), None, Some("selected")];

/// The probit of the indicator on z.
pub static SELECTION: Probit = Probit { equation: 1 };

/// A column with less than this share of its sum of squares left over is a combination of others.
const SPANNED: f64 = 1e-11;

/// Fits the selection equation.
pub fn first_step(sample: &mut Sample, runner: &Runner) -> Result<Maximum> {
    Binary::Selected.check_varies(sample)?;
    maximise(sample, &SELECTION, runner, None).map_err(|error| error.within("selection equation"))
}

/// What a selection model predicts, given a pattern that binds xβ and zγ among its indices, and an
/// expression for λ = ρσ.
macro_rules! targets {
    ($indices:pat_param => $mean:ident, $q:ident, $lambda:expr) => {{
        use $crate::fit::family::{Target, formula};
        const BOTH: &[usize] = &[0, 1];
        #[allow(unused_variables, reason = "each target reads some of the indices")]
        const TARGETS: &[Target] = &[
            Target::new("conditional_mean", formula!(|$indices| $mean + $lambda * $q.mills()))
                .on(BOTH),
            Target::new("unselected_mean", formula!(|$indices| $mean - $lambda * (-$q).mills()))
                .on(BOTH),
            Target::new("latent_mean", formula!(|$indices| $mean)),
            Target::new("probability_selected", formula!(|$indices| $q.cdf())).on(&[1]),
            Target::new("mills_ratio", formula!(|$indices| $q.mills())).on(&[1]),
            Target::new("selection_index", formula!(|$indices| $q)).on(&[1]),
        ];
        TARGETS
    }};
}
pub(super) use targets;

/// The columns of the second step on the selected rows: the working columns X, the Mills ratio h,
/// the working response, and the selection index.
pub struct SecondStep<'a> {
    probit: Chain<'a>,
    gamma: &'a [f64],
    /// The number of working columns, which is the position of h.
    pub width: usize,
}

impl<'a> SecondStep<'a> {
    /// The second step, given the probit's coefficients.
    pub fn new(sample: &'a Sample, gamma: &'a [f64]) -> Self {
        let width = sample.equations[0].basis.kept().len();
        Self { probit: Chain::new(sample, &SELECTION), gamma, width }
    }

    /// The number of columns.
    pub fn size(&self) -> usize {
        self.width + 3
    }

    /// A pass with room for [`Self::columns`].
    pub fn pass(&self, sums: usize) -> Pass<'a> {
        let sample = self.probit.sample;
        Pass {
            sample,
            rows: Rows::all(sample.rows),
            equations: &[0, 1],
            sums,
            scratch: self.size() + 1,
        }
    }

    /// Adds the columns' Gram matrix to `sums`. Returns them, and the weight times d = h(h + zγ).
    pub fn columns<'b>(
        &self,
        block: &Block,
        scratch: &'b mut [Column],
        sums: &mut [f64],
    ) -> (&'b [Column], &'b Column) {
        let (span, frame) = (&block.span, &block.frames[0]);
        let (design, rest) = scratch.split_at_mut(self.width);
        design.clone_from_slice(frame.design());
        if let [mills, response, index, shrink, ..] = rest {
            response.clone_from(&frame.with_response()[self.width]);
            combine(span, self.probit.design(block, 0), self.gamma, index);
            self.probit.index(block, self.gamma, 0, mills);
            for_rows!(span, i => {
                let log_p = log_cdf(mills.at(i));
                mills.set(i, log_p.mills);
                shrink.set(i, frame.weight.at(i) * log_p.curvature);
            });
        }
        let (columns, shrink) = (&scratch[..self.size()], &scratch[self.size()]);
        gram(span, columns, Some(&frame.weight), sums, self.size());
        (columns, shrink)
    }

    /// The Gram matrix of the columns, unless a column of z is excluded from x.
    pub fn gram_without_exclusion(&self, runner: &Runner) -> Result<Option<Vec<f64>>> {
        let total = self.probit.sample.rows;
        let gram = |rows: Rows| {
            runner.sum(&Pass { rows, ..self.pass(self.size().pow(2)) }, &|block, scratch, sums| {
                self.columns(block, scratch, sums);
                Ok(())
            })
        };
        // A few rows are nearly always enough to show that a column is excluded.
        if self.is_excluded(&gram(Rows::pilot(total, 8 * self.size()))?) {
            return Ok(None);
        }
        Ok(Some(gram(Rows::all(total))?).filter(|gram| !self.is_excluded(gram)))
    }

    fn is_excluded(&self, gram: &[f64]) -> bool {
        self.left_over(gram, self.width + 2).0 > SPANNED
    }

    /// The share of a column's sum of squares that X leaves over, and the same about its mean.
    fn left_over(&self, gram: &[f64], column: usize) -> (f64, f64) {
        let size = self.size();
        let mut factor = Ldl::with_capacity(size);
        for j in 0..self.width {
            if factor.push(&gram[j * size..]) <= SPANNED * gram[j * size + j] {
                factor.skip();
            }
        }
        let (row, square) = (&gram[column * size..][..self.width], gram[column * size + column]);
        let rest = factor.push(&[row, &[square]].concat());
        let has_constant = self.probit.sample.equations[0].basis.has_intercept();
        (
            rest / square,
            rest / (square - if has_constant { row[0] * row[0] / gram[0] } else { 0.0 }),
        )
    }

    fn is_identified(&self, gram: &[f64]) -> bool {
        self.left_over(gram, self.width).0 > SPANNED
    }

    /// Refuses a Mills ratio that is a combination of X.
    pub fn check_identified(&self, gram: &[f64]) -> Result<()> {
        self.is_identified(gram).then_some(()).ok_or_else(|| {
            error!(
                NotIdentified,
                "on the selected rows the Mills ratio is a combination of the columns of `x`, so \
                 its coefficient is not identified; add to `z` a column that is not in `x`"
            )
        })
    }

    /// Notes it if the selection index is a combination of X, so that only curvature identifies ρ.
    pub fn note_exclusion(&self, gram: &[f64], fit: &mut Fit) {
        if self.is_excluded(gram) {
            return;
        }
        let inflation = if self.is_identified(gram) {
            self.left_over(gram, self.width).1.recip()
        } else {
            f64::INFINITY
        };
        fit.record([("mills_vif", inflation)]);
        let text = format!(
            "No column of z is excluded from x, so the correction rests on the normal's shape alone; \
             the Mills ratio has a variance inflation factor of {}.",
            significant(inflation, 4)
        );
        fit.note(NoteKind::NoExclusion, text);
    }
}
