//! Several fits side by side, as papers print them.

use std::collections::HashMap;

use crate::error::{Result, error};
use crate::fit::{Fit, State};
use crate::text::{count, printable, significant};

/// The markup of a regression table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Plain text for a fixed-width font.
    Text,
    /// A pipe table, as GitHub and Pandoc read it.
    Markdown,
    /// A `tabular` that needs no package.
    Latex,
}

/// Refuses more fits than any page could hold.
pub(crate) fn check_fit_count(count: usize) -> Result<()> {
    const MOST: usize = 1000;
    if count > MOST {
        Err(error!(TooLarge, "{count} fits are more than the limit of {MOST}"))
    } else {
        Ok(())
    }
}

/// The p-values that earn one star, two and three.
const STARS: [f64; 3] = [0.1, 0.05, 0.01];

/// The statistics under the coefficients, with their labels and decimals.
const FOOTER: [(&str, &str, usize); 6] = [
    ("r2", "R-squared", 3),
    ("r2_adjusted", "Adjusted R-squared", 3),
    ("pseudo_r2", "Pseudo R-squared", 3),
    ("loglik", "Log-likelihood", 2),
    ("aic", "AIC", 1),
    ("bic", "BIC", 1),
];

/// Rows of marked-up cells, in groups between which a rule is drawn.
type Groups = Vec<Vec<Vec<String>>>;

impl Format {
    /// Any text, such that it prints as itself.
    fn escape(self, text: &str) -> String {
        let escape = |c: char| match (self, c) {
            (Self::Markdown, '<') => "&lt;".into(),
            (Self::Markdown, '&') => "&amp;".into(),
            (
                Self::Markdown,
                '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '$' | '~' | '^' | '@' | '>',
            )
            | (Self::Latex, '#' | '$' | '%' | '&' | '_' | '{' | '}') => format!("\\{c}"),
            (Self::Latex, '\\') => "\\textbackslash{}".into(),
            (Self::Latex, '~') => "\\textasciitilde{}".into(),
            (Self::Latex, '^') => "\\textasciicircum{}".into(),
            (Self::Latex, '<' | '>' | '|') => format!("${c}$"),
            // At the start of a row these would be read as part of the line break before.
            (Self::Latex, '[' | '*') => format!("{{{c}}}"),
            // This would join its neighbours in a ligature, as two hyphens would.
            (Self::Latex, '`') => "`{}".into(),
            _ => c.to_string(),
        };
        let escaped: String = printable(text).chars().map(escape).collect();
        match self {
            Self::Latex => escaped.replace("--", "-{}-{}"),
            _ => escaped,
        }
    }

    /// A number's text with its stars. In plain text, room for stars keeps the digits in line.
    fn number(self, text: &str, stars: usize) -> String {
        match self {
            Self::Text => {
                format!("{text}{:<1$}", "*".repeat(stars), 3 - usize::from(text.ends_with(')')))
            }
            Self::Markdown => format!("{text}{}", "\\*".repeat(stars)),
            Self::Latex if stars == 0 => text.replace('-', "$-$"),
            Self::Latex => format!("{}$^{{{}}}$", text.replace('-', "$-$"), "*".repeat(stars)),
        }
    }

    fn render(self, groups: &Groups) -> String {
        let rows = || groups.iter().flatten();
        let width =
            |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0).max(3);
        let widths: Vec<_> = (0..groups[0][0].len()).map(width).collect();
        let line = |row: &Vec<String>, between: &str| {
            let pad = |(column, cell): (usize, &String)| {
                let gap = " ".repeat(widths[column] - cell.chars().count());
                if column == 0 { format!("{cell}{gap}") } else { format!("{gap}{cell}") }
            };
            row.iter().enumerate().map(pad).collect::<Vec<_>>().join(between)
        };
        let ruled = |rule: &str, format: &dyn Fn(&Vec<String>) -> String| {
            let groups =
                groups.iter().map(|group| group.iter().map(format).collect::<String>() + rule);
            rule.to_string() + &groups.collect::<String>()
        };
        let legend = "Standard errors in parentheses. * p < 0.1, ** p < 0.05, *** p < 0.01.";
        match self {
            Self::Text => {
                let rule =
                    "-".repeat(widths.iter().map(|width| width + 2).sum::<usize>() - 2) + "\n";
                ruled(&rule, &|row| line(row, "  ").trim_end().to_string() + "\n") + legend + "\n"
            }
            Self::Markdown => {
                let align = |(column, width): (usize, &usize)| {
                    if column == 0 { "-".repeat(*width) } else { "-".repeat(width - 1) + ":" }
                };
                let alignment = widths.iter().enumerate().map(align).collect();
                let rows = rows().take(1).chain([&alignment]).chain(rows().skip(1));
                let body: String = rows.map(|row| format!("| {} |\n", line(row, " | "))).collect();
                format!("{body}\n{}\n", self.escape(legend))
            }
            Self::Latex => format!(
                "\\begin{{tabular}}{{l{}}}\n{}\\multicolumn{{{}}}{{l}}{{\\footnotesize {}}}\n\\end{{tabular}}\n",
                "c".repeat(widths.len() - 1),
                ruled("\\hline\n", &|row| line(row, " & ") + " \\\\\n"),
                widths.len(),
                self.escape(legend),
            ),
        }
    }
}

