//! Cox's partial likelihood as a function of the coefficients.
//!
//! The gradient is X'·residual. The information is X'·diag(expected)·X, less the outer product of
//! each step's mean of x: two calls of the Gram kernel. Under Efron's rule a tied step adds its gap.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Mutex;

use super::hazards::{Hazards, Risk};
use super::sets::{RiskSets, Step};
use super::sorted::{Sorted, WINDOW};
use super::sums::Row;
use super::units::Carried;
use crate::buffer::Buffer;
use crate::data::Matrix;
use crate::data::sample::Sample;
use crate::data::tile::Tile;
use crate::engine::objective::{Objective, Order, Sums};
use crate::engine::runner::Runner;
use crate::engine::separation::{floors, null_space_beside};
use crate::engine::skim::check_gradient;
use crate::engine::threads::{OrderedSum, Turns, lock};
use crate::error::Result;
use crate::math::column::{Column, ROWS, pieces};
use crate::math::gram::{combine, gram, project};
use crate::math::linear::add_scaled;
use crate::math::simd::{Level, dispatch, prefetch};
use crate::memory::{ensure_room, grow, zeros};
use crate::options::Ties;

/// About this many cells are a chunk, which is read twice and so should stay in cache.
const CHUNK_CELLS: usize = 1 << 15;

/// The most rows that are fetched ahead. More would push the first out of cache.
const MOST_FETCHED: usize = 1 << 12;

/// Multiplies each step's part of the derivatives.
pub type Emphasis<'a> = &'a (dyn Fn(usize) -> f64 + Sync);

/// See the module.
pub struct Partial<'a> {
    /// The risk sets.
    pub sets: &'a RiskSets,
    /// The working columns.
    pub x: Sorted<'a>,
    /// What the last evaluation left.
    pub hazards: RefCell<Hazards<'a>>,
    /// Runs the passes.
    pub runner: &'a Runner<'a>,
    /// The pivots of the information at 0, once they are known.
    pub usual: RefCell<Vec<f64>>,
    /// The diagonal of the last information, before the means were subtracted.
    sizes: RefCell<Vec<f64>>,
    offset: Option<Buffer<f64>>,
    spaces: Mutex<Vec<Space>>,
}

/// One thread's buffers.
struct Space {
    tile: Tile,
    /// The means and the gaps of a chunk's steps, by rows.
    means: Vec<f64>,
    /// The weight of each of those rows.
    weights: Vec<f64>,
}

impl<'a> Partial<'a> {
    /// Copies the working columns of a sample that has no constant.
    pub fn new(
        sample: &'a Sample<'a>,
        sets: &'a RiskSets,
        ties: Ties,
        runner: &'a Runner<'a>,
    ) -> Result<Self> {
        let offset =
            sample.data.offset.as_ref().map(|offset| sets.gather(|row| offset.get(row), runner));
        Ok(Self {
            sets,
            x: Sorted::new(sample, sets, runner)?,
            hazards: RefCell::new(Hazards::new(sets, ties)?),
            runner,
            usual: RefCell::default(),
            sizes: RefCell::default(),
            offset: offset.transpose()?,
            spaces: Mutex::default(),
        })
    }

    /// Writes xθ for each place.
    pub fn combine(&self, theta: &[f64], out: &mut [f64]) -> Result<()> {
        if theta.iter().all(|own| *own == 0.0) {
            return self.runner.runs(0..out.len(), |run| out[run].fill(0.0));
        }
        self.x.map(out, self.runner, &|span, columns, out| combine(span, columns, theta, out))
    }

    /// The same, with the offset.
    pub fn index(&self, theta: &[f64], out: &mut [f64]) -> Result<()> {
        self.combine(theta, out)?;
        let offset = self.offset.as_deref().unwrap_or_default();
        out.iter_mut().zip(offset).for_each(|(index, offset)| *index += offset);
        Ok(())
    }

    /// Moves the hazards to `theta`, and returns the log-likelihood there.
    pub fn move_to(&self, theta: &[f64]) -> Result<f64> {
        let mut hazards = self.hazards.borrow_mut();
        self.index(theta, &mut hazards.risk)?;
        self.runner.team.total(hazards.update(self.runner)?)
    }

