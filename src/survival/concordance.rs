//! Harrell's concordance: how often an event has a higher index than a row that outlives it.
//!
//! Each event is compared with the rest of its risk set, less the events that are tied with it. Equal
//! indices count half. The variance is the sum of each row's, or each cluster's, squared influence.

use std::iter::repeat;

use crate::buffer::Buffer;
use crate::covariance::{Count, meat};
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::data::{Data, Vector};
use crate::engine::chain::Chain;
use crate::engine::runner::Runner;
use crate::engine::sort::{self, Item, sort};
use crate::error::{Result, error};
use crate::fit::Fit;
use crate::models::shared::spell::Spell;
use crate::options::{Covariance, Options};
use crate::report::{Style, Table};
use crate::risk::separation::Levels;
use crate::risk::sets::{RiskSets, Step, Stratum, Times};
use crate::risk::sorted::Sorted;
use crate::risk::sums::Row;

/// The weight at each rank, as a Fenwick tree and as it is.
struct Ranks<'a>(&'a mut [[f64; 2]]);

impl Ranks<'_> {
    #[inline(always)]
    fn add(&mut self, mut rank: usize, weight: f64) {
        self.0[rank][1] += weight;
        while let Some(node) = self.0.get_mut(rank) {
            node[0] += weight;
            rank |= rank + 1;
        }
    }

    /// The weight below a rank, and that at it.
    #[inline(always)]
    fn around(&self, rank: usize) -> [f64; 2] {
        let (mut below, mut end) = (0.0, rank);
        while end > 0 {
            below += self.0[end - 1][0];
            end &= end - 1;
        }
        [below, self.0[rank][1]]
    }
}

/// Compares the rows of each stratum.
pub(crate) struct Comparison<'a> {
    sets: &'a RiskSets,
    /// The rank of each place's score within its stratum.
    ranks: Buffer<u32>,
}

impl<'a> Comparison<'a> {
    /// Ranks the caller's rows by the first of `scores`, then by the next where it is equal.
    pub fn new(sets: &'a RiskSets, scores: &[Vector], runner: &Runner) -> Result<Self> {
        let len = sets.rows.len();
        let mut items = runner.collect((0..len as u32).map(|row| Item { key: 0, row, tag: 0 }))?;
        let (mut spare, mut ranks) = (runner.scattered(len)?, runner.scattered(len)?);
        let score =
            |scores: &Vector, item: &Item| scores.get(sets.rows[item.row as usize] as usize);
        for stratum in sets.strata.iter() {
            let items = &mut items[stratum.places()];
            for scores in scores.iter().rev() {
                sort::rekey(items, |item| score(scores, item), runner)?;
                sort(items, &mut spare, runner)?;
            }
            let same = |a: &Item, b: &Item| {
                a.key == b.key && scores[1..].iter().all(|own| score(own, a) == score(own, b))
            };
            let ranked = items
                .chunk_by(same)
                .zip(0..)
                .flat_map(|(tied, rank)| tied.iter().zip(repeat(rank)));
            runner.each(ranked, |(item, rank)| ranks[item.row as usize] = rank)?;
            runner.cover(stratum.places())?;
        }
        Ok(Self { sets, ranks })
    }

    /// The weight of the pairs that are concordant, tied in their scores, and comparable. Each
    /// place's part as an event is added to `parts`, as its concordant and its comparable weight.
    pub fn as_events(&self, parts: &mut [Row<2>], runner: &Runner) -> Result<[f64; 3]> {
        let (sets, ranks, mut pairs) = (self.sets, &self.ranks[..], Row::ZERO);
        self.by_strata(runner, |stratum, tree| {
            let mut total = 0.0;
            let mut change = |tree: &mut Ranks, place: usize, sign: f64| {
                tree.add(ranks[place] as usize, sign * sets.weight(place));
                total += sign * sets.weight(place);
                total
            };
            let mut at_risk = 0.0;
            for k in stratum.steps() {
                let step = &sets.steps[k];
                poll(k, step, runner)?;
                runner
                    .each(self.leaving(stratum, k), |place| at_risk = change(tree, place, -1.0))?;
                let entering = self.entering(k, step.censored());
                runner.each(entering, |place| at_risk = change(tree, place, 1.0))?;
                runner.each(step.events(), |place| {
                    let [below, equal] = tree.around(ranks[place] as usize);
                    parts[place] = parts[place] + Row([below + 0.5 * equal, at_risk]);
                    pairs = pairs + Row([below, equal, at_risk]) * sets.weight(place);
                })?;
                runner.each(step.events(), |place| at_risk = change(tree, place, 1.0))?;
            }
            Ok(())
        })?;
        Ok(pairs.0)
    }

    /// Adds each place's part as the row that outlives the other: the events that have happened
    /// when it leaves, less those that had when it joined.
    fn as_survivors(&self, parts: &mut [Row<2>], runner: &Runner) -> Result<()> {
        let (sets, ranks) = (self.sets, &self.ranks[..]);
        self.by_strata(runner, |stratum, tree| {
            let mut note = |tree: &Ranks, total: f64, place: usize, sign: f64| {
                let [below, equal] = tree.around(ranks[place] as usize);
                parts[place] = parts[place] + Row([total - below - 0.5 * equal, total]) * sign;
            };
            let mut total = 0.0;
            for k in stratum.steps() {
                let step = &sets.steps[k];
                poll(k, step, runner)?;
                runner.each(self.leaving(stratum, k), |place| note(tree, total, place, 1.0))?;
                let entering = self.entering(k, step.censored());
                runner.each(entering, |place| note(tree, total, place, -1.0))?;
                let add = |place: usize| tree.add(ranks[place] as usize, sets.weight(place));
                runner.each(step.events(), add)?;
                total += step.deaths;
                runner.each(step.events(), |place| note(tree, total, place, -1.0))?;
            }
            let staying = self.staying(stratum, stratum.steps().end);
            runner.each(staying, |place| note(tree, total, place, 1.0))
        })
    }

