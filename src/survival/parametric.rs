//! A formula for one stratum's baseline hazard, by maximum likelihood with the coefficients held.
//!
//! Each formula is a hazard exp(c + αu) on a clock u: Weibull's is ln t, Gompertz's is t, and a
//! constant is Gompertz's with α = 0. Let a row's *exposure* be its risk times ∫ exp(αu) du over its
//! time at risk. With D events, exp(c) = D/Σ exposure, which leaves the concave
//! α·Σ u − D·ln Σ exposure, where the first sum is over the events.

use super::baseline::variance_of_events;
use super::curves::Point;
use super::profiles::Profile;
use crate::buffer::Buffer;
use crate::data::tile::Tile;
use crate::engine::newton::{Ending, Newton, Stop};
use crate::engine::objective::{Objective, Order, Sums};
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::fit::Fit;
use crate::math::column::{Column, ROWS, Span, for_rows, pieces, sum_rows};
use crate::math::elementary::exp;
use crate::math::gram::project;
use crate::math::linear::dot;
use crate::math::simd::{Lanes, Simd, scalar};
use crate::options::Baseline;
use crate::risk::partial::Partial;
use crate::risk::sets::Stratum;
use crate::text::exact;

/// Stands for the infinite length of a spell that starts at ln 0.
const ENDLESS: f64 = 1e9;

/// ∫ vᵐ·exp(−αv) dv from 0 to `length`, for m = 0, 1, 2.
#[inline(always)]
fn moments<S: Simd>(alpha: f64, length: Lanes<S>) -> [Lanes<S>; 3] {
    const fn series(m: usize) -> [f64; 18] {
        let (mut terms, mut k, mut factorial) = ([0.0; 18], 0, 1.0);
        while k < terms.len() {
            terms[k] = 1.0 / (factorial * (m + k + 1) as f64);
            k += 1;
            factorial *= k as f64;
        }
        terms
    }
    const SERIES: [[f64; 18]; 3] = [series(0), series(1), series(2)];
    let (z, mut power) = (length * -alpha, Lanes::splat(length.simd(), 1.0));
    let (mut moments, mut before, decay) = ([z; 3], power, exp(z));
    for (m, moment) in moments.iter_mut().enumerate() {
        let by_parts = (before - power * decay) / alpha;
        power = power * length;
        *moment = z.abs().lt(1.0).pick(power * z.polynomial(&SERIES[m]), by_parts);
        before = *moment * (m + 1) as f64;
    }
    moments
}

/// A stratum's spells, on a clock that is measured from its events' mean in units of their spread.
struct Spells<'a> {
    runner: &'a Runner<'a>,
    /// For each place: the logarithm of its risk, its exit, and its length.
    rows: [Buffer<f64>; 3],
    deaths: f64,
}

impl Spells<'_> {
    /// Gives `visit` each block's places, and their exposures times 1, u and u².
    fn visit(
        &self,
        alpha: f64,
        mut visit: impl FnMut(std::ops::Range<usize>, &Span, &[Column; 3]),
    ) -> Result<()> {
        let mut out = [const { Column::filled(0.0) }; 3];
        for places in pieces(0..self.rows[0].len(), ROWS) {
            self.runner.poll()?;
            let span = Span::new(self.runner.level, places.len());
            let [risk, exit, length] =
                self.rows.each_ref().map(|own| Column::of(&own[places.clone()]));
            for_rows!(span, i => {
                let (u, [mass, first, second]) = (exit.at(i), moments(alpha, length.at(i)));
                let height = exp(u.mul_add(alpha, risk.at(i)));
                out[0].set(i, height * mass);
                out[1].set(i, height * (u * mass - first));
                out[2].set(i, height * (u * (u * mass - 2.0 * first) + second));
            });
            visit(places, &span, &out);
        }
        Ok(())
    }

    /// The total exposure, and the mean and the variance of u under it.
    fn exposure(&self, alpha: f64) -> Result<[f64; 3]> {
        let mut sums = [0.0; 3];
        self.visit(alpha, |_, span, columns| {
            for (sum, column) in sums.iter_mut().zip(columns) {
                *sum += sum_rows!(span, i => column.at(i));
            }
        })?;
        Ok([sums[0], sums[1] / sums[0], sums[2] / sums[0] - (sums[1] / sums[0]).powi(2)])
    }
}

