//! The columns of a varlist as `fvexpand` names them: `x`, `L.x`, `1b.g`, `2.g#c.x`, `1b.g#co.x`.

use crate::data::Column;
use crate::failure::{Result, failure};

/// One variable in a term.
#[derive(Clone, Debug)]
pub struct Atom {
    /// The variable, after any time-series operators.
    pub source: String,
    /// The level that it indicates, if it is a factor.
    pub level: Option<u32>,
    /// Whether that is the factor's base.
    pub is_base: bool,
    is_omitted: bool,
}

/// A product of atoms.
#[derive(Clone, Debug)]
pub struct Term {
    /// As Stata wrote it.
    pub text: String,
    /// The same without its markers.
    pub name: String,
    pub atoms: Vec<Atom>,
}

/// Checks that text names one variable, perhaps with time-series operators.
pub fn variable(text: &str) -> Result<String> {
    match Atom::parse(text) {
        Some(atom) if atom.source == text => Ok(atom.source),
        _ => Err(failure!(Syntax, "`{text}` is not the name of a variable")),
    }
}

impl Atom {
    fn parse(text: &str) -> Option<Self> {
        let (operators, name) = text.rsplit_once('.').unwrap_or(("", text));
        let after_level = operators.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let level = &operators[..operators.len() - after_level.len()];
        let (markers, lags): (String, String) =
            after_level.chars().partition(|letter| "bnoc".contains(*letter));
        let is_letter =
            |letter: char| !letter.is_ascii() || letter.is_alphanumeric() || letter == '_';
        let is_name =
            name.chars().all(is_letter) && name.starts_with(|first: char| !first.is_ascii_digit());
        let is_lag = |letter: char| "LFDSlfds".contains(letter) || letter.is_ascii_digit();
        (is_name && lags.chars().all(is_lag)).then_some(Self {
            source: if lags.is_empty() { name.into() } else { format!("{lags}.{name}") },
            level: if level.is_empty() { None } else { Some(level.parse().ok()?) },
            is_base: markers.contains('b') && !markers.contains('n'),
            is_omitted: markers.contains('o'),
        })
    }

    /// The atom with a marker. In an interaction, a continuous variable takes a `c`.
    fn written(&self, marker: &str, interacts: bool) -> String {
        let kind =
            self.level.map_or(if interacts { "c" } else { "" }.into(), |own| own.to_string());
        let joint = if self.source.contains('.') || (kind.is_empty() && marker.is_empty()) {
            ""
        } else {
            "."
        };
        format!("{kind}{marker}{joint}{}", self.source)
    }

    /// The name of the term that is this atom alone.
    pub fn name(&self) -> String {
        self.written("", false)
    }
}

impl Term {
    pub fn parse(text: &str) -> Result<Self> {
        let atoms: Option<Vec<_>> = text.split('#').map(Atom::parse).collect();
        let atoms = atoms.ok_or_else(|| failure!(Syntax, "`{text}` is not an expanded term"))?;
        let names: Vec<_> = atoms.iter().map(|atom| atom.written("", atoms.len() > 1)).collect();
        Ok(Self { text: text.into(), name: names.join("#"), atoms })
    }

    pub fn list(texts: Vec<String>) -> Result<Vec<Self>> {
        texts.iter().map(|text| Self::parse(text)).collect()
    }

    /// Whether it has a column in the model. A base or an omitted term only holds a 0 in `e(b)`.
    pub fn is_kept(&self) -> bool {
        !self.atoms.iter().any(|atom| atom.is_omitted)
            && !self.atoms.iter().all(|atom| atom.is_base)
    }

    /// Its text, marked as omitted.
    pub fn omitted(&self) -> String {
        let mark =
            |atom: &Atom| atom.written(if atom.is_base { "b" } else { "o" }, self.atoms.len() > 1);
        self.atoms.iter().map(mark).collect::<Vec<_>>().join("#")
    }

    pub fn column(&self) -> Column {
        Column::Product(self.atoms.iter().map(|atom| (atom.source.clone(), atom.level)).collect())
    }
}

/// The terms that have columns.
pub fn kept(terms: &[Term]) -> impl Iterator<Item = &Term> {
    terms.iter().filter(|term| term.is_kept())
}
