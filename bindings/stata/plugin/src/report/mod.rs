//! What a task gives back, through the locals and the matrices of `mills_run.ado`.

pub mod smcl;

use crate::failure::Result;
use crate::host::Stata;

/// The most scalars of any task.
const SCALARS: usize = 48;

/// The most that a task's results can hold.
#[derive(Default)]
pub struct Size {
    pub parameters: usize,
    pub has_covariance: bool,
    /// The rows and the columns of its table.
    pub table: [usize; 2],
    /// An outcome whose values name equations, and those values.
    pub outcomes: Option<(String, Vec<f64>)>,
}

/// One column of `b`.
pub struct Coefficient {
    /// Its equation and its name, as `matrix colnames` takes them.
    pub stripe: String,
    pub value: f64,
    /// Its derivative by each of the library's parameters that it depends on.
    pub slopes: Vec<(usize, f64)>,
}

/// The covariance of the library's parameters, and what it is to be multiplied by.
pub struct Covariance {
    pub fit: mills::Fit,
    pub scale: f64,
}

/// A matrix that is returned by name.
pub struct Table {
    pub name: &'static str,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// One row after another.
    pub values: Vec<f64>,
}

/// See the module.
#[derive(Default)]
pub struct Results {
    pub coefficients: Vec<Coefficient>,
    pub covariance: Option<Covariance>,
    pub table: Option<Table>,
    /// Lines of SMCL to print now.
    pub lines: Vec<String>,
    scalars: Vec<(&'static str, f64)>,
    /// Each macro's name and text, and whether `ereturn list` hides it.
    macros: Vec<(String, String, bool)>,
}

/// Numbers in their shortest exact form, between separators.
pub fn joined(values: &[f64], separator: &str) -> String {
    values.iter().map(f64::to_string).collect::<Vec<_>>().join(separator)
}

impl Covariance {
    /// That of two coefficients. Stata's `V` can hold no missing value, so one that is not known
    /// is 0, and prints as a dot.
    pub fn between(&self, one: &[(usize, f64)], other: &[(usize, f64)]) -> f64 {
        let (vcov, len) = (self.fit.vcov(), self.fit.coef().len());
        let terms = one
            .iter()
            .flat_map(|&(i, a)| other.iter().map(move |&(j, b)| a * b * vcov[i * len + j]));
        Some(self.scale * terms.sum::<f64>()).filter(|value| value.is_finite()).unwrap_or(0.0) + 0.0
    }
}

impl Size {
    pub fn deliver(&self, stata: &Stata) -> Result<()> {
        let covariance = if self.has_covariance { self.parameters } else { 0 };
        let [rows, columns] = self.table;
        // Stata has no empty matrix.
        for (name, size) in [
            ("size_b", self.parameters),
            ("size_V", covariance),
            ("size_values", SCALARS),
            ("size_rows", rows),
            ("size_columns", columns),
        ] {
            stata.set_local(name, &size.max(1).to_string())?;
        }
        let (outcome, outcomes) = self.outcomes.clone().unwrap_or_default();
        stata.set_local("outcome", &outcome)?;
        stata.set_local("outcomes", &joined(&outcomes, ", "))
    }
}

impl Results {
    /// Adds a scalar, if there is one.
    pub fn scalar(&mut self, name: &'static str, value: impl Into<Option<f64>>) {
        self.scalars.extend(value.into().map(|value| (name, value)));
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.scalars.iter().find(|(own, _)| *own == name).map(|&(_, value)| value)
    }

    /// Adds a macro.
    pub fn text(&mut self, name: &str, text: impl Into<String>) {
        self.macros.push((name.into(), text.into(), false));
    }

    /// Adds a macro that is meant for programs.
    pub fn hidden(&mut self, name: &str, text: impl Into<String>) {
        self.macros.push((name.into(), text.into(), true));
    }

    pub fn deliver(mut self, stata: &Stata) -> Result<()> {
        self.deliver_coefficients(stata)?;
        self.deliver_table(stata)?;
        let values = stata.matrix("values", [1, self.scalars.len()])?;
        self.scalars.iter().enumerate().try_for_each(|(k, (_, value))| values.set(0, k, *value))?;
        let names: Vec<_> = self.scalars.iter().map(|(name, _)| *name).collect();
        stata.set_local("scalars", &names.join(" "))?;

        self.macros.retain(|(_, text, _)| !text.is_empty());
        for (name, text, _) in &self.macros {
            stata.set_local(&format!("macro_{name}"), text)?;
        }
        for (list, only_hidden) in [("macros", false), ("hidden", true)] {
            let macros = self.macros.iter().filter(|(.., is_hidden)| *is_hidden || !only_hidden);
            stata
                .set_local(list, &macros.map(|(name, ..)| &**name).collect::<Vec<_>>().join(" "))?;
        }
        self.lines.iter().for_each(|line| {
            // A paragraph ends its own line.
            let end = if line.ends_with("{p_end}") { "" } else { "\n" };
            stata.display(&format!("{{txt}}{line}{end}"));
        });
        Ok(())
    }

    fn deliver_coefficients(&self, stata: &Stata) -> Result<()> {
        let (coefficients, len) = (&self.coefficients, self.coefficients.len());
        let stripe: Vec<_> = coefficients.iter().map(|own| &*own.stripe).collect();
        stata.set_local("stripe", &stripe.join(" "))?;
        stata.set_local("has_V", if self.covariance.is_some() { "1" } else { "0" })?;
        let b = stata.matrix("b", [1, len])?;
        coefficients.iter().enumerate().try_for_each(|(k, own)| b.set(0, k, own.value))?;
        let Some(covariance) = &self.covariance else { return Ok(()) };
        let matrix = stata.matrix("V", [len, len])?;
        for (i, one) in coefficients.iter().enumerate() {
            for (j, other) in coefficients[..=i].iter().enumerate() {
                let value = covariance.between(&one.slopes, &other.slopes);
                matrix.set(i, j, value).and_then(|()| matrix.set(j, i, value))?;
            }
        }
        Ok(())
    }

    fn deliver_table(&self, stata: &Stata) -> Result<()> {
        stata.set_local("table_name", self.table.as_ref().map_or("", |table| table.name))?;
        let Some(Table { rows, columns, values, .. }) = &self.table else { return Ok(()) };
        stata.set_local("table_rows", &rows.join(" "))?;
        stata.set_local("table_columns", &columns.join(" "))?;
        let (matrix, width) = (stata.matrix("table", [rows.len(), columns.len()])?, columns.len());
        values
            .iter()
            .enumerate()
            .try_for_each(|(k, value)| matrix.set(k / width, k % width, *value))
    }
}

/// The names that Stata gives to rows or columns which have none.
pub fn numbered(letter: char, count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("{letter}{number}")).collect()
}