impl Objective for Spells<'_> {
    fn evaluate(&self, theta: &[f64], _: Order) -> Result<Sums> {
        let ([total, mean, variance], deaths) = (self.exposure(theta[0])?, self.deaths);
        let loglik = if total.is_normal() { -deaths * total.ln() } else { f64::NAN };
        Ok(Sums { loglik, gradient: vec![-deaths * mean], information: vec![deaths * variance] })
    }

    fn flatness(&self, _: &[f64], _: &[f64]) -> f64 {
        1.0
    }

    fn observations(&self) -> f64 {
        self.deaths
    }
}

/// See the module. Its clock is that of [`Spells`].
pub struct Parametric {
    kind: Baseline,
    /// The centre and the unit of the clock.
    clock: [f64; 2],
    /// The earliest entry, at which curves start.
    start: f64,
    c: f64,
    alpha: f64,
    /// The mean of u under the exposure.
    mean: f64,
    /// The variances of ln D and of α, at known coefficients.
    variances: [f64; 2],
    /// The mean of x under the exposure, and its slope on u, which is minus the derivative of α by β.
    drifts: [Vec<f64>; 2],
    /// The products of those through the covariance of β: first with first, first with second, and
    /// second with second.
    products: [f64; 3],
}

impl Baseline {
    fn clock(self, time: f64) -> f64 {
        if self == Self::Weibull { time.ln() } else { time }
    }
}

impl Parametric {
    /// The fit to a stratum that has events, given the index at every place.
    pub fn new(
        kind: Baseline,
        fit: &Fit,
        (partial, index): (&Partial, &[f64]),
        stratum: &Stratum,
    ) -> Result<Self> {
        let (sets, data, places) = (partial.sets, partial.x.sample.data, stratum.places());
        let runner = partial.runner;
        let steps = &sets.steps[stratum.steps()];
        let deaths: f64 = steps.iter().map(|step| step.deaths).sum();
        let mut rows = [
            Buffer::zeros(places.len())?,
            Buffer::zeros(places.len())?,
            Buffer::zeros(places.len())?,
        ];
        let mut start = f64::INFINITY;
        for (k, place) in places.clone().enumerate() {
            runner.pace(k)?;
            let row = sets.rows[place] as usize;
            let [time, entry] =
                [&data.y, &data.entry].map(|own| own.as_ref().map_or(0.0, |own| own.get(row)));
            if time <= 0.0 || (entry < 0.0 && entry.is_finite()) {
                return Err(error!(
                    Data,
                    "a spell runs from {} to {} in row {} (counting from 1); a formula for the \
                     baseline needs times after 0",
                    exact(entry),
                    exact(time),
                    row + 1
                ));
            }
            (rows[0][k], rows[1][k]) = (index[place] + sets.weight(place).ln(), kind.clock(time));
            rows[2][k] = rows[1][k] - kind.clock(entry.max(0.0));
            start = start.min(entry.max(0.0));
        }
        let events = || steps.iter().flat_map(|step| step.events());
        let over_events = |value: &dyn Fn(usize) -> f64| {
            let parts = events().map(|place| sets.weight(place) * value(place - places.start));
            runner.add_up(parts).map(|sum| sum / deaths)
        };
        let (level, centre) = (over_events(&|k| rows[0][k])?, over_events(&|k| rows[1][k])?);
        let spread =
            runner.add_up(rows[1].iter().map(|u| (u - centre).abs()))? / places.len() as f64;
        let unit = if spread > 1e-12 * centre.abs() { spread } else { 1.0 };
        runner.runs(0..places.len(), |run| {
            let [risks, exits, lengths] = rows.each_mut().map(|own| own[run.clone()].iter_mut());
            risks.for_each(|risk| *risk -= level);
            exits.for_each(|exit| *exit = (*exit - centre) / unit);
            lengths.for_each(|length| *length = (*length / unit).min(ENDLESS));
        })?;
        let spells = Spells { runner, rows, deaths };
        let alpha = if kind == Baseline::Constant { 0.0 } else { climb(&spells, kind)? };

        let ([total, mean, variance], width) = (spells.exposure(alpha)?, partial.x.width);
        let (matrix, mut tile) = (partial.x.matrix(places.end)?, Tile::new(runner.level, width)?);
        let mut sums = [vec![0.0; width], vec![0.0; width]];
        spells.visit(alpha, |own, span, columns| {
            tile.load(&matrix, places.start + own.start..places.start + own.end);
            sums.iter_mut()
                .zip(columns)
                .for_each(|(sums, own)| project(span, &tile.columns, own, sums));
        })?;
        let free = if kind == Baseline::Constant { 0.0 } else { variance.recip() };
        let centres: Vec<_> = sums[0].iter().map(|sum| sum / total).collect();
        let slopes: Vec<_> =
            sums[1].iter().zip(&centres).map(|(sum, x)| (sum / total - mean * x) * free).collect();
        let noise = steps.iter().map(|step| variance_of_events(fit, sets, step)).sum::<f64>()
            / deaths.powi(2);
        let [with_centres, with_slopes] = [&centres, &slopes].map(|own| fit.working.spread(own));
        Ok(Self {
            kind,
            clock: [centre, unit],
            start,
            c: (deaths / total).ln() - level,
            alpha,
            mean,
            variances: [noise, noise * free],
            products: [
                dot(&centres, &with_centres),
                dot(&slopes, &with_centres),
                dot(&slopes, &with_slopes),
            ],
            drifts: [centres, slopes],
        })
    }