    /// A log-likelihood as it is reported. Probability weights count as given, in the risks too.
    pub fn reported(&self, loglik: f64) -> f64 {
        let sample = self.x.sample;
        sample.reported_scale() * (loglik - sample.tally.sides[1] * sample.reported_scale().ln())
    }

    /// The columns that add nothing to the last information, each with the direction that shows it.
    pub fn null_space(&self, information: &[f64]) -> Vec<(usize, Vec<f64>)> {
        let mut sizes = floors(&self.x.sample.equations[0], self.observations());
        add_scaled(&mut sizes, 1.0, &self.sizes.borrow());
        null_space_beside(information, &sizes, &[])
    }

    /// The gradient and the information where the hazards are.
    pub fn derivatives(&self, order: Order, emphasis: Emphasis) -> Result<[Vec<f64>; 2]> {
        let weigh = |k: usize, step: &Step, risk: &Risk| {
            if risk.is_decided(step) { 0.0 } else { step.deaths * emphasis(k) }
        };
        self.hazards.borrow_mut().expect(weigh, self.runner)?;
        let width = self.x.width;
        ensure_room((1 << 17) + 12 * size_of::<f64>() * width * width)?;
        let mut sums = match width {
            0 => return Ok(Default::default()),
            1..=8 => self.pass::<8>(order, weigh),
            9..=16 => self.pass::<16>(order, weigh),
            _ => self.pass::<WINDOW>(order, weigh),
        }?;
        self.runner.team.sum(&mut sums)?;
        let mut information = sums.split_off(width);
        if order == Order::Hessian {
            let means = information.split_off(width * width);
            self.sizes.replace(information.iter().step_by(width + 1).copied().collect());
            information.iter_mut().zip(means).for_each(|(whole, means)| *whole -= means);
        }
        Ok([sums, information])
    }

    /// The gradient, then the two Gram matrices. Chunks take turns at the sweep, which carries on
    /// from one to the next in windows of N columns, and do all else at once.
    fn pass<const N: usize>(
        &self,
        order: Order,
        weigh: impl Fn(usize, &Step, &Risk) -> f64 + Sync,
    ) -> Result<Vec<f64>> {
        let (sets, width, level) = (self.sets, self.x.width, self.runner.level);
        let (borrowed, matrix) = (self.hazards.borrow(), self.x.matrix(sets.rows.len())?);
        let (hazards, x, spaces) = (&*borrowed, &self.x.values[..], &self.spaces);
        let square = if order == Order::Hessian { width * width } else { 0 };
        let len = (CHUNK_CELLS / width).clamp(4 * ROWS, 32 * ROWS).next_multiple_of(ROWS);
        let (turns, total) = (Turns::default(), Mutex::new(OrderedSum::default()));
        let carried = (0..width.div_ceil(N)).map(|_| hazards.units.start::<N>());
        let carried = Mutex::new(carried.collect::<Result<Vec<_>>>()?);
        let chunks = pieces(0..matrix.rows(), len).enumerate();
        self.runner.run(matrix.rows() * (8 * width + square), chunks, &|(number, places)| {
            let turn = (order == Order::Hessian).then(|| turns.claim(number));
            let spare = lock(spaces).pop();
            let mut space = spare.map_or_else(|| Space::new(level, &matrix), Ok)?;
            let (mut sums, mut column) = (zeros(width + 2 * square)?, Column::filled(0.0));
            for rows in pieces(places.clone(), ROWS) {
                space.tile.load(&matrix, rows.clone());
                let Tile { span, columns, .. } = &space.tile;
                project(span, columns, column.load(&hazards.residual[rows.clone()]), &mut sums);
                if order == Order::Hessian {
                    let expected = column.load(&hazards.expected[rows]);
                    gram(span, columns, Some(expected), &mut sums[width..], width);
                }
            }
            if let Some(turn) = turn {
                space.prepare::<N>(sets, sets.ending_among(places.clone()), x)?;
                turn.wait();
                let count = space.sweep(hazards, places, x, &mut lock(&carried), &weigh);
                drop(turn);
                space.square::<N>(count, &mut sums[width + square..])?;
            }
            lock(&total).add(number, sums);
            lock(spaces).push(space);
            Ok(())
        })?;
        lock(&total).take().map_or_else(|| zeros(width + 2 * square), Ok)
    }
}

