//! Ordered logit and probit: P(y ≤ class j) = F(cutⱼ − xβ), with F logistic or normal.
//!
//! With u and l the cut points above and below a row's class, each less xβ, its log-likelihood is
//! ln(F(u) − F(l)). The index keeps a constant, and the cut points are measured from the first.

use super::shared::categories;
use super::shared::estimator::{CLIMBED, USUAL, estimate, refuse};
use crate::data::Data;
use crate::data::basis::Share;
use crate::data::block::Block;
use crate::data::equation::{Response, Shape};
use crate::data::outcome::MAX_CLASSES;
use crate::data::sample::Sample;
use crate::engine::model::{Constant, Model, Separation, Terms};
use crate::error::Result;
use crate::fit::target::{Inputs, Target};
use crate::fit::{Family, Fit};
use crate::math::column::{Column, for_rows};
use crate::math::elementary::{exp_negative, ln_1p};
use crate::math::interval::{OPEN_END, interval};
use crate::math::jet::Jet;
use crate::math::simd::{Lanes, Simd};
use crate::normal::Function::Quantile;
use crate::options::Options;

const INDEX: Target = Target { share: Share::Slopes, ..Target::index("index") };

pub(super) static OLOGIT: Family = Family {
    key: "ologit",
    skims: true,
    title: "Ordered logit",
    equations: &[Shape::on_x(Response::Ordered)],
    model: |classes| Box::new(Ordered { link: Link::Logit, labels: classes.labels.clone() }),
    targets: &[
        Target::new("probability", |inputs, out| Link::Logit.probability(inputs, out)).per_class(),
        INDEX,
    ],
    ..USUAL
};

pub(super) static OPROBIT: Family = Family {
    key: "oprobit",
    skims: true,
    title: "Ordered probit",
    equations: &[Shape::on_x(Response::Ordered)],
    model: |classes| Box::new(Ordered { link: Link::Probit, labels: classes.labels.clone() }),
    targets: &[
        Target::new("probability", |inputs, out| Link::Probit.probability(inputs, out)).per_class(),
        INDEX,
    ],
    ..USUAL
};

/// Fits an ordered logit. Each value of `y` is a class, in the order of the values.
pub fn ologit(data: &Data, options: &Options) -> Result<Fit> {
    fit(&OLOGIT, data, options)
}

/// Fits an ordered probit.
pub fn oprobit(data: &Data, options: &Options) -> Result<Fit> {
    fit(&OPROBIT, data, options)
}