    /// c + xβ + `log` and its standard error, where `log` has the derivative `slope` by α.
    fn logarithm(&self, profile: &Profile, [log, slope]: [f64; 2]) -> [f64; 2] {
        let (lever, [first, mixed, second]) = (slope - self.mean, self.products);
        let cross =
            dot(&profile.spread, &self.drifts[0]) + lever * dot(&profile.spread, &self.drifts[1]);
        let by_beta =
            profile.variance - 2.0 * cross + first + lever * (2.0 * mixed + lever * second);
        let variance = self.variances[0] + lever * lever * self.variances[1] + by_beta.max(0.0);
        [self.c + profile.index + log, variance.sqrt()]
    }

    /// The logarithm of a row's cumulative hazard between two times, and its standard error.
    fn log_hazard(&self, profile: &Profile, times: [f64; 2]) -> [f64; 2] {
        let ([centre, unit], alpha) = (self.clock, self.alpha);
        let [from, to] = times.map(|time| self.kind.clock(time));
        let length = ((to - from) / unit).min(1e100);
        // The integral is measured from the end at which the hazard is higher.
        let (end, inwards) = if alpha >= 0.0 { (to, -1.0) } else { (from, 1.0) };
        let end = (end - centre) / unit;
        let mass = scalar!(length => moments(alpha.abs(), length)[0]);
        let first = scalar!(length => moments(alpha.abs(), length)[1]);
        self.logarithm(profile, [alpha * end + mass.ln(), end + inwards * first / mass])
    }

    /// A row's curve at a time.
    pub fn point(&self, profile: &Profile, time: f64) -> Point {
        if time <= self.start {
            return Point::START;
        }
        let [log, se] = self.log_hazard(profile, [self.start, time]);
        Point::of_hazard(log.exp(), log.exp() * se)
    }

    /// ln a for a row, and α if the formula has one, each with its standard error.
    pub fn parameters(&self, profile: &Profile) -> ([f64; 2], Option<[f64; 2]>) {
        let [centre, unit] = self.clock;
        let log = match self.kind {
            Baseline::Weibull => self.log_hazard(profile, [0.0, 1.0]),
            _ => self.logarithm(profile, [-self.alpha * centre / unit - unit.ln(), -centre / unit]),
        };
        let alpha =
            [self.alpha, (self.variances[1] + self.products[2]).sqrt()].map(|own| own / unit);
        (log, (self.kind != Baseline::Constant).then_some(alpha))
    }
}

fn climb(spells: &Spells, kind: Baseline) -> Result<f64> {
    let mut newton = Newton::at(spells, vec![if kind == Baseline::Weibull { 0.5 } else { 0.0 }])?;
    let ending = newton.climb(Stop { tolerance: 1e-9, flatness: 0.0, iterations: 100 })?;
    match newton.summit().0[0] {
        alpha if ending == Ending::Converged && (alpha > 0.0 || kind != Baseline::Weibull) => {
            Ok(alpha)
        }
        _ => Err(error!(
            NoMaximum,
            "the shape of the baseline has no estimate in its range; the events may be too few, or \
             all at one end of follow-up"
        )),
    }
}
