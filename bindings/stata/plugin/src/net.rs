//! `mills elasticnet`: a path of penalised fits, and the one that cross-validation chooses.

use mills::{Covariance, Data, Measure, Options, Path, PathFamily, Penalty, Regressors};

use crate::data::{Column, Frame, Layout, Session, Weight};
use crate::estimate::Estimate;
use crate::failure::{Result, failure, filled};
use crate::model::{Command, equation_names};
use crate::post::{Facts, Separation};
use crate::report::smcl::{self, count, fixed, general};
use crate::report::{Coefficient, Results, Size, Table, numbered};
use crate::request::{Request, choose};
use crate::task::Task;
use crate::terms::{Term, kept};

/// The library's own length of an automatic grid.
const GRID: usize = 100;

/// How a λ is chosen.
enum Selection {
    /// It is the last of the path.
    Last,
    /// By so many folds, drawn with a seed.
    Random(usize, u64),
    /// By the folds in a variable.
    Given(Column),
}

/// See the module.
pub struct Net {
    estimate: Estimate,
    family: PathFamily,
    alpha: f64,
    lambdas: Vec<f64>,
    grid: Option<usize>,
    ratio: Option<f64>,
    /// The variables whose terms have no penalty.
    always: Vec<String>,
    is_standardised: bool,
    selection: Selection,
    measure: Option<Measure>,
    /// Whether to take the largest λ within a standard error of the best.
    has_error_rule: bool,
}

impl Net {
    pub fn parse(request: &mut Request) -> Result<Self> {
        let estimate = Estimate::parse(request)?;
        let model = &estimate.model;
        let family = match model.command {
            Command::Regress => PathFamily::Gaussian,
            Command::Logit => PathFamily::Binomial,
            Command::Poisson => PathFamily::Poisson,
            Command::Mlogit => PathFamily::Multinomial,
            Command::Stcox => PathFamily::Cox,
            other => {
                return Err(failure!(Syntax, "there is no elastic net for `{}`", other.name()));
            }
        };
        let usual = if model.weighs_by(Weight::Probability) {
            model.is_robust()
        } else {
            model.variance.kind == Covariance::Observed
        };
        if !usual || model.base.is_some() {
            return Err(failure!(Syntax, "options `vce()` and `baseoutcome()` not allowed"));
        }
        let (always, seed) = (request.list("always"), request.count("rseed")?);
        if let Some(name) = always.iter().find(|name| {
            model.x.iter().flat_map(|term| &term.atoms).all(|atom| atom.source != **name)
        }) {
            return Err(failure!(NotFound, "`{name}` is in `always()` but not in the model"));
        }
        let selection =
            match (request.flag("nocv"), request.text("foldvar"), request.count("folds")?) {
                (true, None, None) => Selection::Last,
                (false, Some(source), None) => Selection::Given(Column::of(&source)),
                (false, None, folds) => Selection::Random(folds.unwrap_or(10), seed.unwrap_or(0)),
                _ => {
                    return Err(failure!(
                        Syntax,
                        "only one of `folds()`, `foldvar()` and `nocv` is allowed"
                    ));
                }
            };
        let measures = [
            ("DEViance", Measure::Deviance),
            ("mse", Measure::SquaredError),
            ("MISclassification", Measure::Misclassification),
            ("auc", Measure::Auc),
            ("CONCordance", Measure::Concordance),
        ];
        let validates = !matches!(selection, Selection::Last);
        let measure = validates.then(|| request.text("measure")).flatten();
        Ok(Self {
            family,
            alpha: request.number("alpha")?.unwrap_or(0.5),
            lambdas: request.numbers("lambdas")?,
            grid: request.count("grid")?,
            ratio: request.number("ratio")?,
            always,
            is_standardised: !request.flag("nostandardize"),
            selection,
            measure: measure.map(|word| choose("measure", &word, &measures)).transpose()?,
            has_error_rule: validates && request.flag("serule"),
            estimate,
        })
    }

    fn runs(&self) -> Vec<Vec<Column>> {
        let folds = if let Selection::Given(column) = &self.selection {
            vec![column.clone()]
        } else {
            Vec::new()
        };
        self.estimate.model.runs().into_iter().chain([folds]).collect()
    }

    fn path(&self, session: &Session, frame: &Frame) -> Result<Path> {
        let model = &self.estimate.model;
        let mut data = Data { clusters: [None, None], ..model.data(frame)? };
        let x = data.x.take().unwrap_or_default();
        let is_free =
            |term: &Term| term.atoms.iter().all(|atom| self.always.contains(&atom.source));
        let factors: Vec<_> = kept(&model.x).map(|term| f64::from(!is_free(term))).collect();
        let mut penalty = Penalty {
            lambdas: (!self.lambdas.is_empty()).then(|| self.lambdas[..].into()),
            lambda_count: self.grid,
            lambda_ratio: self.ratio,
            factors: (!self.always.is_empty()).then(|| factors[..].into()),
            unstandardised: !self.is_standardised,
            measure: self.measure,
            ..Penalty::default()
        };
        match &self.selection {
            Selection::Last => {}
            Selection::Random(folds, seed) => penalty.random_folds = Some((*folds, *seed)),
            Selection::Given(column) => penalty.folds = Some(frame.column(column).into()),
        }
        let path = session.stoppable(|base| {
            let options = Options { penalty, ..model.options(base) };
            mills::elastic_net(&data, Regressors::Dense(&x), self.family, self.alpha, &options)
        });
        path.map_err(|error| model.explain(error, frame))
    }

