//! Does for the plugin what `mills_run.ado` does in Stata.

use std::collections::BTreeMap;

use crate::console::{Console, all_close, close, read, written};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A host with some data, and perhaps estimates.
pub struct Stata {
    pub console: Console,
    pub rows: usize,
    /// The condition of `if`.
    pub touse: Vec<f64>,
    /// The last estimates.
    pub e: Results,
    /// The variable of any weights.
    pub weights: String,
}

/// What `mills_run.ado` would return.
#[derive(Clone, Debug, Default)]
pub struct Results {
    pub stripe: Vec<String>,
    pub b: Vec<f64>,
    pub v: Vec<Vec<f64>>,
    pub scalars: BTreeMap<String, f64>,
    pub macros: BTreeMap<String, String>,
    pub table: Vec<Vec<f64>>,
    pub printed: String,
    pub sample: Vec<f64>,
}

/// A return code and its message.
pub type Outcome<T> = Result<T, (i32, String)>;

impl Results {
    #[track_caller]
    pub fn place(&self, name: &str) -> usize {
        let place = self.stripe.iter().position(|own| own == name);
        place.unwrap_or_else(|| panic!("no {name} in {:?}", self.stripe))
    }

    #[track_caller]
    pub fn coef(&self, name: &str) -> f64 {
        self.b[self.place(name)]
    }

    pub fn errors(&self) -> Vec<f64> {
        self.v.iter().enumerate().map(|(k, row)| row[k].sqrt()).collect()
    }

    /// A scalar, or NaN.
    pub fn get(&self, name: &str) -> f64 {
        self.scalars.get(name).copied().unwrap_or(f64::NAN)
    }

    /// A macro, or nothing.
    pub fn text(&self, name: &str) -> &str {
        self.macros.get(name).map_or("", String::as_str)
    }

    /// Checks that another fit has the same estimates, errors and likelihood.
    #[track_caller]
    pub fn matches(&self, other: &Self) {
        all_close(&self.b, &other.b, 1e-6);
        all_close(&self.errors(), &other.errors(), 1e-6);
        close(self.get("ll"), other.get("ll"), 1e-9);
    }
}

/// The columns of a file in `tests/data`.
pub fn columns(file: &str) -> Vec<(String, Vec<f64>)> {
    let text = read(&format!("tests/data/{file}"));
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column =
        |k: usize| rows[1..].iter().map(|row| row[k].parse().unwrap_or(f64::NAN)).collect();
    rows[0].iter().enumerate().map(|(k, name)| (name.to_string(), column(k))).collect()
}

impl Stata {
    pub fn with<S: AsRef<str>, V: AsRef<[f64]>>(variables: &[(S, V)]) -> Self {
        let (mut console, rows) = (Console::start(), variables[0].1.as_ref().len());
        console.ask(&format!("obs {rows}"));
        let mut stata = Self {
            console,
            rows,
            touse: vec![1.0; rows],
            e: Results::default(),
            weights: String::new(),
        };
        variables.iter().for_each(|(name, values)| stata.set(name.as_ref(), values.as_ref()));
        stata
    }

    pub fn using(file: &str) -> Self {
        Self::with(&columns(file))
    }

    pub fn set(&mut self, name: &str, values: &[f64]) {
        self.console.ask(&format!("variable {name} double {}", written(values)));
    }

    pub fn get(&mut self, name: &str) -> Vec<f64> {
        self.console.numbers(&format!("values {name}"))
    }

    /// Makes a variable from another.
    pub fn derive(&mut self, name: &str, from: &str, map: impl FnMut(f64) -> f64) {
        let values: Vec<_> = self.get(from).into_iter().map(map).collect();
        self.set(name, &values);
    }

    /// Does what `stset` does.
    pub fn stset(&mut self, time: &str, event: &str, entry: &str) {
        self.derive("_t", time, |time| time);
        self.derive("_d", event, |event| event);
        self.derive("_t0", if entry.is_empty() { time } else { entry }, |time| {
            if entry.is_empty() { 0.0 } else { time }
        });
    }

    pub fn local(&mut self, name: &str) -> String {
        self.console.ask(&format!("macro {name}"))
    }

    fn list(&mut self, name: &str) -> Vec<String> {
        self.local(name).split_whitespace().map(Into::into).collect()
    }

    pub fn step(&mut self, variables: &str, step: &str) -> Outcome<()> {
        match self.console.numbers(&format!("call {variables}, {VERSION} {step}"))[0] as i32 {
            0 => Ok(()),
            code => Err((code, self.console.ask("errors"))),
        }
    }

