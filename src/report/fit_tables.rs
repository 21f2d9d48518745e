//! The tables of a fit.

use super::table::{Style, Table};
use crate::engine::parameters::Ancillary;
use crate::fit::{Fit, State};
use crate::math::tails::{critical_value, two_sided};

impl Fit {
    /// One row for each parameter, with columns `estimate`, `se`, `statistic`, `p`, `lower` and
    /// `upper`. The intervals of σ and ρ are built on the log and atanh scales, and they have no test.
    pub fn coefficients(&self) -> Table {
        let mut table = Table::inference(self.df, self.level);
        let critical = critical_value(self.level, self.df);
        for (k, parameter) in self.parameters.iter().enumerate() {
            let (estimate, se) = (self.coef[k], self.se[k]);
            let kind = parameter.ancillary.unwrap_or(Ancillary::Lambda);
            let statistic = if kind == Ancillary::Lambda { estimate / se } else { f64::NAN };
            let centre = kind.working(estimate);
            let reach = critical * se / kind.natural(centre).1;
            let [lower, upper] = [centre - reach, centre + reach].map(|end| kind.natural(end).0);
            let row = table.push(
                &parameter.name,
                &[estimate, se, statistic, two_sided(statistic, self.df), lower, upper],
            );
            row.ruled = k > 0 && parameter.index != self.parameters[k - 1].index;
            row.remark = match parameter.state {
                State::Estimated => None,
                State::Collinear => Some("(omitted: collinear)"),
                State::SeparatesUp => Some("(omitted: separates, towards +infinity)"),
                State::SeparatesDown => Some("(omitted: separates, towards -infinity)"),
            };
        }
        table
    }

    /// The counts and the measures of fit, in one column, `value`.
    pub fn statistics(&self) -> Table {
        let mut table = Table::new([("value", Style::Precise)]);
        for &(name, value) in &self.statistics {
            table.push(name, &[value]);
        }
        table
    }

    /// One row for each test, with columns `statistic`, `df`, `df2` and `p`. A test is F if `df2`
    /// is finite, and χ² if it is infinite.
    pub fn tests(&self) -> Table {
        let columns = [
            ("statistic", Style::Estimate),
            ("df", Style::Precise),
            ("df2", Style::Precise),
            ("p", Style::Probability),
        ];
        let mut table = Table::new(columns);
        for test in &self.tests {
            table.push(test.name, &[test.statistic, test.df, test.df2, test.p()]);
        }
        table
    }

    /// One row for each maximum found, this fit's first, with a column for each parameter and then
    /// `loglik`. A row can serve as start values.
    pub fn maxima(&self) -> Table {
        let parameters =
            self.parameters.iter().map(|parameter| (parameter.name.as_str(), Style::Estimate));
        let mut table = Table::new(parameters.chain([("loglik", Style::Precise)]));
        let own = (self.loglik(), self.coef.clone());
        for (k, (loglik, parameters)) in [&own].into_iter().chain(&self.other_maxima).enumerate() {
            table.push((k + 1).to_string(), &[&parameters[..], &[*loglik]].concat());
        }
        table
    }
}

impl Table {
    /// The columns of estimates with their tests and intervals.
    pub(crate) fn inference(df: f64, level: f64) -> Self {
        let percent = (1e6 * level).round() / 1e4;
        let columns = [
            ("estimate", "Estimate".into(), Style::Estimate),
            ("se", "Std. error".into(), Style::Estimate),
            ("statistic", if df.is_infinite() { "z" } else { "t" }.into(), Style::Statistic),
            ("p", "p".into(), Style::Probability),
            ("lower", format!("Lower {percent}%"), Style::Estimate),
            ("upper", format!("Upper {percent}%"), Style::Estimate),
        ];
        let mut table = Self::new(columns.iter().map(|(name, _, style)| (*name, *style)));
        table
            .headings
            .iter_mut()
            .zip(columns)
            .for_each(|(heading, (_, label, _))| heading.label = label);
        table
    }

    /// A profile likelihood, with columns `rho` and `loglik`.
    pub(crate) fn profile(rho: &[f64], logliks: &[f64]) -> Self {
        let mut table = Self::new([("rho", Style::Estimate), ("loglik", Style::Precise)]);
        for (k, (&rho, &loglik)) in rho.iter().zip(logliks).enumerate() {
            table.push((k + 1).to_string(), &[rho, loglik]);
        }
        table
    }
}
