//! `mills margins`: the library's marginal effects, with analytic errors.

use mills::{Effect, Options, Test};

use super::Fitted;
use super::declarations::Structure;
use super::statistics::Choice;
use crate::data::{Column, Frame, Session, Weight};
use crate::failure::{Result, failure};
use crate::model::Command;
use crate::report::smcl::{self, count, fixed, general};
use crate::report::{Coefficient, Results, Size, Table};
use crate::request::Request;
use crate::task::Task;
use crate::terms::{Term, kept};

/// The rows of `r(table)`, which are the library's columns.
const FIGURES: [&str; 6] = ["b", "se", "z", "pvalue", "ll", "ul"];

/// See the module.
pub struct Margins {
    fitted: Fitted,
    choice: Choice,
    structure: Structure,
    effect: Effect,
    /// The variables that were asked for, by their positions in the structure.
    wanted: Vec<usize>,
    /// Whether that was all of them, so that those which the statistic does not use are left out.
    wants_all: bool,
    at: Option<String>,
    at_means: bool,
    level: f64,
}

/// A name, and its [`FIGURES`].
type Row = (String, [f64; 6]);

impl Margins {
    pub fn parse(request: &mut Request) -> Result<Self> {
        let fitted = Fitted::parse(request)?.unpenalized("mills margins")?;
        let choice = fitted.choose(&request.text("predict").unwrap_or_default())?;
        let Some((target, _)) = choice.target(&fitted, 0).filter(|_| !choice.is_as_if) else {
            return Err(failure!(
                Syntax,
                "`mills margins` lacks this statistic; use the official `margins`"
            ));
        };
        let mut structure = Structure::of(&fitted.model, target == "latent_mean")?;
        let at = request.text("at");
        structure.hold(at.as_deref().unwrap_or_default())?;

        let kinds = [
            (Effect::Level, request.list("levels")),
            (Effect::Derivative, request.list("dydx")),
            (Effect::Elasticity, request.list("eyex")),
            (Effect::OfLog, request.list("eydx")),
            (Effect::ByLog, request.list("dyex")),
        ];
        let mut given = kinds.into_iter().filter(|(_, words)| !words.is_empty());
        let (effect, words) = given.next().unwrap_or((Effect::Level, Vec::new()));
        if given.next().is_some() {
            return Err(failure!(
                Syntax,
                "give only one of a list of factors, `dydx()`, `eyex()`, `eydx()` and `dyex()`"
            ));
        }
        let wants_all =
            effect != Effect::Level && words.iter().any(|word| word == "*" || word == "_all");
        let wanted: Vec<_> = match wants_all {
            true => (0..structure.variables.len()).collect(),
            false => words.iter().map(|word| structure.find(word)).collect::<Result<_>>()?,
        };
        for &place in &wanted {
            structure.check_base(place)?;
            match (
                effect,
                structure.variables[place].is_factor(),
                &structure.variables[place].source,
            ) {
                (Effect::Level, false, name) => {
                    return Err(failure!(Syntax, "`{name}` is not a factor of the model"));
                }
                (Effect::Elasticity | Effect::ByLog, true, name) => {
                    return Err(failure!(Syntax, "the factor `{name}` has no logarithm"));
                }
                _ => {}
            }
        }
        let (at_means, level) = (request.flag("atmeans"), request.level()?);
        Ok(Self { fitted, choice, structure, effect, wanted, wants_all, at, at_means, level })
    }

    /// The outcomes that each get their own margins.
    fn classes(&self) -> Vec<usize> {
        match self.choice.class {
            None if self.choice.is_per_class(&self.fitted) => {
                (0..self.fitted.facts.classes.len()).collect()
            }
            class => vec![class.unwrap_or(0)],
        }
    }