fn fit(family: &'static Family, data: &Data, options: &Options) -> Result<Fit> {
    refuse(family, "intercept", options.no_intercept)?;
    estimate(family, (data, options), CLIMBED, |sample, runner| {
        categories::fit(family, sample, runner)
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Logit,
    Probit,
}

/// The cut point below a class, given the distance of each from the first.
fn cut(class: usize, distances: impl ExactSizeIterator<Item = f64>) -> f64 {
    [-OPEN_END, 0.0].into_iter().chain(distances).nth(class).unwrap_or(OPEN_END)
}

impl Link {
    fn probability(self, inputs: &Inputs, out: &mut [Column]) {
        let (layout, class) = (inputs.clear(out), inputs.class);
        let cuts = [class, class + 1].map(|end| cut(end, inputs.constants.iter().map(|own| own.0)));
        let far = [class.wrapping_sub(1), class].map(|cut| inputs.far.get(cut));
        for_rows!(inputs.span, i => {
            // A difference of the two smaller tails keeps its digits.
            let index = inputs.indices[0].at(i);
            let mut gaps = [cuts[0] - index, cuts[1] - index];
            for (gap, far) in gaps.iter_mut().zip(far) {
                if let Some(far) = far {
                    *gap = *gap + far.at(i);
                }
            }
            let turn = (gaps[0] + gaps[1]).gt(0.0).pick(-1.0, 1.0);
            for (end, sign) in [(0, -1.0), (1, 1.0)] {
                let gap = Jet::<_, 1>::variable(gaps[end], 0, -1.0) * turn;
                let tail =
                    if self == Self::Logit { gap.logistic() } else { gap.cdf() } * (turn * sign);
                for (k, part) in
                    [(0, tail.value), (1, tail.slope[0]), (layout.bend(0, 0), tail.bend[0][0])]
                {
                    out[k].set(i, out[k].at(i) + part);
                }
                if let Some(k) =
                    (class + end).checked_sub(1).filter(|k| (1..layout.indices).contains(k))
                {
                    out[1 + k].set(i, -tail.slope[0]);
                    out[layout.bend(k, 0)].set(i, -tail.bend[0][0]);
                }
            }
        });
    }
}

/// ln(F(u) − F(l)) and its derivatives, each end's in the order l, u.
struct Mass<S: Simd> {
    log: Lanes<S>,
    /// The density at each end over the mass. The derivative by l is minus the first.
    pulls: [Lanes<S>; 2],
    /// The information of an end is its bend plus the link; that between them is minus the link.
    bends: [Lanes<S>; 2],
    link: Lanes<S>,
}

impl<S: Simd> Mass<S> {
    #[inline(always)]
    fn normal(l: Lanes<S>, u: Lanes<S>) -> Self {
        let z = interval(l, u);
        let [at_l, at_u] = z.densities;
        Self {
            log: z.log_mass,
            pulls: [at_l, at_u],
            bends: [at_l * z.gaps[0], at_u * z.gaps[1]],
            link: at_l * at_u,
        }
    }

    /// Λ(u) − Λ(l) = Λ(u)·Λ(−l)·(1 − e⁻ʷ), where the width w = u − l is the same for a whole class.
    /// `log_width` is the logarithm of that factor, and `pull` its derivative 1/(eʷ − 1).
    #[inline(always)]
    fn logistic(l: Lanes<S>, u: Lanes<S>, log_width: Lanes<S>, pull: Lanes<S>) -> Self {
        let (odds_l, odds_u) = (exp_negative(-l.abs()), exp_negative(-u.abs()));
        let more = odds_l.mul_add(odds_u, odds_l + odds_u);
        let both = 1.0 / (1.0 + more);
        let (likelier_l, likelier_u) = (both * (1.0 + odds_u), both * (1.0 + odds_l));
        let (rarer_l, rarer_u) = (odds_l * likelier_l, odds_u * likelier_u);
        Self {
            log: u.at_most(0.0) - l.at_least(0.0) - ln_1p(more) + log_width,
            pulls: [
                l.gt(0.0).pick(likelier_l, rarer_l) + pull,
                u.gt(0.0).pick(rarer_u, likelier_u) + pull,
            ],
            bends: [rarer_l * likelier_l, rarer_u * likelier_u],
            link: pull.mul_add(pull, pull),
        }
    }
}

struct Ordered {
    link: Link,
    labels: Vec<f64>,
}

impl Model for Ordered {
    fn constants(&self) -> &[Constant] {
        &[Constant::Cut; MAX_CLASSES][..self.labels.len() - 2]
    }

    fn couples(&self, k: usize, l: usize) -> bool {
        l == 0 || k == l + 1
    }

    fn has_cuts(&self) -> bool {
        true
    }

    fn separation(&self) -> Separation {
        Separation::Classes(if self.link == Link::Logit { 14.0 } else { 4.8 })
    }

    /// The cut points that fit the classes' shares.
    fn start(&self, sample: &Sample) -> Vec<f64> {
        let (weights, total) = (&sample.tally.classes, sample.tally.classes.iter().sum::<f64>());
        let quantile = |class: usize| {
            let [below, above] =
                [&weights[..class], &weights[class..]].map(|part| part.iter().sum::<f64>());
            match self.link {
                Link::Logit => (below / above).ln(),
                Link::Probit => Quantile.at(below.min(above) / total).copysign(below - above),
            }
        };
        let mut theta = vec![0.0; sample.equations[0].basis.kept().len()];
        theta[0] = -quantile(1) - sample.tally.offset / total;
        theta.extend((2..weights.len()).map(|class| quantile(class) - quantile(1)));
        theta
    }

    fn terms(&self, block: &Block, indices: &[Column], distances: &[f64], out: &mut Terms) {
        let (span, y, weight) = (&block.span, &block.roles.y, out.weight);
        // For each row: its two cut points, then the logit's two terms in the width between them.
        let mut rows = [const { Column::filled(0.0) }; 5];
        rows[1].fill(1.0);
        let mut lower = -OPEN_END;
        for (&label, &upper) in
            self.labels.iter().zip([0.0].iter().chain(distances).chain(&[OPEN_END]))
        {
            let pull = (upper - lower).exp_m1().recip();
            let width = if (0.0..700.0).contains(&(upper - lower)) {
                [-pull.ln_1p(), pull]
            } else {
                [0.0; 2]
            };
            let own = [lower, upper, width[0], width[1]];
            for (column, value) in
                rows.iter_mut().zip(own).take(if self.link == Link::Logit { 4 } else { 2 })
            {
                for_rows!(span, i => column.set(i, y.at(i).eq(label).pick(value, column.at(i))));
            }
            lower = upper;
        }
        for (far, &[low, high]) in block.far.iter().zip(self.labels.array_windows()) {
            for_rows!(span, i => {
                let (below, above) = (y.at(i).eq(low), y.at(i).eq(high));
                rows[0].set(i, rows[0].at(i) + above.pick(far.at(i), 0.0));
                rows[1].set(i, rows[1].at(i) + below.pick(far.at(i), 0.0));
                let is_open = (below | above) & !far.at(i).eq(0.0);
                for row in &mut rows[2..4] {
                    row.set(i, is_open.pick(0.0, row.at(i)));
                }
            });
        }

        let (first, pairs) = out.columns.split_at_mut(2 + distances.len());
        for_rows!(span, i => {
            let (l, u) = (rows[0].at(i) - indices[0].at(i), rows[1].at(i) - indices[0].at(i));
            let mass = match self.link {
                Link::Logit => Mass::logistic(l, u, rows[2].at(i), rows[3].at(i)),
                Link::Probit => Mass::normal(l, u),
            };
            let ([pull_l, pull_u], [bend_l, bend_u], weight) =
                (mass.pulls, mass.bends, weight.at(i));
            first[0].set(i, weight.gt(0.0).pick(weight * u.gt(l).pick(mass.log, f64::NAN), 0.0));
            for (row, value) in rows.iter_mut().zip([pull_l, pull_u, bend_l, bend_u, mass.link]) {
                row.set(i, weight.gt(0.0).pick(weight * value, 0.0));
            }
            first[1].set(i, rows[0].at(i) - rows[1].at(i));
            pairs[0].set(i, rows[2].at(i) + rows[3].at(i));
        });

        // A cut point is the upper end of one class and the lower end of the next.
        let ([pull_l, pull_u, bend_l, bend_u, link], mut pairs) = (&rows, &mut pairs[1..]);
        for (k, (score, &[low, high])) in
            first[2..].iter_mut().zip(self.labels[1..].array_windows()).enumerate()
        {
            let own;
            (own, pairs) = pairs.split_at_mut(if k == 0 { 2 } else { 3 });
            let last = own.len() - 1;
            for_rows!(span, i => {
                let (below, above) = (y.at(i).eq(low), y.at(i).eq(high));
                let bend = below.pick(bend_u.at(i), above.pick(bend_l.at(i), 0.0));
                score.set(i, below.pick(pull_u.at(i), above.pick(-pull_l.at(i), 0.0)));
                own[0].set(i, -bend);
                own[1].set(i, below.pick(-link.at(i), 0.0));
                own[last].set(i, bend + (below | above).pick(link.at(i), 0.0));
            });
        }
    }
}
