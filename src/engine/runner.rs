//! What one call runs on: its threads, its buffers, its progress, and its sums across processes.

use std::cell::{Cell, OnceCell};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::pass::Workspace;
use super::team::Team;
use super::threads::{share, watched};
use crate::error::{Result, error};
use crate::math::simd::Level;
use crate::options::{Options, Progress, Stage};

/// The work that repays starting a thread, in multiply-adds: 0.05 to 0.5 ms.
pub(super) const THREAD_WORK: usize = 2_000_000;

/// Within a pass, the progress callback is called no more often than this.
const POLL: Duration = Duration::from_millis(20);

/// See the module.
pub struct Runner<'a> {
    /// The caller's options.
    pub options: &'a Options<'a>,
    /// The instruction set.
    pub level: Level,
    /// The processes that hold the other rows.
    pub team: Team<'a>,
    cores: OnceCell<usize>,
    progress: Cell<Progress>,
    last_call: Cell<Option<Instant>>,
    /// The scale and the shift of [`Self::measure`].
    units: Cell<[f64; 2]>,
    /// The workspaces that earlier passes left.
    pub(super) idle: Mutex<Vec<Box<Workspace>>>,
}

impl<'a> Runner<'a> {
    /// A runner for work that is row by row. If the options have processes, it refuses to sum.
    pub fn new(options: &'a Options<'a>) -> Self {
        Self::with(options, Team::new(None, ""))
    }

    /// A runner for the call `name`, which any processes make together.
    pub fn joint(options: &'a Options<'a>, name: &'a str) -> Self {
        Self::with(options, Team::new(options.processes, name))
    }

    fn with(options: &'a Options<'a>, team: Team<'a>) -> Self {
        let progress =
            Progress { stage: Stage::Reading, passes: 0, fraction: 0.0, loglik: f64::NAN };
        Self {
            options,
            level: options.simd.unwrap_or_else(Level::new),
            team,
            cores: OnceCell::new(),
            progress: Cell::new(progress),
            last_call: Cell::new(None),
            units: Cell::new([1.0, 0.0]),
            idle: Mutex::default(),
        }
    }

    /// Sets the stage that the progress callback hears of.
    pub fn enter(&self, stage: Stage) {
        self.progress.set(Progress { stage, ..self.progress.get() });
    }

    /// Says that the log-likelihood is `scale` times the objective, plus `shift`.
    pub fn measure(&self, scale: f64, shift: f64) {
        self.units.set([scale, shift]);
    }

    /// Sets the objective that the progress callback hears of, as a log-likelihood.
    pub fn reached(&self, objective: f64) {
        let [scale, shift] = self.units.get();
        let loglik = scale * objective + shift;
        self.progress.set(Progress { loglik, ..self.progress.get() });
    }

    /// Runs tasks that together cost `work` multiply-adds, on as many threads as that repays.
    pub fn run<T>(
        &self,
        work: usize,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        task: &(dyn Fn(T) -> Result<()> + Sync),
    ) -> Result<()> {
        let (count, threads) = (tasks.len(), self.threads(work, tasks.len()));
        self.last_call.set(None);
        share(threads, tasks, task, &|started| self.report(started as f64 / count.max(1) as f64))?;
        self.progress
            .set(Progress { passes: self.progress.get().passes + 1, ..self.progress.get() });
        Ok(())
    }

    /// The same for tasks so long that they make passes of their own, on the runner that each is given.
    /// If they `may_last` longer than a cancel should wait, the calling thread stays free to poll, and
    /// those runners pass it on. That costs one more thread.
    pub fn run_long<T>(
        &self,
        (work, may_last): (usize, bool),
        mut tasks: impl ExactSizeIterator<Item = T> + Send,
        task: &(dyn Fn(T, &Runner) -> Result<()> + Sync),
    ) -> Result<()> {
        let threads = self.threads(work, tasks.len());
        if threads == 1 {
            return tasks.try_for_each(|own| task(own, self));
        }
        self.poll()?;
        let (simd, is_cancelled) = (Some(self.level), AtomicBool::new(false));
        let alone = |own| {
            let go_on = |_: &Progress| !is_cancelled.load(Ordering::Relaxed);
            let options =
                Options { threads: 1, simd, progress: Some(&go_on), ..Options::default() };
            task(own, &Runner::new(&options))
        };
        if self.options.progress.is_none() || !may_last {
            return share(threads, tasks, &alone, &|_| self.poll());
        }
        let all = || share(threads, tasks, &alone, &|_| Ok(()));
        let mut heard = Ok(());
        let outcome = watched(all, POLL, || {
            heard = std::mem::replace(&mut heard, Ok(())).and_then(|()| self.poll());
            is_cancelled.store(heard.is_err(), Ordering::Relaxed);
        });
        heard.and(outcome)
    }

    /// The threads that repay `work` multiply-adds in `count` tasks.
    fn threads(&self, work: usize, count: usize) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        match ((work / THREAD_WORK).min(count), self.options.threads) {
            (0 | 1, _) => 1,
            (useful, 0) => useful.min(*self.cores.get_or_init(cores)),
            (useful, most) => useful.min(most),
        }
    }

    /// Lets the progress callback cancel work that runs on the calling thread alone.
    pub fn poll(&self) -> Result<()> {
        self.report(0.0)
    }

    fn report(&self, fraction: f64) -> Result<()> {
        match self.options.progress {
            Some(callback) if self.last_call.get().is_none_or(|last| last.elapsed() >= POLL) => {
                let go_on = callback(&Progress { fraction, ..self.progress.get() });
                self.last_call.set(Some(Instant::now()));
                go_on
                    .then_some(())
                    .ok_or_else(|| error!(Cancelled, "cancelled by the progress callback"))
            }
            _ => Ok(()),
        }
    }
}
