//! Runs passes for one call: its threads, its buffers, its progress, and its sums across processes.

use std::cell::{Cell, OnceCell};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::threads::{OrderedSum, lock, share};
use crate::data::block::Block;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::error::{Result, ensure_room, error, grow, zeros};
use crate::math::column::{Column, ROWS};
use crate::math::simd::Level;
use crate::options::{Options, Progress, Stage};

/// The work that repays starting a thread, in multiply-adds: about 0.1 ms.
const THREAD_WORK: usize = 4_000_000;

/// The most work in one chunk of blocks: about 5 ms, so that a cancel is heard soon.
const CHUNK_WORK: usize = 200_000_000;

/// Within a pass, the progress callback is called no more often than this.
const POLL: Duration = Duration::from_millis(20);

/// What a pass reads, and what it adds up.
pub struct Pass<'a> {
    /// The sample.
    pub sample: &'a Sample<'a>,
    /// Its rows.
    pub rows: Rows,
    /// The equations whose frames are filled.
    pub equations: &'a [usize],
    /// The number of sums.
    pub sums: usize,
    /// The number of scratch columns.
    pub scratch: usize,
}

/// Adds one block to the sums, given scratch columns.
pub type Visit<'a> = &'a (dyn Fn(&Block, &mut [Column], &mut [f64]) -> Result<()> + Sync);

struct Workspace {
    block: Block,
    scratch: Vec<Column>,
}

/// See the module.
pub struct Runner<'a> {
    /// The caller's options.
    pub options: &'a Options<'a>,
    /// The instruction set.
    pub level: Level,
    cores: OnceCell<usize>,
    progress: Cell<Progress>,
    idle: Mutex<Vec<Box<Workspace>>>,
}

impl<'a> Runner<'a> {
    /// A runner that has started nothing.
    pub fn new(options: &'a Options<'a>) -> Self {
        let progress =
            Progress { stage: Stage::Reading, passes: 0, fraction: 0.0, loglik: f64::NAN };
        Self {
            options,
            level: options.simd.unwrap_or_else(Level::new),
            cores: OnceCell::new(),
            progress: Cell::new(progress),
            idle: Mutex::default(),
        }
    }

    /// Sets the stage that the progress callback hears of.
    pub fn enter(&self, stage: Stage) {
        self.progress.set(Progress { stage, ..self.progress.get() });
    }

    /// Sets the log-likelihood that the progress callback hears of.
    pub fn reached(&self, loglik: f64) {
        self.progress.set(Progress { loglik, ..self.progress.get() });
    }

    /// Runs tasks that together cost `work` multiply-adds, on as many threads as that repays.
    pub fn run<T>(
        &self,
        work: usize,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        task: &(dyn Fn(T) -> Result<()> + Sync),
    ) -> Result<()> {
        let count = tasks.len();
        let threads = match ((work / THREAD_WORK).min(count), self.options.threads) {
            (0 | 1, _) => 1,
            (useful, 0) => useful.min(
                *self
                    .cores
                    .get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from)),
            ),
            (useful, most) => useful.min(most),
        };
        let last_call = Cell::new(None::<Instant>);
        let poll = |started: usize| match self.options.progress {
            Some(callback) if last_call.get().is_none_or(|last| last.elapsed() >= POLL) => {
                let fraction = started as f64 / count.max(1) as f64;
                let go_on = callback(&Progress { fraction, ..self.progress.get() });
                last_call.set(Some(Instant::now()));
                go_on
                    .then_some(())
                    .ok_or_else(|| error!(Cancelled, "cancelled by the progress callback"))
            }
            _ => Ok(()),
        };
        share(threads, tasks, task, &poll)?;
        self.progress
            .set(Progress { passes: self.progress.get().passes + 1, ..self.progress.get() });
        Ok(())
    }

    /// Visits every block and returns the sums over all processes.
    ///
    /// Chunks depend on the shape of the pass alone and are added in order, so any number of
    /// threads gives the same bits.
    pub fn sum(&self, pass: &Pass, visit: Visit) -> Result<Vec<f64>> {
        let Pass { sample, rows, equations, .. } = *pass;
        let terms = || sample.equations.iter().map(|equation| equation.basis.terms());
        // Loading a cell costs about as much as eight multiply-adds, and a row's terms a hundred.
        let block_work = ROWS * (100 + 8 * terms().sum::<usize>() + pass.sums / 2);
        let chunk_blocks = (rows.blocks() / 24).clamp(8, 128).min(CHUNK_WORK / block_work).max(1);
        let (total, idle, level) = (Mutex::new(OrderedSum::default()), &self.idle, self.level);

        let chunk = |number: usize| {
            let spare = lock(idle).pop();
            let mut space = spare.unwrap_or_else(|| {
                Box::new(Workspace { block: Block::new(level), scratch: Vec::new() })
            });
            space.block.reserve(terms())?;
            grow(&mut space.scratch, pass.scratch, Column::filled(0.0))?;
            sample.plan(equations, &mut space.block);
            let mut sums = zeros(pass.sums)?;
            let end = rows.blocks().min((number + 1) * chunk_blocks);
            for block in number * chunk_blocks..end {
                sample.load(&rows, block, block + 1 < end, equations, &mut space.block);
                visit(&space.block, &mut space.scratch[..pass.scratch], &mut sums)?;
            }
            lock(idle).push(space);
            lock(&total).add(number, sums);
            Ok(())
        };
        let chunks = 0..rows.blocks().div_ceil(chunk_blocks);
        let outcome = self.run(block_work.saturating_mul(rows.blocks()), chunks, &chunk);
        let sums = lock(&total).take().map_or_else(|| zeros(pass.sums), Ok)?;
        // What follows a pass holds at most ten matrices over all the terms.
        let room = (1 << 17) + 10 * size_of::<f64>() * terms().sum::<usize>().pow(2);
        self.across_processes(outcome.and_then(|()| ensure_room(room)), sums)
    }

    /// Adds the other processes' sums. One more sum counts failures, so that all stop together.
    fn across_processes(&self, outcome: Result<()>, mut sums: Vec<f64>) -> Result<Vec<f64>> {
        let Some(all_reduce) = self.options.all_reduce else { return outcome.map(|()| sums) };
        sums.push(f64::from(outcome.is_err()));
        let reduced = all_reduce(&mut sums);
        outcome?;
        if !reduced || sums.pop() != Some(0.0) {
            return Err(error!(
                Cancelled,
                "another process stopped, or the sum across processes failed"
            ));
        }
        Ok(sums)
    }
}
