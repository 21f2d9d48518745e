//! What a fit's parameters are called.

use std::borrow::Cow;

use super::{Family, Fit, Parameter, Role, State};
use crate::data::equation::Equation;
use crate::data::outcome::Classes;
use crate::engine::chain::Chain;
use crate::engine::parameters::{Ancillary, Chart};
use crate::text::exact;

/// The role of each natural parameter.
pub fn roles(chart: &Chart) -> impl Iterator<Item = Role> {
    let coefficients = chart.linear.iter().enumerate().flat_map(|(index, (basis, _))| {
        let count = basis.terms() - basis.first() + usize::from(chart.shows_constant(index));
        std::iter::repeat_n(Role::Coefficient(index), count)
    });
    coefficients.chain(chart.ancillaries().map(Role::Ancillary))
}

/// What comes before the names of a linear index's coefficients.
fn prefix(family: &Family, chart: &Chart, classes: &Classes, index: usize) -> Cow<'static, str> {
    match classes.others().nth(index) {
        Some(label) if chart.ancillaries().next().is_none() => format!("{}:", exact(label)).into(),
        _ => family.equations[index].prefix.into(),
    }
}

impl Equation<'_> {
    fn state(&self, term: usize) -> State {
        match self.separating.iter().find(|(own, _)| *own == term) {
            Some((_, sign)) => State::separating(*sign),
            None if self.basis.kept().binary_search(&term).is_ok() => State::Estimated,
            None => State::Collinear,
        }
    }
}

impl State {
    pub(crate) fn is_separating(self) -> bool {
        matches!(self, Self::SeparatesUp | Self::SeparatesDown)
    }

    /// That of a parameter which runs to the infinity of this sign.
    pub(super) fn separating(sign: f64) -> Self {
        if sign > 0.0 { Self::SeparatesUp } else { Self::SeparatesDown }
    }
}

/// The natural parameters of a model on a sample.
pub(super) fn parameters(family: &Family, chain: &Chain, chart: &Chart) -> Vec<Parameter> {
    let mut parameters = Vec::with_capacity(chart.len());
    for index in 0..chart.linear.len() {
        let (equation, prefix) =
            (chain.equation(index), prefix(family, chart, &chain.sample.classes, index));
        let first = equation.basis.first() - usize::from(chart.shows_constant(index));
        parameters.extend((first..equation.basis.terms()).map(|term| {
            let mut name = equation.name(term);
            name.insert_str(0, &prefix);
            Parameter { name, state: equation.state(term), role: Role::Coefficient(index) }
        }));
    }
    // Cut points count from 1, and the parameters of two regimes from 0.
    let kinds = chart.ancillaries();
    parameters.extend(kinds.clone().enumerate().map(|(place, kind)| {
        let count = |end: usize| kinds.clone().take(end).filter(|own| *own == kind).count();
        let name = match kind {
            Ancillary::Cut => format!("{}{}", kind.name(), count(place) + 1),
            _ if count(usize::MAX) > 1 => format!("{}{}", kind.name(), count(place)),
            _ => kind.name().into(),
        };
        Parameter { name, state: State::Estimated, role: Role::Ancillary(kind) }
    }));
    parameters
}

impl Fit {
    /// The caller's names of a linear index's columns.
    pub(crate) fn column_names(&self, index: usize) -> impl Iterator<Item = &str> {
        let chart = &self.working.chart;
        let prefix = prefix(self.family, chart, &self.origin.classes, index);
        let own = self.parameters.iter().filter(move |own| own.role == Role::Coefficient(index));
        let names = own.map(move |own| own.name.strip_prefix(&*prefix).unwrap_or(&own.name));
        names.skip(usize::from(chart.shows_constant(index)))
    }
}
