//! Which columns a batch works on, and whether it was right to leave out the others.

use super::{Solver, centred};
use crate::penalized::batch::{Point, Trial, Working};
use crate::penalized::design::{Size, needs_one_gram};
use crate::penalized::penalty::Term;

/// The nearness of a column that must be worked on. One that is just entering has 1.
const CERTAIN: f64 = 1e9;

impl Solver<'_> {
    /// Whether every column that was not worked on is right to stay at 0.
    pub(super) fn passes(&self, trial: &Trial, point: &Point) -> bool {
        let is_right = |(col, term, gradient): (usize, &Term, f64)| {
            term.violation(trial.lambda, 0.0, gradient) <= trial.tolerance
                || self.working.cols.binary_search(&col).is_ok()
        };
        centred(&self.terms, point).all(is_right)
    }

    pub(super) fn note_nearness(&mut self, trial: &Trial, point: &Point) {
        for (col, term, gradient) in centred(&self.terms, point) {
            let own = term.pull(gradient) / (trial.lambda * term.lasso);
            self.nearness[col] = self.nearness[col].max(if own > 1.0 { CERTAIN } else { own });
        }
    }

    /// Chooses the working columns for a batch from one λ to another.
    pub(super) fn choose_columns(&mut self, [next, lambda]: [f64; 2]) {
        let (Size { rows, cells, .. }, [before, last]) = (self.problem.size, &self.solutions);
        let cols = self.terms.len();
        let is_dense = cells == rows * cols;
        if self.working.cols.len() == cols {
            return;
        }
        // How near each column will come to entering.
        let reach = Some((last.lambda - lambda) / (before.lambda - last.lambda))
            .filter(|own| own.is_finite());
        let mut scores = std::mem::take(&mut self.nearness);
        scores.resize(cols, 0.0);
        let betas = last.point.beta.chunks(cols + 1).flat_map(|own| &own[..cols]);
        let pairs = centred(&self.terms, &before.point).zip(centred(&self.terms, &last.point));
        for (((_, _, then), (col, term, now)), beta) in pairs.zip(betas) {
            let ahead = term.pull(now + reach.unwrap_or(0.0) * (now - then)) / lambda;
            let own = ahead.max(term.pull(now) / (0.7 * next + 0.3 * lambda)) / term.lasso;
            scores[col] = scores[col].max(if *beta == 0.0 { own } else { CERTAIN });
        }
        let count = |least: f64| scores.iter().filter(|score| **score >= least).count();
        let needed = count(1.0).min(2 * count(CERTAIN) + 50);
        let has = |col: usize| self.working.cols.binary_search(&col).is_ok();
        let suffices = (0..cols).all(|col| scores[col] < 0.95 || has(col))
            && self.working.cols.len() < 2 * needed + 50;
        let takes_all = is_dense && self.problem.is_quadratic && needs_one_gram([rows, cols]);
        let wanted = if takes_all {
            cols
        } else {
            (needed + needed / 3 + 8).min(count(CERTAIN) + 8 + rows / 2).min(cols)
        };
        if suffices && !takes_all && self.working.has_model() {
            return;
        }
        let mut chosen = Vec::from_iter(0..cols);
        if 10 * wanted < 8 * cols {
            chosen.select_nth_unstable_by(wanted, |&a, &b| {
                scores[b].total_cmp(&scores[a]).then(a.cmp(&b))
            });
            chosen.truncate(wanted);
            chosen.sort_unstable();
        }
        self.working = Working::new(self.problem, chosen, &self.terms);
    }
}
