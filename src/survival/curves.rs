//! From any survival curve to the rows of a table: at its steps, at horizons, or at a quantile.

use crate::data::Vector;
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::math::tails::critical_value;
use crate::memory::out_of_memory;
use crate::options::{Band, Options};
use crate::report::{Picture, Style, Table};
use crate::text::exact;

/// The most numbers in a table of curves. They take 8 GiB.
const MOST_CELLS: usize = 1 << 30;

/// The most times at which a curve is read.
const MOST_HORIZONS: usize = 1 << 26;

/// A survival this near a quantile's is equal to it.
const EQUAL: f64 = 1.5e-8;

/// A quantile is sought at each of this many last steps, and by bisection before them.
const TAIL: usize = 200;

/// Whether a time is after a horizon. It is not if it is the horizon rounded to float32.
pub fn is_after(time: f64, horizon: f64, tolerance: f64) -> bool {
    time > horizon + tolerance && time != f64::from(horizon as f32)
}

/// A curve at one time.
#[derive(Clone, Copy)]
pub struct Point {
    /// ln S, and its standard error.
    pub log_survival: [f64; 2],
    /// The cumulative hazard, and its standard error.
    pub hazard: [f64; 2],
}

impl Point {
    /// Before anything has happened.
    pub const START: Self = Self::of_hazard(0.0, 0.0);
    /// Once nobody is left.
    pub const END: Self = Self::of_hazard(f64::INFINITY, f64::NAN);
    const UNKNOWN: Self = Self::of_hazard(f64::NAN, f64::NAN);

    /// S = exp(−hazard).
    pub const fn of_hazard(hazard: f64, se: f64) -> Self {
        Self { log_survival: [-hazard, se], hazard: [hazard, se] }
    }
}

/// A survival curve.
pub enum Curve<'a> {
    /// One that is level between some times.
    Steps {
        /// How many there are.
        len: usize,
        /// The time of each. They rise.
        time: &'a dyn Fn(usize) -> f64,
        /// The curve from each on.
        point: &'a dyn Fn(usize) -> Point,
        /// The end of follow-up, after which it is unknown.
        end: f64,
        /// The gap within which times are tied.
        tolerance: f64,
    },
    /// One that is a formula in a positive time.
    Smooth(&'a dyn Fn(f64) -> Point),
}

/// The first of `0..len` that is `past`, by bisection.
fn first(len: usize, past: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low + (high - low) / 2;
        if past(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

impl Curve<'_> {
    fn at(&self, horizon: f64) -> Point {
        match *self {
            Self::Smooth(_) if horizon <= 0.0 => Point::START,
            Self::Smooth(point) => point(horizon),
            Self::Steps { len, time, point, end, tolerance } => {
                let passed = first(len, |k| is_after(time(k), horizon, tolerance));
                let last = passed.checked_sub(1).map_or(Point::START, point);
                let is_over = last.log_survival[0] == f64::NEG_INFINITY;
                if horizon <= end + tolerance || f64::from(horizon as f32) == end || is_over {
                    last
                } else {
                    Point::UNKNOWN
                }
            }
        }
    }

    /// The time at which `value` falls to `target`, or the middle of the times at which it equals it.
    fn crossing(&self, value: impl Fn(Point) -> f64, target: f64) -> f64 {
        match *self {
            Self::Steps { len, time, point, end, .. } => {
                // A band can turn back where few are left, so the search moves out from the start.
                let reach = |bound: f64| {
                    let past = |k: usize| !value(point(k)).gt(&bound);
                    let body = len.saturating_sub(TAIL);
                    let stops = (1..=64).map(|part| body * part / 64).chain(body + 1..=len);
                    let mut stretches =
                        stops.scan(0, |start, stop| Some(std::mem::replace(start, stop)..stop));
                    let found = stretches.find(|own| !own.is_empty() && past(own.end - 1))?;
                    let k = found.start + first(found.len(), |k| past(found.start + k));
                    (!value(point(k)).is_nan()).then_some(time(k))
                };
                reach(target + EQUAL)
                    .map_or(f64::NAN, |at| 0.5 * (at + reach(target - EQUAL).unwrap_or(end)))
            }
            Self::Smooth(point) => {
                // Positive doubles are in the order of their bits.
                let time = |k: usize| f64::from_bits(k as u64);
                let past = |k: usize| k > 0 && !value(point(time(k))).gt(&target);
                let at = time(first(f64::MAX.to_bits() as usize, past));
                if (value(point(at)) - target).abs() < 1e-6 { at } else { f64::NAN }
            }
        }
    }
}

/// A table of curves, or of their quantiles, as it is written.
pub struct Curves<'a> {
    /// The share that has had the event at the quantile, if that is what is wanted.
    probability: Option<f64>,
    /// See [`Options::horizons`].
    pub horizons: Option<&'a Vector<'a>>,
    band: Band,
    level: f64,
    critical: f64,
    values: Vec<f64>,
}