    /// The values of a term of a stripe.
    fn term(&mut self, term: &str, held: Option<(&str, f64)>) -> Vec<f64> {
        let mut product = vec![1.0; self.rows];
        for atom in term.split('#').filter(|_| !term.ends_with("_cons")) {
            let (operator, name) = atom.split_once('.').unwrap_or(("", atom));
            let level = operator.trim_end_matches(char::is_alphabetic).parse::<f64>().ok();
            for (product, own) in product.iter_mut().zip(self.get(name)) {
                let own =
                    held.filter(|(variable, _)| *variable == name).map_or(own, |(_, value)| value);
                *product *=
                    level.filter(|_| !own.is_nan()).map_or(own, |level| f64::from(own == level));
            }
        }
        product
    }

    /// What `_predict` gives for an equation of the last estimates.
    fn index(
        &mut self,
        statistic: &str,
        equation: usize,
        has_offset: bool,
        held: Option<(&str, f64)>,
    ) -> Vec<f64> {
        let e = self.e.clone();
        let stripe: Vec<_> =
            e.stripe.iter().map(|own| own.split_once(':').unwrap_or(("", own))).collect();
        let mut equations: Vec<_> = stripe.iter().map(|(equation, _)| *equation).collect();
        equations.dedup();

        let own = (0..stripe.len()).filter(|&k| stripe[k].0 == equations[equation - 1]);
        let terms: Vec<_> = own.map(|k| (k, self.term(stripe[k].1, held))).collect();
        let offset = match [e.text("offset"), e.text("offset1")]
            .into_iter()
            .max()
            .filter(|_| has_offset && equation == 1)
        {
            None | Some("") => vec![0.0; self.rows],
            Some(name) => match name.strip_prefix("ln(") {
                Some(name) => {
                    self.get(name.trim_end_matches(')')).into_iter().map(f64::ln).collect()
                }
                None => self.get(name),
            },
        };
        let value = |row: usize| match statistic {
            "xb" => offset[row] + terms.iter().map(|(k, x)| e.b[*k] * x[row]).sum::<f64>(),
            _ => {
                let v = &e.v;
                terms
                    .iter()
                    .flat_map(|(i, a)| terms.iter().map(move |(j, b)| a[row] * b[row] * v[*i][*j]))
                    .sum::<f64>()
                    .sqrt()
            }
        };
        (0..self.rows).map(value).collect()
    }

    /// Takes the steps before `run`, and returns the varlist.
    pub fn prepare(&mut self, request: &str) -> Outcome<String> {
        self.console.ask("clear");
        self.console.ask(&format!("output touse byte {}", written(&self.touse)));
        self.console.ask("if touse");
        self.console.ask(&format!("local request {request}"));
        self.step("", "plan")?;
        let sources = self.list("sources");
        for source in sources.iter().filter(|source| source.starts_with('@')) {
            let values = match source.split(':').collect::<Vec<_>>()[..] {
                ["@sample"] => self.e.sample.clone(),
                ["@weight"] => self.get(&self.weights.clone()),
                ["@index", statistic, equation] => {
                    self.index(statistic, equation.parse().unwrap(), true, None)
                }
                ["@index", statistic, equation, "nooffset"] => {
                    self.index(statistic, equation.parse().unwrap(), false, None)
                }
                ["@held", name, value] => {
                    self.index("xb", 1, true, Some((name, value.parse().unwrap())))
                }
                _ => panic!("mills_run.ado cannot make {source}"),
            };
            self.set(source, &values);
        }
        let variables = sources.join(" ");
        self.step(&variables, "size")?;
        let [b, v, values, rows, cols] =
            ["b", "V", "values", "rows", "columns"].map(|name| self.local(&format!("size_{name}")));
        let estimates = format!("1 {} {}", self.e.b.len(), written(&self.e.b));
        let shapes = [
            format!("1 {b}"),
            format!("{v} {v}"),
            format!("1 {values}"),
            format!("{rows} {cols}"),
            estimates,
        ];
        for (name, shape) in ["b", "V", "values", "table", "estimates"].into_iter().zip(shapes) {
            self.console.ask(&format!("local {name} __{name}"));
            self.console.ask(&format!("matrix __{name} {shape}"));
        }
        let names = self.local("outcomes").replace(',', "");
        self.console.ask(&format!("local equations {names}"));
        Ok(variables)
    }

    /// The top left of a matrix, whose width is in a local.
    fn corner(&mut self, name: &str, width: &str, [rows, cols]: [usize; 2]) -> Vec<Vec<f64>> {
        let (values, width) =
            (self.console.numbers(&format!("elements __{name}")), self.local(width));
        values.chunks(width.parse().unwrap()).take(rows).map(|row| row[..cols].into()).collect()
    }

