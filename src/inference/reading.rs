//! Reads rows, old or new, in the coordinates of a fit.

use crate::data::sample::{Equation, Outcome, Purpose, Response, Sample, Unbounded};
use crate::data::{Data, Limit, Matrix};
use crate::engine::runner::Runner;
use crate::error::{Result, ensure_room, error};
use crate::fit::family::{Limits, Target};
use crate::fit::{Fit, PREFIXES, Role};
use crate::options::{Group, Options};
use crate::text::list;

/// The matrix of each equation.
const ROLES: [&str; 2] = ["x", "z"];

/// Which of the caller's views a call reads.
#[derive(Clone, Copy)]
pub struct Needs<'a> {
    /// The equations whose regressors it needs on every row.
    pub equations: &'a [usize],
    /// The limits that it needs.
    pub limits: Limits,
    /// What it reads them for.
    pub purpose: Purpose,
}

/// Refuses a buffer of the wrong length.
pub fn check_buffer(name: &str, len: usize, wanted: Option<usize>) -> Result<()> {
    match wanted {
        Some(wanted) if wanted == len => Ok(()),
        Some(wanted) => {
            Err(error!(Argument, "`{name}` has room for {len} values but needs exactly {wanted}"))
        }
        None => Err(error!(Argument, "the size of `{name}` overflows the address space")),
    }
}

impl Fit {
    /// Runs a call that honours some groups of options, and puts its name on any error.
    pub(super) fn after<T>(
        &self,
        name: &str,
        options: &Options,
        honoured: &[Group],
        body: impl FnOnce(&Runner) -> Result<T>,
    ) -> Result<T> {
        let room = (1 << 17) + 4 * size_of_val(&self.vcov[..]);
        let outcome = options
            .check(honoured)
            .and_then(|()| ensure_room(room))
            .and_then(|()| body(&Runner::new(options)));
        outcome.map_err(|error| error.within(name))
    }

