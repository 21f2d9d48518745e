//! How a column follows from Stata's variables.

use std::cell::Cell;

/// See the module. It is NaN where a variable is missing, unless it says otherwise.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// A product of variables, and of indicators of their levels.
    Product(Vec<(String, Option<u32>)>),
    /// 1 where a variable is not 0.
    Nonzero(String),
    /// 1 where a variable is not missing, and 0 where it is.
    Seen(String),
    /// A variable's logarithm, which is infinite unless it is positive.
    Log(String),
    /// A variable, with this infinity where it is missing.
    Filled(String, f64),
    /// A number for each combination of some variables, which may be strings.
    Labels(Vec<String>),
}

impl Column {
    /// A variable as it is.
    pub fn of(source: &str) -> Self {
        Self::Product(vec![(source.into(), None)])
    }

    /// The variable that it equals, if there is one.
    pub fn plain(&self) -> Option<&str> {
        match self {
            Self::Product(atoms) if atoms.len() == 1 && atoms[0].1.is_none() => Some(&atoms[0].0),
            Self::Labels(sources) if sources.len() == 1 => Some(&sources[0]),
            _ => None,
        }
    }

    /// The variables that it reads.
    pub fn sources(&self) -> Vec<String> {
        match self {
            Self::Product(atoms) => atoms.iter().map(|(source, _)| source.clone()).collect(),
            Self::Nonzero(own) | Self::Seen(own) | Self::Log(own) | Self::Filled(own, _) => {
                vec![own.clone()]
            }
            Self::Labels(sources) => sources.clone(),
        }
    }

    /// Takes the values of one of its [`Self::sources`] into its cells, the first before the others.
    pub(super) fn take<'a>(
        &self,
        source: usize,
        cells: impl Iterator<Item = (&'a Cell<f64>, f64)>,
    ) {
        let unless_missing =
            |value: f64, holds: bool| if value.is_nan() { value } else { holds.into() };
        match self {
            Self::Product(atoms) => cells.for_each(|(out, value)| {
                let level = atoms[source].1.map(f64::from);
                let factor = level.map_or(value, |level| unless_missing(value, value == level));
                out.set(if source == 0 { factor } else { out.get() * factor });
            }),
            Self::Nonzero(_) => {
                cells.for_each(|(out, value)| out.set(unless_missing(value, value != 0.0)));
            }
            Self::Seen(_) => cells.for_each(|(out, value)| out.set(f64::from(!value.is_nan()))),
            Self::Log(_) => cells.for_each(|(out, value)| {
                out.set(if value < 0.0 { f64::NEG_INFINITY } else { value.ln() });
            }),
            Self::Filled(_, fill) => {
                cells.for_each(|(out, value)| out.set(if value.is_nan() { *fill } else { value }));
            }
            Self::Labels(_) => cells.for_each(|(out, value)| out.set(value)),
        }
    }
}
