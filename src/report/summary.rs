//! A fit as a page of text: the model, the sample, the table, the fit and the notes.

use super::fit_tables::EFFECTS;
use super::table::Style;
use crate::fit::{Fit, LEFT_OUT, Test};
use crate::text::{count, exact, printable, rows};

/// Notes are wrapped at this many characters.
const WIDTH: usize = 88;

/// The statistics printed under the table.
const MEASURES: [(&str, &str); 15] = [
    ("sigma", "Sigma"),
    ("rho", "Rho"),
    ("sigma0", "Sigma, regime 0"),
    ("sigma1", "Sigma, regime 1"),
    ("rho0", "Rho, regime 0"),
    ("rho1", "Rho, regime 1"),
    ("lambda", "Lambda = rho * sigma"),
    ("rmse", "Root mean squared error"),
    ("r2", "R-squared"),
    ("r2_adjusted", "Adjusted R-squared"),
    ("pseudo_r2", "Pseudo R-squared"),
    ("deviance", "Deviance"),
    ("cragg_donald", "Cragg-Donald F"),
    ("loglik", "Log-likelihood"),
    ("penalised_loglik", "Penalised log-likelihood"),
];

type Line = (String, String);

impl Fit {
    /// See the module.
    pub fn summary(&self) -> String {
        let (above, below) = (aligned(&self.sample_lines()), aligned(&self.fit_lines()));
        let notes: String = self.notes.iter().map(|note| wrapped(&note.text)).collect();
        let gap = if notes.is_empty() { "" } else { "\n" };
        let tables = format!("{}{}", self.coefficients(), self.hazard_ratios());
        format!("{}\n{above}\n{tables}{below}{gap}{notes}", self.family.title)
    }

    /// The ratios of a Cox model with their intervals, and nothing for any other.
    fn hazard_ratios(&self) -> String {
        if self.family.ties.is_none() || self.rank() == 0 {
            return String::new();
        }
        let mut ratios = self.ratios();
        ratios.headings[0].label = "Hazard ratio".into();
        ratios.keep_columns(&[0, 4, 5]).to_string()
    }

    fn sample_lines(&self) -> Vec<Line> {
        let value = |name: &str| self.statistic(name).filter(|value| *value != 0.0);
        let side = |name: &str| Some(format!("{} {}", count(value(name)?), name.replace('_', "-")));
        let sides: Vec<_> =
            self.family.sides.iter().flatten().filter_map(|name| side(name)).collect();
        let sides =
            if sides.is_empty() { String::new() } else { format!(" ({})", sides.join(", ")) };
        let mut lines = vec![("Observations".into(), count(self.nobs()) + &sides)];

        let lost = LEFT_OUT
            .iter()
            .filter_map(|(_, name, why)| Some(format!("{} {why}", rows(value(name)?))));
        let limit = |name: &str| match self.statistic(name)? {
            limit if limit.is_nan() => Some(format!("{name} varies by row")),
            limit => limit.is_finite().then(|| format!("{name} {}", exact(limit))),
        };
        let class = |&label: &f64| {
            let base = if self.statistic("base") == Some(label) { ", the base" } else { "" };
            let size = self.statistic(&format!("count:{}", exact(label)))?;
            Some(format!("{} ({}{base})", exact(label), count(size)))
        };
        let lists: [(_, Vec<_>); 3] = [
            ("Classes", self.classes().iter().filter_map(class).collect()),
            ("Left out", lost.collect()),
            ("Limits", ["lower", "upper"].into_iter().filter_map(limit).collect()),
        ];
        let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
        lines.extend(lists.map(|(label, items)| (label.into(), items.join(", "))));
        let kind = |kind| format!("{kind:?}").to_lowercase();
        lines.extend(self.origin.weights.map(|weights| ("Weights".into(), kind(weights))));
        lines.extend(self.origin.offset.then(|| ("Offset".into(), "included".into())));
        lines.extend(value("strata").map(|strata| ("Strata".into(), count(strata))));
        lines.extend(value("delayed_entry").map(|_| ("Entry".into(), "delayed".into())));
        lines.push(("Standard errors".into(), self.errors.to_string()));
        lines
    }

    fn fit_lines(&self) -> Vec<Line> {
        let measure = |&(name, label): &(&str, &str)| {
            let value = self.statistic(name)?;
            Some((
                label.into(),
                if name.ends_with("loglik") {
                    format!("{value:.4}")
                } else {
                    Style::Estimate.format(value)
                },
            ))
        };
        let effect = |&(name, label): &(&str, &str)| {
            let [estimate, se] = self.effect(name)?.map(|value| Style::Estimate.format(value));
            Some((label.into(), format!("{estimate} (standard error {se})")))
        };
        let effects = EFFECTS.iter().filter_map(effect);
        let mut lines: Vec<Line> = effects.chain(MEASURES.iter().filter_map(measure)).collect();
        if let (Some(aic), Some(bic)) = (self.statistic("aic"), self.statistic("bic")) {
            lines.push(("AIC, BIC".into(), format!("{aic:.2}, {bic:.2}")));
        }
        lines.extend(self.tests.iter().map(|test| (printable(&test.title), verdict(test))));
        // The test of the slopes can be listed under its own name too.
        lines.dedup();
        if let Some(iterations) = self.statistic("iterations") {
            let state = if self.converged { "converged" } else { "not converged" };
            lines.push(("Iterations".into(), format!("{iterations}, {state}")));
        }
        lines
    }
}

/// "chi2(1) = 3.84, p = 0.0500".
fn verdict(test: &Test) -> String {
    let law = if test.df2.is_infinite() {
        format!("chi2({})", test.df)
    } else {
        format!("F({}, {})", test.df, test.df2)
    };
    let p = Style::Probability.format(test.p());
    let p = p.strip_prefix('<').map_or_else(|| format!("= {p}"), |bound| format!("< {bound}"));
    format!("{law} = {}, p {p}", Style::Statistic.format(test.statistic))
}

/// Labels and their texts, in two columns.
pub(crate) fn aligned(lines: &[Line]) -> String {
    let width = lines.iter().map(|(label, _)| label.chars().count() + 1).max().unwrap_or(0);
    lines.iter().map(|(label, text)| format!("{:width$} {text}\n", format!("{label}:"))).collect()
}

/// A note, folded under its label.
pub(crate) fn wrapped(text: &str) -> String {
    let mut lines = vec![String::from("Note:")];
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(format!("      {word}")),
        }
    }
    lines.join("\n") + "\n"
}
