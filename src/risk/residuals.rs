//! What a partial likelihood says of each row and each step. Each overwrites the sorted copy, a few
//! columns at a time, so that none needs a second one.

use super::hazards::{Hazards, Risk};
use super::partial::Partial;
use super::sets::Step;
use super::sorted::Sorted;
use super::sums::{Past, Row};
use crate::buffer::Buffer;
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::math::column::pieces;

/// The columns that are worked on together.
const SPAN: usize = 4;

/// The residuals of a row that has none.
const UNDEFINED: Row<SPAN> = Row([f64::NAN; SPAN]);

/// Some columns of the sorted copy.
struct Window<'a> {
    values: &'a mut [f64],
    width: usize,
    len: usize,
}

impl Window<'_> {
    #[inline(always)]
    fn get(&self, row: usize) -> Row<SPAN> {
        Row::of(&self.values[row * self.width..])
    }

    #[inline(always)]
    fn set(&mut self, row: usize, values: Row<SPAN>) {
        let cells = &mut self.values[row * self.width..];
        match self.len {
            SPAN => cells[..SPAN].copy_from_slice(&values.0),
            len => cells.iter_mut().zip(&values.0[..len]).for_each(|(cell, own)| *cell = *own),
        }
    }
}

/// Runs `rewrite` on each window, given what `keep` makes of each step's two sums of risk·x.
fn by_windows(
    x: &mut Sorted,
    (hazards, runner): (&Hazards, &Runner),
    keep: impl Fn(usize, [Row<SPAN>; 2]) -> Row<SPAN>,
    mut rewrite: impl FnMut(&mut Window, &[Row<SPAN>]) -> Result<()>,
) -> Result<()> {
    let (sets, risk, width) = (hazards.sets, &hazards.risk[..], x.width);
    let mut kept = Buffer::zeros(sets.steps.len())?;
    for columns in pieces(0..width, SPAN) {
        let mut window =
            Window { values: &mut x.values[columns.start..], width, len: columns.len() };
        let (kept, mut total) = (&mut kept[..], hazards.units.start()?);
        runner.runs(0..risk.len(), |places| {
            let value = |place: usize| window.get(place) * risk[place];
            let store = |k: usize, _: &Step, sums| kept[k] = keep(k, sums);
            hazards.units.sweep_places((sets, places), &mut total, value, store);
        })?;
        rewrite(&mut window, kept)?;
    }
    Ok(())
}

impl<'a> Partial<'a> {
    /// Schoenfeld's residuals: x less its step's mean for an event, and NaN for any other row.
    pub fn into_schoenfeld(mut self) -> Result<Sorted<'a>> {
        let (hazards, sets) = (self.hazards.into_inner(), self.sets);
        let risks = &hazards.steps[..];
        let mean = |k: usize, sums| risks[k].means(sums)[0];
        by_windows(&mut self.x, (&hazards, self.runner), mean, |window, means| {
            let mut next = 0;
            for (step, &mean) in sets.steps.iter().zip(means) {
                for place in next..step.events().end {
                    let centre = if place < step.events().start { UNDEFINED } else { mean };
                    window.set(place, window.get(place) - centre);
                    self.runner.pace(place)?;
                }
                next = step.events().end;
            }
            self.runner.each(next..sets.rows.len(), |place| window.set(place, UNDEFINED))
        })?;
        Ok(self.x)
    }

    /// Each place's part of the gradient: ∫ (x − mean) d(events − expected), times its weight.
    pub fn into_scores(mut self) -> Result<Sorted<'a>> {
        let (mut hazards, sets) = (self.hazards.into_inner(), self.sets);
        let weigh =
            |_, step: &Step, risk: &Risk| if risk.is_decided(step) { 0.0 } else { step.deaths };
        hazards.expect(weigh, self.runner)?;
        let (risk, risks, residual) =
            (&hazards.risk[..], &hazards.steps[..], &hazards.residual[..]);
        let mut past = Past::new(sets, &hazards.units)?;
        by_windows(
            &mut self.x,
            (&hazards, self.runner),
            |_, [all, _]| all,
            |window, totals| {
                let (mut history, mut next) = (past.history(sets, &hazards.units), sets.rows.len());
                for (k, step) in sets.steps.iter().enumerate().rev() {
                    (step.joining().end..next).for_each(|place| window.set(place, Row::ZERO));
                    next = step.joining().start;
                    let (own, counts) = (&risks[k], f64::from(!risks[k].is_decided(step)));
                    let events = self.runner.fold(step.events(), Row::ZERO, |sum, place| {
                        sum + window.get(place) * risk[place]
                    })?;
                    let (means @ [mean, gap], deaths) =
                        (own.means([totals[k], events]), counts * step.deaths);
                    history.advance(k, own.drift(means) * deaths);
                    for place in step.censored() {
                        let score =
                            window.get(place) * residual[place] + history.of(place) * risk[place];
                        window.set(place, score);
                        self.runner.pace(place)?;
                    }
                    let spared = (mean * own.lag + gap * own.scatter) * (deaths * own.inverse);
                    for place in step.events() {
                        let score = window.get(place) * residual[place]
                            - mean * (counts * sets.weight(place));
                        window.set(place, score + (history.of(place) - spared) * risk[place]);
                        self.runner.pace(place)?;
                    }
                }
                (0..next).for_each(|place| window.set(place, Row::ZERO));
                Ok(())
            },
        )?;
        Ok(self.x)
    }

    /// Row k becomes minus the derivative by the coefficients of the baseline's cumulative hazard at
    /// step k.
    pub fn into_drifts(mut self) -> Result<(Sorted<'a>, Hazards<'a>)> {
        let (hazards, sets) = (self.hazards.into_inner(), self.sets);
        let (risks, steps) = (&hazards.steps[..], &sets.steps[..]);
        let drift = |k: usize, sums| risks[k].drift(risks[k].means(sums)) * steps[k].deaths;
        by_windows(&mut self.x, (&hazards, self.runner), drift, |window, drifts| {
            for stratum in sets.strata.iter() {
                let mut total = Row::ZERO;
                for (k, _, [fade, own]) in hazards.units.since_start(stratum) {
                    total = total * fade + drifts[k] * own;
                    window.set(k, total);
                    self.runner.pace(k)?;
                }
            }
            Ok(())
        })?;
        Ok((self.x, hazards))
    }
}