    /// Takes the step `run`.
    pub fn finish(&mut self, variables: &str) -> Outcome<Results> {
        self.step(variables, "run")?;
        let (printed, stripe) = (self.console.ask("printed"), self.list("stripe"));
        let (len, has_v) = (stripe.len(), self.local("has_V") == "1");
        let shape = ["table_rows", "table_columns"].map(|name| self.list(name).len());
        let results = Results {
            b: self.corner("b", "size_b", [1, len]).concat(),
            v: self.corner("V", "size_V", [usize::from(has_v) * len, len]),
            table: self.corner("table", "size_columns", shape),
            scalars: self
                .list("scalars")
                .into_iter()
                .zip(self.console.numbers("elements __values"))
                .collect(),
            macros: self
                .list("macros")
                .into_iter()
                .map(|name| (name.clone(), self.local(&format!("macro_{name}"))))
                .collect(),
            sample: self.get("touse"),
            stripe,
            printed,
        };
        // r() has one name space, and `ereturn post` wants a symmetric matrix with nothing missing.
        assert_eq!(results.scalars.len(), self.list("scalars").len());
        assert!(results.macros.keys().all(|name| !results.scalars.contains_key(name)));
        for (i, row) in results.v.iter().enumerate() {
            assert!(
                results.b[i].is_finite()
                    && row.iter().zip(&results.v).all(|(own, other)| *own == other[i])
            );
        }
        Ok(results)
    }

    pub fn run(&mut self, request: &str) -> Outcome<Results> {
        self.prepare(request).and_then(|variables| self.finish(&variables))
    }

    /// The request of a task that posts estimates. `more` lies outside the model.
    pub fn request(&self, task: &str, command: &str, more: &str) -> String {
        let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
        let weights = if rest.contains("weight(") { &self.weights } else { "" };
        format!(
            "task({task}) model(command({name}) {rest}) weights({weights}) sample(touse) {more}"
        )
    }

    /// Runs a command such as `tobit y(hours) x(age) ll(0)`, and prints what the ado file would.
    pub fn try_fit(&mut self, task: &str, command: &str, more: &str) -> Outcome<Results> {
        let mut results = self.run(&self.request(task, command, more))?;
        let lines = format!("{} {}", results.text("header"), results.text("footer"));
        for line in lines.split('"').skip(1).step_by(2) {
            results.printed += self.console.ask(&format!("render {line}")).trim_end();
            results.printed += "\n";
        }
        self.e = results.clone();
        Ok(results)
    }

    #[track_caller]
    pub fn fit(&mut self, command: &str) -> Results {
        self.try_fit("estimate", command, "").unwrap()
    }

    /// Runs a task on the last estimates and their sample.
    pub fn after(&mut self, task: &str, options: &str) -> Outcome<Results> {
        let sample =
            self.e.sample.iter().zip(&self.touse).map(|(used, wanted)| used * wanted).collect();
        let before = std::mem::replace(&mut self.touse, sample);
        let results = self.run(&format!("task({task}) {} {options}", self.e.text("request")));
        self.touse = before;
        results
    }

    /// Runs a task that fills so many new variables.
    pub fn fill(&mut self, request: &str, count: usize) -> Outcome<Vec<Vec<f64>>> {
        let names: Vec<_> = (0..count).map(|k| format!("new{k}")).collect();
        names.iter().for_each(|name| drop(self.console.ask(&format!("output {name} double"))));
        self.run(&format!("{request} into({})", names.join(" ")))?;
        Ok(names.iter().map(|name| self.get(name)).collect())
    }

    pub fn predict_many(&mut self, options: &str, count: usize) -> Outcome<Vec<Vec<f64>>> {
        self.fill(&format!("task(predict) {} statistic({options})", self.e.text("request")), count)
    }

    #[track_caller]
    pub fn predict(&mut self, options: &str) -> Vec<f64> {
        self.predict_many(options, 1).unwrap().remove(0)
    }
}

/// Checks that something failed with a code, and with some words in its message.
#[track_caller]
pub fn refused<T>(outcome: Outcome<T>, code: i32, words: &str) {
    let (own, message) = outcome.err().expect("it should have failed");
    assert!(own == code && message.contains(words), "r({own}): {message}");
}

/// Seeded standard normal numbers.
pub fn normals(seed: u64, len: usize) -> Vec<f64> {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mut uniform = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((state >> 11) as f64 + 0.5) / (1u64 << 53) as f64
    };
    (0..len)
        .map(|_| (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos())
        .collect()
}
