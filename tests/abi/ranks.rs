//! Threads that play processes, with an all-reduce that rounds badly and reports what would hang.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

pub use mills::ffi::processes::*;

use crate::allocator;
use crate::harness::*;

#[derive(Debug, Default)]
struct State {
    /// What each rank has sent in this round, and what all sent in the last.
    sent: Vec<Option<Vec<f64>>>,
    last: Arc<Vec<Vec<f64>>>,
    rounds: usize,
    numbers: usize,
    has_lost_one: bool,
    fault: Option<&'static str>,
}

/// One process.
#[derive(Clone, Debug)]
pub struct Rank {
    pub number: usize,
    /// The rank and the ranks that it tells mills of.
    pub claim: [usize; 2],
    /// The round from which its callback fails.
    pub breaks_at: usize,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Rank {
    /// Each rank adds in an order of its own, and then moves the last bit up, down or not at all.
    pub fn all_reduce(&self, values: &mut [f64]) -> bool {
        let (state, arrived) = &*self.shared;
        let mut state = state.lock().unwrap();
        let round = state.rounds;
        state.sent[self.number] = Some(values.into());
        if state.sent.iter().all(Option::is_some) {
            state.last = Arc::new(state.sent.iter_mut().flat_map(Option::take).collect());
            (state.rounds, state.numbers) = (round + 1, state.numbers + values.len());
            arrived.notify_all();
        }
        state = arrived.wait_while(state, |own| own.rounds == round && !own.has_lost_one).unwrap();
        let faults = [
            (state.rounds == round, "a rank waits for one that has returned"),
            (state.last.iter().any(|own| own.len() != values.len()), "the lengths differ"),
            (!(1..=131_072).contains(&values.len()), "a length is out of range"),
            (round > self.breaks_at, "a callback that failed was called again"),
        ];
        state.fault = state.fault.or(faults.iter().find(|(is, _)| *is).map(|(_, why)| *why));
        if state.fault.is_some() || round == self.breaks_at {
            return false;
        }
        let all = state.last.clone();
        drop(state);
        for (k, value) in values.iter_mut().enumerate() {
            let sum: f64 = (0..all.len()).map(|r| all[(r + self.number) % all.len()][k]).sum();
            let nudged = [sum, sum.next_up(), sum.next_down()][(k + round + self.number) % 3];
            *value = if sum.is_finite() { nudged } else { sum };
        }
        true
    }

    /// The rounds so far, and the numbers that each rank has sent in them.
    pub fn traffic(&self) -> [usize; 2] {
        let state = self.shared.0.lock().unwrap();
        [state.rounds, state.numbers]
    }
}

unsafe extern "C" fn all_reduce(user: *mut c_void, values: *mut f64, len: usize) -> i32 {
    let (rank, values) =
        unsafe { (&*user.cast::<Rank>(), std::slice::from_raw_parts_mut(values, len)) };
    allocator::switched(false, || i32::from(!rank.all_reduce(values)))
}

/// Tells the others that a rank has returned, even by a panic.
struct Leaving<'a>(&'a (Mutex<State>, Condvar));

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        self.0.0.lock().unwrap().has_lost_one = true;
        self.0.1.notify_all();
    }
}

/// Ways to share out some rows: to one rank, to two, and to five of which two have none and one has 3.
pub fn splits(rows: usize) -> [Vec<Range<usize>>; 3] {
    [&[0, rows][..], &[0, rows / 2, rows], &[0, 0, 3, rows / 7, rows / 7, rows]].map(cut)
}

/// The rows between some ends.
pub fn cut(ends: &[usize]) -> Vec<Range<usize>> {
    ends.array_windows().map(|&[start, end]| start..end).collect()
}

impl Problem {
    /// Gives the options its rank, if it has one.
    pub fn join(&self, options: &mut mills_options) {
        if let Some(rank @ Rank { claim: [number, ranks], .. }) = &self.rank {
            let user = std::ptr::from_ref(rank).cast_mut().cast();
            let status =
                mills_options_set_processes(Some(options), *number, *ranks, Some(all_reduce), user);
            assert_eq!(status, MILLS_OK);
        }
    }

    pub fn number(&self) -> usize {
        self.rank.as_ref().unwrap().number
    }

    /// Runs `body` on each share of the rows at once.
    #[track_caller]
    pub fn shared<R: Send>(
        &self,
        shares: &[Range<usize>],
        body: impl Fn(Problem) -> R + Sync,
    ) -> Vec<R> {
        let state = State { sent: vec![None; shares.len()], ..State::default() };
        let shared = &Arc::new((Mutex::new(state), Condvar::new()));
        let process = |number: usize| {
            let (_leaving, claim) = (Leaving(shared), [number, shares.len()]);
            let rank = Some(Rank { number, claim, breaks_at: usize::MAX, shared: shared.clone() });
            body(Problem { rank, ..self.rows(shares[number].clone()) })
        };
        let results: Vec<_> = thread::scope(|scope| {
            let process = &process;
            let all = Vec::from_iter((0..shares.len()).map(|k| scope.spawn(move || process(k))));
            all.into_iter().map(|own| own.join()).collect()
        });
        assert_eq!(shared.0.lock().unwrap().fault, None, "{:?}", self.estimator);
        results.into_iter().map(Result::unwrap).collect()
    }

    /// The one failure that a call must give on every rank.
    #[track_caller]
    pub fn common_failure<T>(
        &self,
        shares: &[Range<usize>],
        body: impl Fn(Problem) -> Result<T, Failure> + Sync,
    ) -> Failure {
        common(self.shared(shares, |own| body(own).err())).expect("a failure")
    }

    /// The rows in the order of some values.
    pub fn sorted_by(&self, values: &[f64]) -> Self {
        let mut rows = Vec::from_iter(0..values.len());
        rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        self.rows(rows)
    }

    /// A Cox model gets two strata in each share. Other models stay as they are.
    pub fn stratified(&self, shares: &[Range<usize>]) -> Self {
        let label = |row: usize| {
            0.5 * (2 * shares.partition_point(|own| own.end <= row) + row % 2) as f64 - 1.0
        };
        let strata = (self.estimator == Estimator::Cox).then(|| (0..self.y.len()).map(label));
        self.with(|p| p.strata = strata.map(Iterator::collect))
    }
}

/// The failure that every rank has, or nothing if none has one.
#[track_caller]
pub fn common(mut failures: Vec<Option<Failure>>) -> Option<Failure> {
    assert!(failures.iter().all(|own| *own == failures[0]), "{failures:#?}");
    failures.swap_remove(0)
}
