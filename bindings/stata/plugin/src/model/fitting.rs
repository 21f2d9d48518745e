//! From a model and its columns to the library's fit.

use mills::{Base, Data, Fit, Limit, MAX_CLASSES, Matrix, Options};

use super::Command::*;
use super::{Bound, Method, Model, OPEN};
use crate::data::{Column, Frame, Layout, Session, Weight};
use crate::failure::{Code, Failure, Result, failure};
use crate::terms::{Term, kept};

fn columns(terms: &[Term]) -> Vec<Column> {
    kept(terms).map(Term::column).collect()
}

impl Model {
    /// The outcome as the library reads it. Stata takes any value but 0 for a success.
    fn outcome(&self) -> Option<Column> {
        match self.command {
            Intreg => None,
            Probit | Logit | Heckprobit => Some(Column::Nonzero(self.y[0].clone())),
            _ => Some(Column::of(&self.y[0])),
        }
    }

    fn indicator_column(&self) -> Option<Column> {
        match (self.command, &self.indicator) {
            (Heckman | Heckprobit, None) => Some(Column::Seen(self.y[0].clone())),
            (Heckman | Heckprobit, Some(source)) => Some(Column::Nonzero(source.clone())),
            (_, source) => source.as_deref().map(Column::of),
        }
    }

    /// A missing limit is no limit, but the official truncreg drops its row.
    fn limit_column(&self, end: usize) -> Option<Column> {
        self.bounds[end].column(if self.command == Truncreg { f64::NAN } else { OPEN[end] })
    }

    /// The failures, and the times of entry, that `stset` made.
    pub fn spell_columns(&self) -> Option<[Column; 2]> {
        self.spells.as_ref().map(|_| ["_d", "_t0"].map(Column::of))
    }

    /// Each way of clustering, the strata, and the subjects.
    pub fn label_columns(&self) -> [Option<Column>; 4] {
        let (clusters, spells) = (&self.variance.clusters, self.spells.as_ref());
        let single = |source: Option<&String>| source.map(|own| Column::Labels(vec![own.clone()]));
        let strata = spells
            .filter(|own| !own.strata.is_empty())
            .map(|own| Column::Labels(own.strata.clone()));
        [
            single(clusters.first()),
            single(clusters.get(1)),
            strata,
            single(spells.and_then(|own| own.id.as_ref())),
        ]
    }

    /// The columns that a prediction reads.
    pub fn regressor_runs(&self) -> Vec<Vec<Column>> {
        let treatment =
            self.indicator_column().filter(|_| matches!(self.command, Etregress | Switching));
        let singles = self.offset.iter().cloned().chain(treatment).map(|column| vec![column]);
        [&self.x, &self.endogenous, &self.z]
            .map(|terms| columns(terms))
            .into_iter()
            .chain(singles)
            .collect()
    }

    /// Those that a fit reads.
    pub fn runs(&self) -> Vec<Vec<Column>> {
        let singles =
            [self.outcome(), self.indicator_column(), self.limit_column(0), self.limit_column(1)]
                .into_iter()
                .chain(self.label_columns())
                .flatten()
                .chain(self.spell_columns().into_iter().flatten())
                .chain(self.weighting.iter().map(|weighting| weighting.column.clone()))
                .chain(self.variance.lags.iter().map(|(_, time, _)| Column::of(time)));
        let runs = self.regressor_runs().into_iter().chain([columns(&self.instruments)]);
        runs.chain(singles.map(|column| vec![column])).collect()
    }

    /// How to store [`Self::runs`] and some `more` columns. The library reads columns a twentieth
    /// faster than observations, which repays their slower copy only in the longest fits.
    pub fn layout(&self, more: Vec<Column>) -> Layout {
        let runs: Vec<_> =
            self.runs().into_iter().chain(more.into_iter().map(|own| vec![own])).collect();
        match (self.command, self.method) {
            (Heckprobit | Switching, Method::Likelihood) => runs.into(),
            _ => Layout::by_observation(runs),
        }
    }

    /// The variables behind [`Self::runs`].
    pub fn sources(&self) -> Vec<String> {
        self.runs().iter().flatten().flat_map(Column::sources).collect()
    }