impl Space {
    fn new(level: Level, matrix: &Matrix) -> Result<Self> {
        let mut tile = Tile::new(level, matrix.cols())?;
        tile.follow(matrix);
        Ok(Self { tile, means: Vec::new(), weights: Vec::new() })
    }

    /// Makes room for some steps, and fetches the rows that leave at them.
    fn prepare<const N: usize>(
        &mut self,
        sets: &RiskSets,
        steps: Range<usize>,
        x: &[f64],
    ) -> Result<()> {
        let width = self.tile.columns.len();
        let rows = (2 * steps.len()).next_multiple_of(ROWS);
        grow(&mut self.means, rows * width.next_multiple_of(N), 0.0)?;
        grow(&mut self.weights, rows, 0.0)?;
        dispatch!(self.tile.span.level, simd => {
            for &place in sets.leaving(steps).iter().take(MOST_FETCHED) {
                let row = x[place as usize * width..].as_ptr().addr();
                (0..8 * width + 56).step_by(64).for_each(|line| prefetch(simd, row + line));
            }
        });
        Ok(())
    }

    /// Writes the means and the gaps of the steps that end among some places, and counts their rows.
    fn sweep<const N: usize>(
        &mut self,
        hazards: &Hazards,
        places: Range<usize>,
        x: &[f64],
        carried: &mut [Carried<N>],
        weigh: impl Fn(usize, &Step, &Risk) -> f64,
    ) -> usize {
        let (width, windows) = (self.tile.columns.len(), carried.len());
        let (risk, risks) = (&hazards.risk[..], &hazards.steps[..]);
        let (means, weights) = (self.means.as_chunks_mut::<N>().0, &mut self.weights[..]);
        let mut count = 0;
        for (window, total) in carried.iter_mut().enumerate() {
            let x = &x[window * N..];
            count = dispatch!(self.tile.span.level, _simd => {
                let mut count = 0;
                hazards.units.sweep_places(
                    (hazards.sets, places.clone()),
                    total,
                    #[inline(always)]
                    |place| Row::of(&x[place * width..]) * risk[place],
                    #[inline(always)]
                    |k, step, sums| {
                        let (own, deaths) = (&risks[k], weigh(k, step, &risks[k]));
                        let [mean, gap] = own.means(sums);
                        (means[count * windows + window], weights[count]) = (mean.0, deaths);
                        // The gap is kept only at a tie, and a branch would not foresee those.
                        means[(count + 1) * windows + window] = gap.0;
                        weights[count + 1] = deaths * own.scatter;
                        count += 1 + usize::from(own.scatter > 0.0);
                    },
                );
                count
            });
        }
        count
    }

    /// Adds the weighted outer products of the first `count` rows of means.
    fn square<const N: usize>(&mut self, count: usize, out: &mut [f64]) -> Result<()> {
        let width = self.tile.columns.len();
        let strides = [width.next_multiple_of(N) as isize, 1];
        let means = Matrix::strided(&self.means, [count, width], strides)?;
        let mut column = Column::filled(0.0);
        for rows in pieces(0..count, ROWS) {
            self.tile.load(&means, rows.clone());
            self.tile.span.reset(rows.len(), None);
            let weights = column.load(&self.weights[rows]);
            gram(&self.tile.span, &self.tile.columns, Some(weights), out, width);
        }
        Ok(())
    }
}

impl Objective for Partial<'_> {
    fn evaluate(&self, theta: &[f64], order: Order) -> Result<Sums> {
        let loglik = self.move_to(theta)?;
        let [gradient, information] = self.derivatives(order, &|_| 1.0)?;
        check_gradient(self.x.sample, &gradient)?;
        self.runner.reached(self.reported(loglik));
        Ok(Sums { loglik, gradient, information })
    }

    fn flatness(&self, _: &[f64], pivots: &[f64]) -> f64 {
        let share =
            |(pivot, usual): (&f64, &f64)| if pivot.is_finite() { pivot / usual } else { 0.0 };
        pivots.iter().zip(&*self.usual.borrow()).map(share).fold(1.0, f64::min)
    }

    fn observations(&self) -> f64 {
        self.x.sample.tally.sides[1]
    }

    fn hessian_cost(&self) -> f64 {
        1.0 + self.x.width as f64 / 25.0
    }
}
