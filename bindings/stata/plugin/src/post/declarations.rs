//! Stata's factor variables and interactions, as the library's margins must be told of them.

use mills::Declaration;

use crate::failure::{Result, failure};
use crate::model::{Command, Model};
use crate::request::{number, words};
use crate::terms::{Atom, Term};

/// A variable that has a main effect.
pub struct Variable {
    pub source: String,
    /// The base level, if it is a factor that has one.
    pub base: Option<u32>,
    /// Stata's name and the library's for each of its columns, with the column's level.
    pub columns: Vec<(String, String, Option<u32>)>,
}

/// The variables of a model, and how its columns follow from them.
pub struct Structure {
    pub variables: Vec<Variable>,
    pub declarations: Vec<Declaration>,
}

impl Variable {
    pub fn is_factor(&self) -> bool {
        self.base.is_some() || self.columns.iter().any(|(.., level)| level.is_some())
    }
}

fn unsupported(why: String) -> crate::failure::Failure {
    failure!(WrongEstimates, "{why}; use the official `margins`")
}

impl Structure {
    /// `has_treatment` says whether a treatment is a variable of the statistic.
    pub fn of(model: &Model, has_treatment: bool) -> Result<Self> {
        let treatment = model.indicator.as_ref().filter(|_| model.command == Command::Etregress);
        let library_name = |atom: &Atom| match atom.level {
            Some(1) if Some(&atom.source) == treatment => "treated".into(),
            _ => model.library_name(&atom.name()).to_owned(),
        };
        let own =
            treatment.filter(|_| has_treatment).map(|source| Term::parse(&format!("1.{source}")));
        let own = own.transpose()?;
        let terms = || [&model.endogenous, &model.x, &model.z].into_iter().flatten().chain(&own);

        let mut variables: Vec<Variable> = Vec::new();
        for term in terms() {
            let [atom] = &term.atoms[..] else { continue };
            let place =
                variables.iter().position(|own| own.source == atom.source).unwrap_or_else(|| {
                    let base = (Some(&atom.source) == treatment).then_some(0);
                    variables.push(Variable {
                        source: atom.source.clone(),
                        base,
                        columns: Vec::new(),
                    });
                    variables.len() - 1
                });
            let (variable, column) =
                (&mut variables[place], (atom.name(), library_name(atom), atom.level));
            let has_other_kind =
                variable.columns.iter().any(|(.., level)| level.is_some() != atom.level.is_some());
            if has_other_kind
                || (atom.is_base
                    && variable
                        .base
                        .replace(column.2.unwrap_or(0))
                        .is_some_and(|base| Some(base) != column.2))
            {
                return Err(unsupported(format!("`{}` enters the model in two ways", atom.source)));
            }
            if term.is_kept() && !variable.columns.contains(&column) {
                variable.columns.push(column);
            }
        }

        let names = |variable: &Variable| {
            variable.columns.iter().map(|(_, name, _)| name.clone()).collect()
        };
        let factors = variables.iter().filter(|own| own.is_factor() && !own.columns.is_empty());
        let mut declarations: Vec<_> = factors.map(|own| Declaration::Factor(names(own))).collect();
        let mut products: Vec<&str> = Vec::new();
        for term in terms().filter(|term| term.is_kept() && term.atoms.len() > 1) {
            let powers: Vec<_> = term.atoms.iter().map(|atom| (library_name(atom), 1.0)).collect();
            let is_known = |name: &String| {
                variables.iter().flat_map(|own| &own.columns).any(|(_, own, _)| own == name)
            };
            if !powers.iter().all(|(name, _)| is_known(name)) {
                return Err(unsupported(format!("`{}` lacks one of its main effects", term.name)));
            }
            if !products.contains(&&*term.name) {
                products.push(&term.name);
                declarations.push(Declaration::Product {
                    column: term.name.clone(),
                    powers,
                    scale: 1.0,
                });
            }
        }
        Ok(Self { variables, declarations })
    }

    /// The position of the variable that a word names or abbreviates, with any `i.` or `c.`.
    pub fn find(&self, word: &str) -> Result<usize> {
        let name = word.strip_prefix("i.").or(word.strip_prefix("c.")).unwrap_or(word);
        let places = || 0..self.variables.len();
        let longer: Vec<_> =
            places().filter(|&k| self.variables[k].source.starts_with(name)).collect();
        match (places().find(|&k| self.variables[k].source == name), &longer[..]) {
            (Some(place), _) | (None, &[place]) => Ok(place),
            _ => Err(failure!(NotFound, "`{word}` is not a variable of the model")),
        }
    }

    /// Refuses a factor whose levels have nothing to be compared with.
    pub fn check_base(&self, place: usize) -> Result<()> {
        match &self.variables[place] {
            own if own.is_factor() && own.base.is_none() => {
                Err(unsupported(format!("`{}` has no base level", own.source)))
            }
            _ => Ok(()),
        }
    }

    /// Holds variables at the values of `at()`, such as `age=40 g=2`.
    pub fn hold(&mut self, text: &str) -> Result<()> {
        let spaced = text.replace('=', " = ");
        for setting in words(&spaced)?.chunks(3) {
            let (name, value) = match setting {
                [(name, None), ("=", None), (value, None)] => (*name, number(value)),
                [(name, None), ("=", Some(value))] => (*name, number(value)),
                _ => ("", None),
            };
            let value = value.ok_or_else(|| {
                failure!(
                    Syntax,
                    "option `at()` takes one value for each variable, as in `at(age=40 g=2)`"
                )
            })?;
            let variable = &self.variables[self.find(name)?];
            let levels = variable.columns.iter().map(|(.., level)| *level).chain([variable.base]);
            if variable.is_factor() && !levels.flatten().any(|level| f64::from(level) == value) {
                return Err(failure!(Syntax, "{value} is not a level of `{}`", variable.source));
            }
            self.declarations.extend(variable.columns.iter().map(|(_, name, level)| {
                Declaration::Value(
                    name.clone(),
                    level.map_or(value, |level| f64::from(f64::from(level) == value)),
                )
            }));
        }
        Ok(())
    }
}
