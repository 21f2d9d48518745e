//! The picture of a coefficient over time, from the scaled Schoenfeld residuals.

use nalgebra::{Matrix4, Vector4};

use super::proportional::Transform;
use crate::buffer::Buffer;
use crate::data::Data;
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::fit::{Fit, State};
use crate::inference::Residual;
use crate::math::tails::critical_value;
use crate::memory::ensure_room;
use crate::options::{Group, Options};
use crate::report::figure::{Figure, Mark, NO_RANGE, Point, widen};
use crate::text::percent;

impl Fit {
    /// One parameter's scaled Schoenfeld residuals over time as SVG text, with a smooth estimate of
    /// the coefficient and its band. `data` are the fit's own.
    pub fn schoenfeld_svg(
        &self,
        data: &Data,
        parameter: usize,
        transform: Transform,
        options: &Options,
    ) -> Result<String> {
        self.after("svg", options, &[Group::Level], |runner| {
            self.ties()?;
            let estimated =
                self.parameters.get(parameter).filter(|own| own.state == State::Estimated);
            let name = &estimated
                .ok_or_else(|| {
                    error!(
                        Argument,
                        "there is no estimated parameter {parameter} (counting from 0)"
                    )
                })?
                .name;
            self.on_own_rows(data, runner, |partial, _| {
                let (sets, g) = (partial.sets, transform.at_steps(&partial)?);
                let natural = self.natural(Residual::ScaledSchoenfeld, &partial)?;
                let (basis, estimate) = (&self.working.chart.linear[0].0, self.coef[parameter]);
                let variance =
                    basis.to_terms(natural.matrix.column(parameter).as_slice())[parameter];
                let mut residuals = Buffer::zeros(sets.rows.len())?;
                let formula = |span: &_, working: &[_], out: &mut _| {
                    natural.column(span, working, parameter, out)
                };
                partial.into_schoenfeld()?.map(&mut residuals, runner, &formula)?;

                let mut events =
                    Buffer::zeros(sets.steps.iter().map(|own| own.events().len()).sum())?;
                let steps = sets.steps.iter().zip(g.iter());
                let places =
                    steps.flat_map(|(step, &at)| step.events().map(move |place| (at, place)));
                let event = |(at, place)| [at, residuals[place] + estimate, sets.weight(place)];
                runner.fill(&mut events, places.map(event))?;
                ensure_room(1 << 20)?;
                let level = options.level.unwrap_or(self.level);
                let reach = critical_value(level, f64::INFINITY) * variance.sqrt();
                let [lower, smooth, upper] = spline(&events, reach, runner)?;
                let level_line = smooth.iter().map(|&(at, _)| (at, estimate)).collect();

                // Within a stratum g never rises from one step to the next.
                let nearest = |at: f64| {
                    let around = sets.strata.iter().map(|own| own.steps()).flat_map(|steps| {
                        let k = steps.start + g[steps.clone()].partition_point(|own| *own > at);
                        k.saturating_sub(1).max(steps.start)..steps.end.min(k + 1)
                    });
                    around.min_by(|&a, &b| (g[a] - at).abs().total_cmp(&(g[b] - at).abs()))
                };
                let tick = |at: f64| match transform {
                    Transform::Log => at.exp(),
                    _ => nearest(at).map_or(f64::NAN, |k| sets.steps[k].time),
                };
                let scale = ["Kaplan-Meier", "rank", "log", "linear"][transform as usize];
                let mut figure = Figure {
                    title: format!("The coefficient of {name} over time"),
                    axes: [
                        format!("Time, on the {scale} scale"),
                        "Scaled Schoenfeld residual".into(),
                    ],
                    tick: (transform != Transform::Identity).then_some(&tick),
                    ..Figure::default()
                };
                figure.add(
                    Mark::dots(events.iter().map(|own| (own[0], own[1])), runner)?,
                    7,
                    Some("Events".into()),
                );
                figure.add(Mark::Band([lower, upper]), 0, Some(format!("{} band", percent(level))));
                figure.add(Mark::Line(smooth), 0, Some("Smooth estimate".into()));
                figure.add(Mark::Line(level_line), 1, Some("Constant estimate".into()));
                figure.svg()
            })
        })
    }
}

/// The least-squares natural cubic spline through weighted points, with four evenly spaced knots,
/// between the two edges of its band. A point of weight 1 has a band of ± `reach`.
fn spline(points: &[[f64; 3]], reach: f64, runner: &Runner) -> Result<[Vec<Point>; 3]> {
    let (low, high) = runner.fold(points.iter().map(|point| point[0]), NO_RANGE, widen)?;
    let terms = |u: f64| {
        let cube = |knot: f64| (u - knot).max(0.0).powi(3) / (1.0 - knot);
        Vector4::new(1.0, u, cube(0.0) - cube(2.0 / 3.0), cube(1.0 / 3.0) - cube(2.0 / 3.0))
    };
    // The tiny ridge decides what fewer than four times cannot.
    let (mut gram, mut moments) =
        (Matrix4::from_diagonal(&[0.0, 1e-9, 1e-3, 1e-3].into()), Vector4::zeros());
    runner.each(points.iter(), |&[at, value, weight]| {
        let own = terms(if high > low { (at - low) / (high - low) } else { 0.0 });
        gram += own * own.transpose() * weight;
        moments += own * (value * weight);
    })?;
    let inverse = gram.try_inverse().unwrap_or(Matrix4::repeat(f64::NAN));
    Ok([-reach, 0.0, reach].map(|reach| {
        let point = |u: f64| {
            let (own, at) = (inverse * terms(u), low + u * (high - low));
            (at, own.dot(&moments) + reach * own.dot(&terms(u)).sqrt())
        };
        (0..=if high > low { 80 } else { 0 }).map(|k| point(f64::from(k) / 80.0)).collect()
    }))
}