    /// The rows that were asked for, out of the library's table.
    fn pick(&self, table: &mills::Table) -> Vec<Row> {
        let names: Vec<_> = table.row_names().collect();
        let width = table.column_names().len();
        let figures = |place: usize| std::array::from_fn(|k| table.values()[place * width + k]);
        let place = |name: &str| names.iter().position(|own| own == name);
        if self.effect == Effect::Level && self.wanted.is_empty() {
            return vec![("_cons".into(), figures(0))];
        }
        let mut rows = Vec::new();
        for variable in self.wanted.iter().map(|&place| &self.structure.variables[place]) {
            let places: Vec<_> = variable.columns.iter().map(|(_, name, _)| place(name)).collect();
            let first = places.iter().flatten().min();
            // What the statistic does not depend on has no effect, and leaves its level as it is.
            let unmoved = if self.effect == Effect::Level {
                figures(0)
            } else {
                [0.0, f64::NAN, f64::NAN, f64::NAN, f64::NAN, f64::NAN]
            };
            if first.is_none() && self.wants_all {
                continue;
            }
            let own = variable.columns.iter().zip(&places);
            let mut own: Vec<_> = own
                .map(|((name, _, level), place)| {
                    (*level, name.clone(), place.map_or(unmoved, figures))
                })
                .collect();
            // The library puts a factor's base just before its other levels.
            if let (Effect::Level, Some(base)) = (self.effect, variable.base) {
                let name = format!(
                    "{base}{}{}",
                    if variable.source.contains('.') { "" } else { "." },
                    variable.source
                );
                own.push((Some(base), name, first.map_or(unmoved, |first| figures(first - 1))));
            }
            own.sort_by_key(|(level, ..)| *level);
            rows.extend(own.into_iter().map(|(_, name, figures)| (name, figures)));
        }
        rows
    }

    /// The observations that count. One that is not selected may lack the outcome's regressors.
    fn observations(&self, frame: &Frame) -> f64 {
        let (model, target) = (&self.fitted.model, self.choice.statistic.target);
        let reads_x = matches!(model.command, Command::Heckman | Command::Heckprobit)
            && !["probability_selected", "selection_index", "mills_ratio"].contains(&target);
        let needed =
            [kept(&model.x).map(Term::column).collect(), Vec::from_iter(model.offset.clone())];
        let is_complete = frame.completeness(if reads_x { &needed } else { &[] });
        let repeats = model.weighting.as_ref().filter(|own| own.kind == Weight::Frequency);
        let repeats = repeats.map(|own| frame.column(&own.column));
        let rows = (0..frame.rows.len()).filter(|&row| is_complete(row));
        rows.map(|row| repeats.map_or(1.0, |own| own[row])).sum()
    }

    fn report(&self, observations: f64, rows: Vec<Row>) -> Results {
        let (model, mut results) = (&self.fitted.model, Results::default());
        let title = match (self.effect, self.at_means) {
            (Effect::Level, false) => "Predictive margins",
            (Effect::Level, true) => "Adjusted predictions",
            (_, false) => "Average marginal effects",
            (_, true) => "Conditional marginal effects",
        };
        let mut left =
            vec![title.into(), format!("Expression: {{res}}{}", self.choice.statistic.label)];
        left.extend(self.at.iter().map(|at| format!("At: {{res}}{}", smcl::escape(at))));
        left.extend(self.at_means.then(|| "Other variables are at their means".into()));
        let has_t = model.command.is_least_squares() && model.variance.is_adjusted;
        let interval = format!("[{}% Conf.", general(100.0 * self.level, 7));
        let name = ["dy/dx", "ey/ex", "ey/dx", "dy/ex", "Margin"][self.effect as usize];
        let [statistic, p] = if has_t { ["t", "P>|t|"] } else { ["z", "P>|z|"] };
        let cells = |(name, [b, se, z, p, lower, upper]): &Row| {
            (
                name.clone(),
                vec![
                    general(*b, 9),
                    general(*se, 9),
                    fixed(*z, 2),
                    fixed(*p, 3),
                    general(*lower, 9),
                    general(*upper, 9),
                ],
            )
        };
        let table = smcl::table(
            &[name, "Std. Err.", statistic, p, &interval, "Interval]"],
            &rows.iter().map(cells).collect::<Vec<_>>(),
        );
        let header = smcl::header(&left, &[("Number of obs".into(), count(observations))]);
        results.lines = [vec![String::new()], header, vec![String::new()], table].concat();
        if self.effect != Effect::Level
            && self.wanted.iter().any(|&own| self.structure.variables[own].is_factor())
        {
            results.lines.push(smcl::note(
                "For the level of a factor, the effect is the change from its base.",
            ));
        }
        if rows.iter().any(|(_, [b, ..])| b.is_nan()) {
            results.lines.push(smcl::note(
                "A dot marks what is not estimable, because a coefficient was omitted.",
            ));
        }

        results.scalar("N", observations);
        results.text("title", title);
        let values = (0..FIGURES.len())
            .flat_map(|k| rows.iter().map(move |(_, figures)| figures[k]))
            .collect();
        let mut figures = FIGURES.map(String::from);
        figures[2] = statistic.into();
        let columns = rows.iter().map(|(name, _)| name.clone()).collect();
        results.table = Some(Table { name: "table", rows: figures.into(), columns, values });
        let coefficient =
            |(stripe, [value, ..]): Row| Coefficient { stripe, value, slopes: Vec::new() };
        results.coefficients = rows.into_iter().map(coefficient).collect();
        results
    }
}