    /// What the library is to call a term. It keeps the name `treated` for a treatment.
    pub fn library_name<'a>(&self, name: &'a str) -> &'a str {
        if name == "treated" && self.command == Etregress { "c.treated" } else { name }
    }

    fn matrix<'a>(&self, frame: &'a Frame, terms: &'a [Term]) -> Result<Matrix<'a>> {
        frame.matrix(
            &columns(terms),
            kept(terms).map(|term| self.library_name(&term.name)).collect(),
        )
    }

    /// The views of [`Self::regressor_runs`].
    pub fn regressors<'a>(&'a self, frame: &'a Frame) -> Result<Data<'a>> {
        let view = |column: &Column| frame.column(column).into();
        let treatment =
            self.indicator_column().filter(|_| matches!(self.command, Etregress | Switching));
        if let Some(log @ Column::Log(source)) = &self.offset
            && frame.column(log).iter().any(|value| value.is_infinite())
        {
            return Err(failure!(BadData, "the exposure `{source}` must be greater than 0"));
        }
        Ok(Data {
            x: Some(self.matrix(frame, &self.x)?),
            endogenous: (self.command == Ivregress)
                .then(|| self.matrix(frame, &self.endogenous))
                .transpose()?,
            z: self.command.has_z().then(|| self.matrix(frame, &self.z)).transpose()?,
            indicator: treatment.as_ref().map(view),
            offset: self.offset.as_ref().map(view),
            ..Data::default()
        })
    }

    /// The views of [`Self::runs`].
    pub fn data<'a>(&'a self, frame: &'a Frame) -> Result<Data<'a>> {
        let view = |column: Column| frame.column(&column).into();
        let [lower, upper] = [0, 1].map(|end| match (&self.bounds[end], self.limit_column(end)) {
            (_, Some(column)) => Limit::PerRow(view(column)),
            (Bound::Number(value), _) => Limit::Fixed(*value),
            (Bound::Extreme, _) => {
                let y = frame.column(&Column::of(&self.y[0])).iter().copied();
                Limit::Fixed(y.fold(OPEN[1 - end], [f64::min, f64::max][end]))
            }
            _ => Limit::None,
        });
        let [first, second, strata, _] = self.label_columns().map(|column| column.map(view));
        let (event, entry) = self.spell_columns().map(Into::into).unzip();
        let is_delayed = |entry: &Column| frame.column(entry).iter().any(|time| *time != 0.0);
        Ok(Data {
            y: self.outcome().map(view),
            instruments: (self.command == Ivregress)
                .then(|| self.matrix(frame, &self.instruments))
                .transpose()?,
            indicator: self.indicator_column().map(view),
            lower,
            upper,
            event: event.map(view),
            entry: entry.filter(is_delayed).map(view),
            strata,
            weights: self.weighting.as_ref().map(|weighting| weighting.view(frame)).transpose()?,
            clusters: [first, second],
            ..self.regressors(frame)?
        })
    }

    /// The values of an outcome with classes, on the observations that are selected.
    pub fn outcomes(&self, session: &Session) -> Result<Vec<f64>> {
        if !self.command.has_classes() {
            return Ok(Vec::new());
        }
        let weights = self.weighting.as_ref().and_then(|weighting| weighting.column.plain());
        let values = session.distinct(&self.y[0], weights, MAX_CLASSES)?;
        if values.len() > MAX_CLASSES {
            return Err(failure!(BadData, "`{}` has more than {MAX_CLASSES} values", self.y[0]));
        }
        Ok(values)
    }

    /// Lags count observations in the library, so these must be consecutive in time.
    fn check_times(&self, frame: &Frame) -> Result<()> {
        let Some((_, time, step)) = &self.variance.lags else { return Ok(()) };
        let times = frame.column(&Column::of(time));
        match times.array_windows().position(|[before, time]| time - before != *step) {
            Some(row) => Err(failure!(
                Other,
                "`vce(hac)` needs one series, sorted by `{time}` and without gaps, but observation \
                 {} does not follow the one before",
                frame.rows[row + 1]
            )),
            None => Ok(()),
        }
    }

    /// The library's settings, but for those that only some fits take.
    pub fn options<'a>(&self, base: Options<'a>) -> Options<'a> {
        Options {
            threads: self.threads,
            tolerance: self.tolerance,
            max_iterations: self.iterations,
            no_intercept: !(self.has_constant
                || self.command.is_ordered()
                || self.command == Stcox),
            ties: self.spells.as_ref().and_then(|spells| spells.ties),
            ..base
        }
    }

    /// Start values that leave all but each rho to the library.
    fn start(&self) -> Vec<f64> {
        let outcome = kept(&self.x).count()
            + usize::from(self.has_constant)
            + usize::from(self.command == Etregress);
        let sigmas = if self.command == Heckprobit { 0 } else { self.rhos() };
        let free = self.rhos() * outcome + kept(&self.z).count() + 1 + sigmas;
        std::iter::repeat_n(f64::NAN, free).chain(self.start_rho.iter().copied()).collect()
    }

    pub fn fit(&self, session: &Session, frame: &Frame) -> Result<Fit> {
        self.check_times(frame)?;
        let (data, start) = (&self.data(frame)?, self.start());
        let usual_base = (self.command == Mlogit).then_some(Base::MostFrequent);
        let fit = session.stoppable(|base| {
            let options = &Options {
                covariance: Some(self.variance.kind),
                lags: self.variance.lags.as_ref().map(|(lags, ..)| *lags),
                large_sample: !self.variance.is_adjusted,
                base: self.base.map(Base::Label).or(usual_base),
                start: (!self.start_rho.is_empty()).then(|| start[..].into()),
                ..self.options(base)
            };
            let estimator = match (self.command, self.method, self.distribution()) {
                (.., Some(distribution)) => return mills::aft(data, distribution, options),
                (Tobit, ..) => mills::tobit,
                (Truncreg, ..) => mills::truncreg,
                (Intreg, ..) => mills::intreg,
                (Heckman, Method::Likelihood, _) => mills::heckman,
                (Heckman, ..) => mills::heckman_twostep,
                (Heckprobit, ..) => mills::heckprobit,
                (Etregress, Method::Likelihood, _) => mills::treatment,
                (Etregress, Method::TwoSteps, _) => mills::treatment_twostep,
                (Etregress, ..) => mills::treatment_iv,
                (Switching, Method::Likelihood, _) => mills::switching,
                (Switching, ..) => mills::switching_twostep,
                (Probit, ..) => mills::probit,
                (Logit, ..) => mills::logit,
                (Mlogit, ..) => mills::mlogit,
                (Ologit, ..) => mills::ologit,
                (Oprobit, ..) => mills::oprobit,
                (Poisson, ..) => mills::poisson,
                (Regress, ..) => mills::ols,
                (Ivregress, ..) => mills::iv,
                (Stcox | Streg, ..) => mills::cox,
            };
            estimator(data, options)
        });
        fit.map_err(|error| self.explain(error, frame))
    }

    /// The library's text, with Stata's names for what it speaks of.
    pub fn translate(&self, text: &str) -> String {
        let indicator = self.indicator.as_deref().unwrap_or("selected");
        let roles = [
            ("y", &*self.y[0]),
            ("selected", indicator),
            ("treated", indicator),
            ("time", "_t"),
            ("event", "_d"),
            ("entry", "_t0"),
            ("const", "_cons"),
        ];
        let terms =
            || [&self.x, &self.z, &self.endogenous, &self.instruments].into_iter().flatten();
        let rename = |(number, part): (usize, &str)| {
            let is_role = number % 2 == 1 && terms().all(|term| term.name != part);
            roles
                .iter()
                .find(|(role, _)| is_role && *role == part)
                .map_or(part, |(_, name)| name)
                .to_owned()
        };
        let text = text.split('`').enumerate().map(rename).collect::<Vec<_>>().join("`");
        text.replace("start values that are NaN but for", "the option `startrho()` with")
    }

    /// The library's failure, with the code that the official command would give.
    pub fn explain(&self, error: mills::Error, frame: &Frame) -> Failure {
        let is_perfect =
            matches!(self.command, Probit | Logit) && error.kind() == mills::ErrorKind::NoMaximum;
        let Failure { code, message } = frame.locate(error);
        let is_empty = ["no row can be used", "must take both 0 and 1"]
            .iter()
            .any(|cause| message.contains(cause));
        Failure {
            code: if is_perfect || is_empty { Code::NoObservations } else { code },
            message: self.translate(&message),
        }
    }

    /// The mean of importance weights over some rows, or 1 for any other kind.
    pub fn mean_weight(&self, frame: &Frame, counts: impl Fn(usize) -> bool) -> f64 {
        let Some(weighting) = self.weighting.as_ref().filter(|own| own.kind == Weight::Importance)
        else {
            return 1.0;
        };
        let weights =
            frame.column(&weighting.column).iter().enumerate().filter(|(row, _)| counts(*row));
        let (sum, rows) =
            weights.fold((0.0, 0.0), |(sum, rows), (_, weight)| (sum + weight, rows + 1.0));
        sum / rows
    }

    /// What the library's covariance is multiplied by, for importance weights with this mean.
    pub fn covariance_scale(&self, mean_weight: f64) -> f64 {
        if self.is_robust() { 1.0 } else { mean_weight.recip() }
    }
}
