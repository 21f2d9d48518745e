//! The loss of a Cox model. Its curvatures leave out the risk sets' means, which are its excess.

use super::dense::Dense;
use super::design::{Design, MOST_GRAM, Size};
use super::loss::{LONG_LOSS, Loss};
use crate::buffer::Buffer;
use crate::data::Matrix;
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::options::Ties;
use crate::risk::hazards::Hazards;
use crate::risk::sets::RiskSets;
use crate::risk::sums::Row;

/// See the module.
pub struct CoxLoss {
    /// The risk sets.
    pub sets: RiskSets,
    /// The total weight of their rows, over all the processes.
    pub weight: f64,
    ties: Ties,
    saturated: f64,
}

impl CoxLoss {
    /// The loss on some risk sets.
    pub fn new(sets: RiskSets, ties: Ties, runner: &Runner) -> Result<Self> {
        let weight = runner
            .team
            .total(runner.add_up((0..sets.rows.len()).map(|place| sets.weight(place)))?)?;
        Ok(Self { saturated: sets.saturated(ties, runner)?, sets, weight, ties })
    }

    /// The hazards at an index, and the log-likelihood.
    fn hazards(&self, index: &[f64], runner: &Runner) -> Result<(Hazards<'_>, f64)> {
        let mut hazards = Hazards::new(&self.sets, self.ties)?;
        runner.fill(&mut hazards.risk, self.sets.rows.iter().map(|&row| index[row as usize]))?;
        let loglik = hazards.update(runner)?;
        Ok((hazards, loglik))
    }
}

/// The most cells of x that are copied at once to find a Cox model's excess.
const MOST_COPIED: usize = 1 << 24;

/// Adds to `means` that of x over the risk sets of each 2 to the `power` steps, which have so many
/// `deaths`.
fn pool_means(
    hazards: &Hazards,
    x: &[f64],
    (power, deaths): (u32, &[f64]),
    means: &mut [f64],
    runner: &Runner,
) -> Result<()> {
    let (rows, risk, risks) = (&hazards.sets.rows[..], &hazards.risk[..], &hazards.steps[..]);
    let value = |place: usize| Row([risk[place] * x[rows[place] as usize]]);
    let mut carried = hazards.units.start()?;
    runner.runs(0..rows.len(), |places| {
        hazards.units.sweep_places((hazards.sets, places), &mut carried, value, |k, step, sums| {
            means[k >> power] += step.deaths / deaths[k >> power] * risks[k].means(sums)[0].0[0];
        });
    })
}

impl Loss for CoxLoss {
    fn excess(
        &self,
        index: &[f64],
        (design, size): (&dyn Design, Size),
        cols: &[usize],
        runner: &Runner,
    ) -> Result<Option<Vec<f64>>> {
        let steps = &self.sets.steps[..];
        if runner.team.total(steps.len() as f64)? == 0.0
            || cols.len() > size.gram_limit.max(MOST_GRAM / 3)
        {
            return Ok(None);
        }
        // The means may take as much memory as x. Only a sparse one can need more, and then those of
        // neighbouring steps are pooled, which can only understate the excess.
        let room = design.cells().max(MOST_COPIED);
        let pool = (steps.len() * cols.len()).div_ceil(room).next_power_of_two();
        let deaths = steps.chunks(pool).map(|own| own.iter().map(|step| step.deaths).sum::<f64>());
        let (mut deaths, (hazards, _)) = (runner.collect(deaths)?, self.hazards(index, runner)?);
        let (len, batch) = (deaths.len(), (MOST_COPIED / index.len().max(1)).max(2));
        let mut means = Buffer::zeros(len * cols.len())?;
        for (cols, means) in cols.chunks(batch).zip(means.chunks_mut(len.max(1) * batch)) {
            let packed = design.pack(cols, runner)?;
            runner.run_long(
                (30 * index.len() * cols.len(), index.len() > LONG_LOSS),
                means.chunks_mut(len).enumerate(),
                &|(j, means), runner| {
                    let mut spare = Buffer::zeros(index.len())?;
                    let x = packed.entries(j).spread(&mut spare);
                    pool_means(&hazards, x, (pool.ilog2(), &deaths), means, runner)
                },
            )?;
        }
        runner.each(deaths.iter_mut(), |own| *own /= self.weight)?;
        let means = Matrix::column_major(&means, len, cols.len())?;
        Dense::new(&means, false).gram(&Vec::from_iter(0..cols.len()), &deaths, runner).map(Some)
    }

    fn evaluate(
        &self,
        indices: &mut [&mut [f64]],
        curvatures: &mut [&mut [f64]],
        runner: &Runner,
    ) -> Result<f64> {
        let (rows, (mut hazards, loglik)) =
            (&self.sets.rows[..], self.hazards(indices[0], runner)?);
        hazards.expect(|_, step, _| step.deaths, runner)?;
        let outputs = indices
            .iter_mut()
            .map(|own| &mut **own)
            .chain(curvatures.iter_mut().map(|own| &mut **own));
        for (out, values) in outputs.zip([&hazards.residual, &hazards.expected]) {
            runner.runs(0..out.len(), |run| out[run].fill(0.0))?;
            let share = self.weight.recip();
            runner.each(rows.iter().zip(values.iter()), |(&row, own)| {
                out[row as usize] = own * share
            })?;
        }
        Ok((self.saturated - loglik) / self.weight)
    }
}