/// The same figures for a variance that is so many times the library's.
fn rescale([b, se, z, _, lower, upper]: [f64; 6], scale: f64) -> [f64; 6] {
    let test = Test {
        name: "".into(),
        title: "".into(),
        statistic: z * z / scale,
        df: 1.0,
        df2: f64::INFINITY,
    };
    let stretch = scale.sqrt();
    [b, se * stretch, z / stretch, test.p(), b + (lower - b) * stretch, b + (upper - b) * stretch]
}

impl Task for Margins {
    fn sources(&self) -> Vec<String> {
        self.fitted
            .sources()
            .into_iter()
            .chain(self.choice.columns().iter().flat_map(Column::sources))
            .collect()
    }

    fn size(&self, _: &Session) -> Result<Size> {
        let each =
            self.wanted.iter().map(|&place| self.structure.variables[place].columns.len() + 1);
        let rows = each.sum::<usize>().max(1) * self.classes().len();
        Ok(Size { parameters: rows, table: [FIGURES.len(), rows], ..Size::default() })
    }

    fn run(&self, session: &Session) -> Result<Results> {
        let (Fitted { model, facts, names }, weighting) =
            (&self.fitted, self.fitted.model.weighting.as_ref());
        let (mut frame, fit) = self.fitted.refit(session, self.choice.columns())?;

        let scale = model.covariance_scale(model.mean_weight(&frame, |_| true));
        let rows = session.list(session.selected())?;
        if *rows != *frame.rows {
            drop(frame);
            let singles =
                weighting.map(|own| own.column.clone()).into_iter().chain(self.choice.columns());
            let runs: Vec<_> =
                model.regressor_runs().into_iter().chain(singles.map(|own| vec![own])).collect();
            frame = Frame::listed(session, rows, runs, model.threads)?.nonempty()?;
        }
        let mut data = self.choice.data(model, &frame)?;
        data.weights = weighting.map(|own| own.view(&frame)).transpose()?;

        let declarations = self.structure.declarations.clone();
        let margins = mills::Margins { effect: self.effect, at_means: self.at_means, declarations };
        let (classes, mut rows) = (self.classes(), Vec::new());
        for &class in &classes {
            let (target, range) = self.choice.target(&self.fitted, class).unwrap_or_default();
            let (threads, level) = (model.threads, Some(self.level));
            let table = session.stoppable(|base| {
                fit.margins(
                    &data,
                    Some(&target),
                    &margins,
                    &Options { threads, level, range, ..base },
                )
            });
            let prefix = match names.get(class) {
                _ if classes.len() == 1 => String::new(),
                Some(name) => format!("{name}:"),
                None if facts.classes[class].fract() == 0.0 && facts.classes[class] >= 0.0 => {
                    format!("{}:", facts.classes[class])
                }
                None => format!("_eq_{}:", class + 1),
            };
            let picked = self.pick(&table.map_err(|error| model.explain(error, &frame))?);
            let scaled = |figures| if scale == 1.0 { figures } else { rescale(figures, scale) };
            rows.extend(
                picked
                    .into_iter()
                    .map(|(name, figures)| (format!("{prefix}{name}"), scaled(figures))),
            );
        }
        if rows.is_empty() {
            return Err(failure!(WrongEstimates, "the statistic depends on no variable"));
        }
        Ok(self.report(self.observations(&frame), rows))
    }
}