/// A parameter's section, its name, and how many of that name came before it in its fit.
type Key<'a> = (usize, &'a str, usize);

fn keys(fit: &Fit) -> impl Iterator<Item = Key<'_>> {
    let mut seen = HashMap::new();
    fit.parameters.iter().map(move |parameter| {
        let (section, name) = (parameter.role.section(), parameter.name.as_str());
        (section, name, *seen.entry((section, name)).and_modify(|count| *count += 1).or_insert(0))
    })
}

/// One group for each section, with two rows for each parameter of any fit.
fn coefficient_groups(fits: &[&Fit], format: Format) -> Groups {
    let (mut places, mut pairs) = (HashMap::new(), Vec::<(usize, [Vec<String>; 2])>::new());
    for (column, fit) in (1..).zip(fits) {
        let table = fit.coefficients();
        for ((key, parameter), values) in
            keys(fit).zip(&fit.parameters).zip(table.values().chunks(6))
        {
            let place = *places.entry(key).or_insert_with(|| {
                let mut pair = [(); 2].map(|()| vec![String::new(); fits.len() + 1]);
                pair[0][0] = format.escape(key.1);
                pairs.push((key.0, pair));
                pairs.len() - 1
            });
            let [upper, lower] = &mut pairs[place].1;
            let stars = STARS.iter().filter(|&&level| values[3] < level).count();
            upper[column] = match parameter.state {
                State::Estimated => format.number(&significant(values[0], 4), stars),
                State::Collinear => "(omitted)".into(),
                State::SeparatesUp => "(separates up)".into(),
                State::SeparatesDown => "(separates down)".into(),
            };
            if !values[1].is_nan() {
                lower[column] = format.number(&format!("({})", significant(values[1], 4)), 0);
            }
        }
    }
    pairs.sort_by_key(|(section, _)| *section);
    pairs
        .chunk_by(|a, b| a.0 == b.0)
        .map(|group| group.iter().flat_map(|(_, pair)| pair.clone()).collect())
        .collect()
}

/// One column for each fit, under its title or its number: estimates with stars, errors in
/// parentheses, then the sample and the measures of fit.
pub fn regression_table(fits: &[&Fit], titles: Option<&[&str]>, format: Format) -> Result<String> {
    if fits.is_empty() || titles.is_some_and(|titles| titles.len() != fits.len()) {
        return Err(error!(
            Argument,
            "a regression table needs at least one fit, and one title for each"
        ));
    }
    check_fit_count(fits.len())?;
    let row = |label: &str, cell: &dyn Fn(usize, &Fit) -> String| {
        let cells = fits.iter().enumerate().map(|(k, fit)| cell(k, fit));
        std::iter::once(format.escape(label)).chain(cells).collect::<Vec<_>>()
    };
    let title = |k: usize, _: &Fit| {
        titles.map_or_else(|| format!("({})", k + 1), |titles| format.escape(titles[k]))
    };
    let mut footer = vec![row("Observations", &|_, fit| format.number(&count(fit.nobs()), 0))];
    for (name, label, decimals) in
        FOOTER.into_iter().filter(|(name, ..)| fits.iter().any(|fit| fit.statistic(name).is_some()))
    {
        let number = |value: f64| format.number(&format!("{value:.decimals$}"), 0);
        footer.push(row(label, &|_, fit| fit.statistic(name).map_or_else(String::new, number)));
    }
    footer.push(row("Errors", &|_, fit| format.escape(fit.errors_in_brief())));

    let mut groups =
        vec![vec![row("", &title), row("", &|_, fit| fit.family.key.replace(':', " "))]];
    groups.extend(coefficient_groups(fits, format));
    groups.push(footer);
    Ok(format.render(&groups))
}

impl Fit {
    /// The kind of standard error in a word or two.
    fn errors_in_brief(&self) -> &str {
        match &*self.errors {
            _ if self.statistic("clusters").is_some() => "cluster",
            label if label == self.family.errors => "classical",
            label if label.starts_with("outer") => "outer product",
            label => label.split([',', ' ']).next().unwrap_or(label),
        }
    }
}