    fn by_strata(
        &self,
        runner: &Runner,
        mut visit: impl FnMut(&Stratum, &mut Ranks) -> Result<()>,
    ) -> Result<()> {
        let mut nodes = runner.scattered(self.ranks.len())?;
        self.sets.strata.iter().try_for_each(|own| visit(own, &mut Ranks(&mut nodes[own.places()])))
    }

    /// Those of some places that are at risk at the step that they join.
    fn entering(&self, k: usize, places: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
        places.filter(move |&place| self.sets.exit(place) != k)
    }

    /// The places that leave on the way to a step.
    fn leaving(&self, stratum: &Stratum, k: usize) -> impl Iterator<Item = usize> {
        let leavers = self.sets.leaving(k..k + 1).iter().map(|&place| place as usize);
        let end = if self.sets.steps[k].is_fresh() { k } else { stratum.steps().start };
        leavers.chain(self.staying(stratum, end))
    }

    /// The places that stay until step `end`, which is fresh or the last of the stratum.
    fn staying(&self, stratum: &Stratum, end: usize) -> impl Iterator<Item = usize> {
        let steps = &self.sets.steps[stratum.steps().start..end];
        let run = &steps[steps.iter().rposition(|step| step.is_fresh()).unwrap_or(0)..];
        let places = run.iter().flat_map(|step| step.joining());
        places.filter(|&place| self.sets.exit(place) == self.sets.steps.len())
    }
}

/// Polls after many places, or after the steps at which as many may have left.
fn poll(k: usize, step: &Step, runner: &Runner) -> Result<()> {
    if k.is_multiple_of(1024) { runner.poll() } else { runner.cover(step.joining()) }
}

impl Fit {
    /// The concordance of a model of a time on any `data`, in one column, `value`, with the rows
    /// `concordance`, `se`, `concordant`, `discordant` and `tied`.
    pub fn concordance(&self, data: &Data, options: &Options) -> Result<Table> {
        self.after("concordance", options, &[], |runner| {
            self.family.check_timed()?;
            let mut own = self.as_fitted(data, options)?;
            own.weights = own.weights.or_else(|| data.weights.clone());
            Covariance::choose(options, &own)?;
            let sample = Sample { outcome: &Spell::Any, ..self.spells(&own, runner)? };
            let sets = RiskSets::new(&sample, own.strata.as_slice(), Times::OfEvents, runner)?;
            let scores = self.risk_scores(&sample, runner)?;
            let scores: Vec<_> = scores.0.iter().map(|own| Vector::from(&own[..])).collect();
            let (comparison, mut parts) =
                (Comparison::new(&sets, &scores, runner)?, Buffer::zeros(sets.rows.len())?);
            let [concordant, tied, pairs] = comparison.as_events(&mut parts, runner)?;
            if pairs <= 0.0 {
                return Err(error!(
                    Data,
                    "no event has a row that outlives it, so no pair can be compared"
                ));
            }
            comparison.as_survivors(&mut parts, runner)?;
            let (value, mut influences) =
                ((concordant + 0.5 * tied) / pairs, Sorted::zeros(&sample, &sets, 1, runner)?);
            let influence = |(place, Row([good, all])): (usize, &Row<2>)| {
                sets.weight(place) * (good - value * all) / pairs
            };
            runner.fill(&mut influences.values, parts.iter().enumerate().map(influence))?;
            let count = Count { small: false, ..Count::new(&sample, runner, 0, false) };
            let se = meat(&influences, runner, count)?.matrix[0].max(0.0).sqrt();
            let as_given = |weight: f64| weight / sample.weight_scale.powi(2);
            let values = [
                ("concordance", value),
                ("se", se),
                ("concordant", as_given(concordant)),
                ("discordant", as_given(pairs - concordant - tied)),
                ("tied", as_given(tied)),
            ];
            Ok(Table::of_values(Style::Precise, values))
        })
    }

    /// What orders the rows by their risk: their levels in any limit, then their indices.
    fn risk_scores(&self, sample: &Sample, runner: &Runner) -> Result<Levels> {
        let (mut scores, mut index) =
            (Levels::new(sample, self.directions(), runner)?, Buffer::zeros(sample.rows)?);
        let model = self.model();
        let chain = Chain::new(sample, &*model);
        runner.write(
            &chain.pass(Rows::all(sample.rows), 0, 0),
            ([&mut index], 1),
            &|block, scratch, [out]| {
                chain.index(block, &self.working.theta, 0, &mut scratch[0]);
                block.deliver(&scratch[0], out);
                sample.check(block, &scratch[..1])
            },
        )?;
        scores.0.push(index);
        // A failure-time model's index makes lives longer.
        for scores in scores.0.iter_mut().filter(|_| self.family.ties.is_none()) {
            scores.iter_mut().for_each(|score| *score = -*score);
        }
        Ok(scores)
    }
}