    /// The columns of `e(b)` at a step. A term that was not selected is marked as omitted.
    fn coefficients(&self, path: &Path, step: usize, names: &[String]) -> Result<Vec<Coefficient>> {
        let (model, mut values) = (&self.estimate.model, filled(0.0, path.width())?);
        path.coef(step, &mut values)?;
        let prefixes = if names.is_empty() {
            vec![String::new()]
        } else {
            names.iter().map(|name| format!("{name}:")).collect()
        };
        let (mut values, mut all) = (values.into_iter(), Vec::new());
        for prefix in prefixes {
            let constant =
                model.has_constant.then(|| ("_cons".into(), values.next().unwrap_or(0.0)));
            let slopes =
                model.x.iter().map(|term| match term.is_kept().then(|| values.next()).flatten() {
                    Some(0.0) => (term.omitted(), 0.0),
                    value => (term.text.clone(), value.unwrap_or(0.0)),
                });
            all.extend(slopes.chain(constant).map(|(name, value)| Coefficient {
                stripe: format!("{prefix}{name}"),
                value,
                slopes: Vec::new(),
            }));
        }
        Ok(all)
    }

    fn describe(&self, path: &Path, step: usize, results: &mut Results) {
        let steps = path.steps();
        let figure = |name| steps.get(&(step + 1).to_string(), name);
        let figures = [
            ("N", "Number of obs", path.statistic("nobs")),
            ("k_nonzero_sel", "Selected columns", figure("nonzero")),
            ("n_fold", "Folds", path.statistic("folds")),
            ("alpha_sel", "Alpha", Some(self.alpha)),
            ("lambda_sel", "Selected lambda", figure("lambda")),
            ("devratio_sel", "Deviance ratio", figure("explained")),
            ("cv_sel", "CV score", figure("cv")),
        ];
        let mut right = Vec::new();
        for (k, (name, label, value)) in figures.into_iter().enumerate() {
            results.scalar(name, value);
            right.extend(value.map(|value| {
                (
                    label.into(),
                    match k {
                        ..3 => count(value),
                        5 => fixed(value, 4),
                        _ => general(value, 9),
                    },
                )
            }));
        }
        results.scalar("ID_sel", step as f64 + 1.0);
        results.scalar("lambda_cv", path.statistic("lambda_min"));
        results.scalar("lambda_serule", path.statistic("lambda_1se"));
        let title = format!(
            "Elastic net, {}",
            ["linear", "logit", "Poisson", "multinomial logit", "Cox"][self.family as usize]
        );
        let rule = match self.selection {
            Selection::Last => "the last lambda",
            _ if self.has_error_rule => "one-standard-error rule",
            _ => "cross-validation",
        };
        results.hidden(
            "header",
            smcl::quoted(&smcl::header(&[title.clone(), format!("Selection: {rule}")], &right)),
        );
        results.text("title", title);

        let chosen = results.coefficients.iter().filter(|own| own.value != 0.0);
        let chosen: Vec<_> =
            chosen.map(|own| (own.stripe.clone(), vec![general(own.value, 9)])).collect();
        let notes =
            path.notes().iter().map(|note| smcl::note(&self.estimate.model.translate(&note.text)));
        let footer: Vec<_> =
            smcl::table(&["Penalized"], &chosen).into_iter().chain(notes).collect();
        results.hidden("footer", smcl::quoted(&footer));
        let (rows, columns) =
            (numbered('r', path.lambdas().len()), steps.column_names().map(Into::into).collect());
        results.table = Some(Table { name: "path", rows, columns, values: steps.values().into() });
    }
}

impl Task for Net {
    fn sources(&self) -> Vec<String> {
        self.estimate
            .sources()
            .into_iter()
            .chain(self.runs().iter().flatten().flat_map(Column::sources))
            .collect()
    }

    fn size(&self, session: &Session) -> Result<Size> {
        let steps = self.grid.unwrap_or(GRID).min(mills::MAX_LAMBDAS).max(self.lambdas.len());
        Ok(Size { has_covariance: false, table: [steps, 5], ..self.estimate.size(session)? })
    }

    fn run(&self, session: &Session) -> Result<Results> {
        let model = &self.estimate.model;
        // Least squares on few columns reads them twice. Other paths would copy them from a table.
        let is_brief = self.family == PathFamily::Gaussian && model.x.len() <= 500;
        let layout =
            if is_brief { Layout::by_observation(self.runs()) } else { self.runs().into() };
        let frame = Frame::selected(session, layout, model.threads)?.nonempty()?;
        let path = self.path(session, &frame)?;
        if ["missing", "zero_weight"].iter().any(|cause| path.statistic(cause) != Some(0.0)) {
            self.estimate.mark(session, &frame, self.estimate.usability(&frame, &self.runs()))?;
        }
        let chosen = path.statistic(if self.has_error_rule { "step_1se" } else { "step_min" });
        let step = chosen.map_or(path.lambdas().len().saturating_sub(1), |step| step as usize);
        let names = equation_names(session.stata, path.classes())?;

        let mut results = Results::default();
        results.coefficients = self.coefficients(&path, step, &names)?;
        model.describe(&mut results);
        model.classes(path.classes(), None, &names, &mut results);
        let classes = path.classes().into();
        Facts {
            classes,
            base: None,
            sigma: None,
            separation: Separation::None,
            is_penalized: true,
        }
        .post(model, &names, &mut results);
        self.describe(&path, step, &mut results);
        Ok(results)
    }
}
