//! Walks the profile over α = atanh ρ, and finds where its slope turns from up to down.

use super::profile::{Node, Walker};
use crate::engine::likelihood::{Likelihood, RHO_BOUND};
use crate::engine::objective::Objective;
use crate::error::Result;
use crate::options::Stage;

/// The values of |α| at which the walk looks first. Features of the profile are about 1 wide.
const GRID: [f64; 12] = [0.3, 0.6, 1.0, 1.4, 1.85, 2.35, 2.9, 3.5, 4.2, 5.0, 6.0, RHO_BOUND];

/// How closely the walk finds each point, in standard errors. The error left is its cube.
pub const WALK_TOLERANCE: f64 = 0.3;

/// A side is left once it has fallen this far for each observation. With skewed or bounded errors
/// the profile can fall by a third of this and then rise to a higher maximum.
const HOPELESS: f64 = 0.1;

/// The steps at which an interval's slope is examined.
const STEPS: u8 = 16;

/// A place from which to climb, and the range of α that the climb should stay in.
pub struct Peak {
    /// The place.
    pub theta: Vec<f64>,
    /// The range.
    pub range: [f64; 2],
}

/// The profile in order of α, given the maximum `origin` at α = 0.
pub fn walk(likelihood: &Likelihood, origin: Vec<f64>) -> Result<Vec<Node>> {
    likelihood.runner.enter(Stage::Searching);
    let mut centre = Walker::new(likelihood, origin, WALK_TOLERANCE)?;
    let mut nodes: Vec<_> = centre.settle()?.into_iter().collect();
    let uphill = nodes.first().map_or(1.0, |node| 1f64.copysign(node.slope));
    // Under selection only the selected rows move the profile, and `HOPELESS` is for a sample of
    // which half are selected.
    let tally = &likelihood.sample.tally;
    let selected = if likelihood.sample.selects() { tally.sides[2] / tally.weight() } else { 1.0 };
    let hopeless = 25.0 + HOPELESS * likelihood.observations() * (2.0 * selected).min(1.0);
    for sign in [uphill, -uphill] {
        let mut walker = centre.fork();
        for size in GRID {
            let Some(node) = walker.visit(sign * size)? else { break };
            let best = nodes.iter().map(|node| node.loglik).fold(node.loglik, f64::max);
            let falling = sign * node.slope < 0.0 && size > 1.0 && node.loglik < best - hopeless;
            nodes.push(node);
            if falling {
                break;
            }
        }
    }
    nodes.sort_by(|a, b| a.alpha().total_cmp(&b.alpha()));
    for _ in 0..3 {
        refine(likelihood, &mut nodes)?;
    }
    Ok(nodes)
}

/// The slope between two nodes: the cubic with their slopes and curvatures, at each step. It
/// reveals a maximum and a minimum that share one interval.
fn slopes(pair: &[Node]) -> [f64; STEPS as usize + 1] {
    let (left, right) = (&pair[0], &pair[1]);
    let width = right.alpha() - left.alpha();
    std::array::from_fn(|step| {
        let t = step as f64 / f64::from(STEPS);
        let u = 1.0 - t;
        u * u * ((1.0 + 2.0 * t) * left.slope - t * width * left.curvature)
            + t * t * ((1.0 + 2.0 * u) * right.slope + u * width * right.curvature)
    })
}

fn between(pair: &[Node], t: f64) -> Vec<f64> {
    pair[0].theta.iter().zip(&pair[1].theta).map(|(a, b)| a + t * (b - a)).collect()
}

/// Halves each interval that is level enough to hide a maximum, and high enough for it to matter.
fn refine(likelihood: &Likelihood, nodes: &mut Vec<Node>) -> Result<()> {
    let height = |pair: &[Node]| pair[0].loglik.max(pair[1].loglik);
    let is_summit = |pair: &&[Node]| pair[0].slope > 0.0 && pair[1].slope <= 0.0;
    let summit = nodes.windows(2).filter(is_summit).map(height).fold(f64::NEG_INFINITY, f64::max);
    for k in (1..nodes.len()).rev() {
        let pair = &nodes[k - 1..=k];
        let sizes = slopes(pair).map(f64::abs);
        let (least, most) = (
            sizes.into_iter().fold(f64::INFINITY, f64::min),
            sizes.into_iter().fold(0.0, f64::max),
        );
        let concave = pair.iter().all(|node| node.curvature > 1.0);
        if height(pair) > summit - 1.0 && least < 0.1 + 0.25 * most && !concave {
            let middle =
                Walker::new(likelihood, between(pair, 0.5), 0.1 * WALK_TOLERANCE)?.settle()?;
            nodes.splice(k..k, middle);
        }
    }
    Ok(())
}

/// The places where the slope turns from up to down.
pub fn peaks(nodes: &[Node]) -> Vec<Peak> {
    let mut peaks = Vec::new();
    for (k, pair) in nodes.windows(2).enumerate() {
        for (step, &[left, right]) in (0..STEPS).zip(slopes(pair).array_windows()) {
            if left > 0.0 && right <= 0.0 {
                let t = (f64::from(step) + left / (left - right)) / f64::from(STEPS);
                // One node wider on each side, since the slopes are only approximate.
                let ends = [&nodes[k.saturating_sub(1)], nodes.get(k + 2).unwrap_or(&pair[1])];
                peaks.push(Peak { theta: between(pair, t), range: ends.map(Node::alpha) });
            }
        }
    }
    peaks
}