impl<'a> Curves<'a> {
    /// An empty table. `level` applies unless the options have one.
    pub fn new(probability: Option<f64>, options: &'a Options, level: f64) -> Result<Self> {
        if let Some(value) = probability.filter(|value| !(*value > 0.0 && *value < 1.0)) {
            let value = exact(value);
            return Err(error!(
                Argument,
                "the probability is {value}; it must lie between 0 and 1"
            ));
        }
        let horizons = options.horizons.as_ref();
        match horizons.map(Vector::len) {
            Some(0) => return Err(error!(Argument, "`horizons` is empty")),
            Some(len) if len > MOST_HORIZONS => {
                return Err(error!(
                    TooLarge,
                    "{len} horizons are more than the limit of {MOST_HORIZONS}"
                ));
            }
            _ => {}
        }
        if let Some(k) = horizons.and_then(|own| own.iter().position(|time| !time.is_finite())) {
            return Err(error!(Argument, "horizon {} (counting from 1) is not finite", k + 1));
        }
        let (band, level) = (options.band.unwrap_or(Band::LogLog), options.level.unwrap_or(level));
        let critical = critical_value(level, f64::INFINITY);
        Ok(Self { probability, horizons, band, level, critical, values: Vec::new() })
    }

    /// The number of rows that a curve with so many steps takes.
    pub fn rows_for(&self, steps: usize) -> usize {
        if self.probability.is_some() { 1 } else { self.horizons.map_or(steps.max(1), Vector::len) }
    }

    /// Makes room for all the rows, each with `extra` more columns.
    pub fn reserve(&mut self, rows: usize, extra: usize) -> Result<()> {
        let cells = rows.saturating_mul(if self.probability.is_some() { 5 } else { 9 + extra });
        if cells > MOST_CELLS {
            return Err(error!(
                TooLarge,
                "the curves take {cells} numbers, more than the limit of {MOST_CELLS}; read them at \
                 a few `horizons`"
            ));
        }
        self.values.try_reserve_exact(cells).map_err(|_| out_of_memory(8 * cells))
    }

    /// The survival, and the two ends of its band.
    fn survival(&self, point: Point) -> [f64; 3] {
        let [log, se] = point.log_survival;
        let (survival, reach) = (log.exp(), self.critical * se);
        let [lower, upper] = match self.band {
            _ if se == 0.0 => [survival; 2],
            Band::LogLog => {
                let factor = (reach / -log).exp();
                [(log * factor).exp(), (log / factor).exp()]
            }
            Band::Log => [log - reach, log + reach].map(f64::exp),
            Band::Plain => [survival * (1.0 - reach), survival * (1.0 + reach)],
        };
        [survival, lower.clamp(0.0, 1.0), upper.clamp(0.0, 1.0)]
    }

    /// Adds a curve's rows, each ending in what `extra` says of its position among them.
    pub fn add<const N: usize>(
        &mut self,
        labels: [f64; 2],
        curve: &Curve,
        extra: impl Fn(usize) -> [f64; N],
        runner: &Runner,
    ) -> Result<()> {
        if let Some(probability) = self.probability {
            let time =
                |k: usize| curve.crossing(|point| self.survival(point)[k], 1.0 - probability);
            let times = [time(0), time(1), time(2)];
            self.values.extend(labels.into_iter().chain(times));
            return Ok(());
        }
        let len = if let Curve::Steps { len, .. } = curve { *len } else { 0 };
        for k in 0..self.rows_for(len) {
            runner.pace(k)?;
            let (time, point) = match (self.horizons, curve) {
                (Some(horizons), _) => (horizons.get(k), curve.at(horizons.get(k))),
                (None, Curve::Steps { len: 0, end, .. }) => (*end, curve.at(*end)),
                (None, Curve::Steps { time, point, .. }) => (time(k), point(k)),
                (None, Curve::Smooth(_)) => {
                    return Err(error!(Option, "a smooth curve needs the option `horizons`"));
                }
            };
            let ([survival, lower, upper], [hazard, hazard_se]) =
                (self.survival(point), point.hazard);
            let ([first, second], se) = (labels, survival * point.log_survival[1]);
            self.values
                .extend([first, second, time, survival, se, lower, upper, hazard, hazard_se]);
            self.values.extend(extra(k));
        }
        Ok(())
    }

    /// The table, given the names of the two labels and of the extra columns.
    pub fn table(self, labels: [&str; 2], extra: &[&str]) -> Table {
        let short = |name| (name, Style::Short);
        if self.probability.is_some() {
            let columns = labels.into_iter().chain(["time", "lower", "upper"]);
            return Table::new(columns.map(short)).numbered(self.values);
        }
        let estimates = ["survival", "se", "lower", "upper", "cumhaz", "cumhaz_se"];
        let columns = labels.into_iter().chain(["time"]).map(short);
        let columns = columns.chain(estimates.map(|name| (name, Style::Estimate)));
        let mut table = Table::new(columns.chain(extra.iter().copied().map(short)));
        table.picture =
            Some(Picture::Survival { steps: self.horizons.is_none(), level: self.level });
        table.numbered(self.values)
    }
}