    /// The target of this name, or the default.
    pub(super) fn target(&self, name: Option<&str>) -> Result<&'static Target> {
        let found =
            self.family.targets.iter().find(|target| name.is_none_or(|name| name == target.name));
        found.ok_or_else(|| {
            let (name, known) = (list(name.as_slice()), list(&self.targets().collect::<Vec<_>>()));
            error!(Argument, "{} has no target {name}; it has {known}", self.family.name())
        })
    }

    /// The caller's names of an equation's columns.
    pub(super) fn column_names(&self, equation: usize) -> impl Iterator<Item = &str> {
        let own = self
            .parameters
            .iter()
            .filter(move |parameter| parameter.role == Role::Coefficient(equation));
        let names = own.map(move |parameter| {
            parameter.name.strip_prefix(PREFIXES[equation]).unwrap_or(&parameter.name)
        });
        names.skip(self.working.chart.linear[equation].0.first())
    }

    fn check_columns(&self, equation: usize, matrix: &Matrix) -> Result<()> {
        let (role, cols) = (ROLES[equation], self.column_names(equation).count());
        if matrix.cols() != cols {
            return Err(error!(
                Argument,
                "`{role}` has {} columns but the fit has {cols}",
                matrix.cols()
            ));
        }
        for (col, own) in
            self.column_names(equation).enumerate().filter(|_| self.origin.named[equation])
        {
            if let Some(name) = matrix.name(col).filter(|name| *name != own) {
                let (name, own) = (list(&[name]), list(&[own]));
                return Err(error!(
                    Argument,
                    "column {} of `{role}` is {name} but was {own} in the fit",
                    col + 1
                ));
            }
        }
        Ok(())
    }

    /// The caller's limit, or else the fit's.
    fn limit<'a>(&self, name: &str, given: &Limit<'a>) -> Result<Limit<'a>> {
        match (given, self.statistic(name)) {
            (Limit::None, None) => Ok(Limit::None),
            (_, None) => Err(error!(Argument, "this model has no limits")),
            (Limit::None, Some(fixed)) if !fixed.is_nan() => Ok(Limit::Fixed(fixed)),
            (Limit::None, _) => Err(error!(
                Argument,
                "the fit's {name} limit varies by row, so the data need one too"
            )),
            (given, _) => Ok(given.clone()),
        }
    }

    /// The views that a call reads, checked against the fit and completed from it.
    ///
    /// With an outcome, rows are screened as the estimator screened them. A matrix that is not
    /// needed and not given is replaced by zeros.
    pub(super) fn complete<'a>(
        &self,
        given: &Data<'a>,
        needs: Needs,
        options: &Options,
    ) -> Result<Data<'a>> {
        let (mut data, selects) = (given.clone(), self.family.response == Response::Selected);
        if needs.purpose == Purpose::Predicting {
            (data.y, data.weights, data.clusters) = (None, None, [None, None]);
        }
        let screens = data.y.is_some();
        if !screens {
            data.indicator = None;
        }
        let reads = |equation: usize| {
            equation < self.origin.named.len() && (screens || needs.equations.contains(&equation))
        };
        let lacking = [
            (needs.purpose == Purpose::Fitting && !screens, "`y` was not given"),
            (screens && selects && data.indicator.is_none(), "`y` was given without `selected`"),
            (
                !selects && (given.indicator.is_some() || given.z.is_some()),
                "this model has no selection equation",
            ),
            (reads(0) && data.x.is_none(), "`x` was not given"),
            (reads(1) && data.z.is_none(), "`z` was not given"),
            (
                reads(0) && self.origin.offset && data.offset.is_none(),
                "the fit has an offset, so the data need one too",
            ),
            (
                !self.origin.offset && data.offset.is_some(),
                "the data have an offset but the fit has none",
            ),
            (
                needs.purpose == Purpose::Averaging
                    && self.origin.weights.is_some()
                    && data.weights.is_none(),
                "the fit has weights, so the data need them too; give ones for a plain average",
            ),
        ];
        if let Some((_, why)) = lacking.iter().find(|(wrong, _)| *wrong) {
            return Err(error!(Argument, "{why}"));
        }

        let rows = if reads(0) { &data.x } else { &data.z }.as_ref().map_or(0, Matrix::rows);
        for (equation, matrix) in
            [&mut data.x, &mut data.z].into_iter().enumerate().take(self.origin.named.len())
        {
            match matrix.as_ref().filter(|_| reads(equation)) {
                Some(matrix) => self.check_columns(equation, matrix)?,
                None => {
                    *matrix = Some(Matrix::strided(
                        &[0.0],
                        [rows, self.column_names(equation).count()],
                        [0, 0],
                    )?)
                }
            }
        }
        data.offset = data.offset.filter(|_| reads(0));
        [data.lower, data.upper] = match (needs.limits, options.range) {
            (Limits::Range, Some(_)) if screens => {
                return Err(error!(
                    Argument,
                    "a range cannot screen `y` as the fit did; leave `y` out of the data"
                ));
            }
            (Limits::Range, Some(range)) => range.map(Limit::Fixed),
            (Limits::Range, None) => {
                return Err(error!(Option, "this target needs the option `range`"));
            }
            (_, Some(_)) => {
                return Err(error!(
                    Option,
                    "the option `range` applies only to `probability_in_range`"
                ));
            }
            (Limits::None, None) if !screens && self.family.outcome.reads_limits() => {
                [Limit::None, Limit::None]
            }
            _ => [self.limit("lower", &given.lower)?, self.limit("upper", &given.upper)?],
        };
        Ok(data)
    }

    /// A sample of [`Self::complete`] data, with the fit's working columns.
    pub(super) fn sample<'a>(&self, data: &'a Data<'a>, needs: Needs) -> Result<Sample<'a>> {
        let (screens, family) = (data.y.is_some(), self.family);
        let mut equations = Vec::new();
        for (number, ((basis, _), matrix)) in
            self.working.chart.linear.iter().zip([&data.x, &data.z]).enumerate()
        {
            let needed = needs.equations.contains(&number);
            let response = match (number, family.response) {
                (0, Response::Selected)
                    if !screens || (needed && needs.purpose != Purpose::Fitting) =>
                {
                    Response::Continuous
                }
                (0, response) => response,
                _ => Response::Binary,
            };
            let mut equation =
                Equation::new(matrix.as_ref(), ROLES[number], response, basis.has_intercept())?;
            equation.basis = basis.clone();
            if needed || screens {
                equation.separations.clone_from(&self.origin.separations[number]);
            }
            equations.push(equation);
        }
        let outcome: &dyn Outcome = match (screens, family.outcome.reads_limits()) {
            (true, _) => family.outcome,
            (false, true) => &Unbounded { limits: true },
            (false, false) => &Unbounded { limits: false },
        };
        Sample::new(data, needs.purpose, outcome, equations)
    }
}
