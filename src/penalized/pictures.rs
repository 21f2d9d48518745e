//! A path's coefficients, and its cross-validation, against ln λ.

use std::collections::HashMap;

use super::path::Path;
use crate::error::{Result, error};
use crate::report::figure::{Figure, Mark};

/// The most coefficients that are drawn, and the most entries in the legend.
const MOST_LINES: usize = 100;
const MOST_NAMED: usize = 8;

impl Path {
    fn figure(&self, title: &str, y: &str) -> Figure<'_> {
        Figure { title: title.into(), axes: ["ln(lambda)".into(), y.into()], ..Figure::default() }
    }

    /// The slopes as SVG text: the first hundred to enter, of which the first seven are named.
    pub fn svg(&self) -> Result<String> {
        let (mut numbers, mut lines) = (HashMap::new(), Vec::new());
        let each = self.width() / self.indices();
        for (k, step) in self.steps.iter().enumerate() {
            let is_slope = |&(position, value): &(usize, f64)| {
                value != 0.0 && !(self.has_constant && position % each == 0)
            };
            for (position, value) in self.coefficients(step).filter(is_slope) {
                if lines.len() < MOST_LINES && !numbers.contains_key(&position) {
                    numbers.insert(position, lines.len());
                    lines.push((
                        position,
                        self.lambdas.iter().map(|lambda| (lambda.ln(), 0.0)).collect::<Vec<_>>(),
                    ));
                }
                numbers.get(&position).into_iter().for_each(|&number| lines[number].1[k].1 = value);
            }
        }
        let mut figure = self.figure("Coefficients along the path", "Coefficient");
        for (number, (position, mut points)) in lines.into_iter().enumerate() {
            points.reverse();
            if number < MOST_NAMED - 1 {
                figure.add(Mark::Line(points), number, Some(self.name(position)));
            } else {
                let label = (number == MOST_NAMED - 1).then(|| "Others".into());
                figure.add(Mark::Line(points), MOST_NAMED - 1, label);
            }
        }
        figure.svg()
    }

    /// The cross-validated score with its error bars and the two chosen λs, as SVG text.
    pub fn validation_svg(&self) -> Result<String> {
        let own = self
            .validation
            .as_ref()
            .ok_or_else(|| error!(Argument, "svg: the path was not cross-validated"))?;
        let mut figure = self.figure(
            &format!("Cross-validation over {} folds", own.folds),
            &format!("Mean {}", own.measure.label()),
        );
        let steps = self.lambdas.iter().zip(&own.scores).step_by(self.lambdas.len().div_ceil(200));
        let [lower, means, upper] = [-1.0, 0.0, 1.0].map(|sign| {
            steps
                .clone()
                .map(|(lambda, [mean, se])| (lambda.ln(), mean + sign * se))
                .collect::<Vec<_>>()
        });
        let ends = [
            lower.iter().fold(f64::INFINITY, |least, own| own.1.min(least)),
            upper.iter().fold(f64::MIN, |most, own| own.1.max(most)),
        ];
        for (k, (bottom, top)) in lower.into_iter().zip(upper).enumerate() {
            figure.add(
                Mark::Line(vec![bottom, top]),
                7,
                (k == 0).then(|| "One standard error".into()),
            );
        }
        figure.add(
            Mark::Line(means.into_iter().rev().collect()),
            0,
            Some("Mean over the folds".into()),
        );
        for ((colour, label), k) in
            [(1, "lambda_min"), (2, "lambda_1se")].into_iter().zip(own.choices())
        {
            figure.add(
                Mark::Line(ends.map(|end| (self.lambdas[k].ln(), end)).into()),
                colour,
                Some(label.into()),
            );
        }
        figure.svg()
    }
}
