//! Which options each command has, and Stata's defaults for them.

use mills::{Covariance, Distribution, Ties};

use super::Command::{self, *};
use super::{Bound, Method, Model, Spells, Variance};
use crate::data::{Column, Weight, Weighting};
use crate::failure::{Result, failure};
use crate::request::{Request, choose, number};
use crate::terms::{Term, kept, variable};

impl Bound {
    /// A number, a variable, or a dot for none.
    pub fn parse(text: &str) -> Result<Self> {
        // Rust would read a variable called `inf` or `nan` as a number, were that not refused.
        Ok(match (text.trim(), number(text.trim())) {
            ("" | ".", _) => Self::None,
            (_, Some(value)) => Self::Number(value),
            (text, None) => Self::Variable(variable(text)?),
        })
    }
}

impl Command {
    fn weights(self, method: Method) -> &'static [Weight] {
        use Weight::*;
        match self {
            // The official intreg takes an analytic weight to shrink sigma, which is another model.
            Intreg | Streg => &[Frequency, Probability, Importance],
            Stcox => &[Frequency, Probability],
            _ if self.is_least_squares() || method != Method::Likelihood => {
                &[Frequency, Analytic, Probability]
            }
            _ => &[Frequency, Analytic, Probability, Importance],
        }
    }
}

fn method(command: Command, request: &mut Request) -> Result<Method> {
    let two_steps = command.has_z() && command != Heckprobit && request.flag("twostep");
    if two_steps && command == Heckman {
        // This names the library's own rule for a rho beyond ±1.
        request.flag("rhosigma");
    }
    match (two_steps, command == Etregress && request.flag("iv")) {
        (true, true) => Err(failure!(Syntax, "only one of `twostep` and `iv` is allowed")),
        (true, false) => Ok(Method::TwoSteps),
        (false, true) => Ok(Method::Instruments),
        (false, false) => Ok(Method::Likelihood),
    }
}

fn spells(command: Command, request: &mut Request) -> Result<Option<Spells>> {
    if !matches!(command, Stcox | Streg) {
        return Ok(None);
    }
    let id = request.text("id");
    if command == Stcox {
        let ties = match (request.flag("breslow"), request.flag("efron")) {
            (true, true) => {
                return Err(failure!(Syntax, "only one of `breslow` and `efron` is allowed"));
            }
            (_, true) => Ties::Efron,
            _ => Ties::Breslow,
        };
        let strata = request.list("strata");
        return Ok(Some(Spells {
            id,
            strata,
            ties: Some(ties),
            distribution: None,
            is_hazard: true,
        }));
    }
    use Distribution::*;
    let names = [
        ("Exponential", Exponential),
        ("Weibull", Weibull),
        ("LOGNormal", Lognormal),
        ("LNormal", Lognormal),
        ("LOGLogistic", Loglogistic),
        ("LLogistic", Loglogistic),
    ];
    let distribution = choose("distribution", &request.required("distribution")?, &names)?;
    let is_hazard = !request.flag("time") && matches!(distribution, Exponential | Weibull);
    Ok(Some(Spells {
        id,
        strata: Vec::new(),
        ties: None,
        distribution: Some(distribution),
        is_hazard,
    }))
}

impl Variance {
    fn parse(
        request: &mut Request,
        (command, method): (Command, Method),
        is_sampled: bool,
        id: Option<&String>,
    ) -> Result<Self> {
        use Covariance::*;
        let own: &[_] = match (command, method) {
            (Regress, _) => &[("ols", Observed), ("hac", NeweyWest)],
            (Ivregress, _) => &[("UNadjusted", Observed), ("hac", NeweyWest)],
            (Stcox, _) => &[("oim", Observed)],
            (_, Method::Likelihood) => &[("oim", Observed), ("opg", OuterProduct)],
            _ => &[("CONVentional", Observed)],
        };
        let choices = [own, &[("Robust", Robust), ("CLuster", Cluster)]].concat();
        let words = request.list("vce");
        let (mut kind, rest) = match words.split_first() {
            Some((word, rest)) => (choose("vcetype", word, &choices)?, rest),
            None => (if is_sampled { Robust } else { Observed }, &[][..]),
        };
        let (mut clusters, mut lags) = (Vec::new(), None);
        match (kind, rest) {
            (Observed | OuterProduct, _) if is_sampled => {
                return Err(failure!(Syntax, "`vce({})` not allowed with pweights", words[0]));
            }
            (Cluster, [_] | [_, _]) => clusters = rest.into(),
            (NeweyWest, [kernel, count]) if count.parse::<usize>().is_ok() => {
                choose("kernel", kernel, &[("BArtlett", ()), ("NWest", ())])?;
                let time = request.text("timevar").ok_or_else(|| {
                    failure!(NotFound, "`vce(hac)` needs a time variable; use `tsset`")
                })?;
                lags = count
                    .parse()
                    .ok()
                    .zip(request.number("delta")?.or(Some(1.0)))
                    .map(|(count, step)| (count, time, step));
            }
            // A subject's records are not independent.
            (Robust, []) if id.is_some() => {
                (kind, clusters) = (Cluster, Vec::from_iter(id.cloned()))
            }
            (Observed | OuterProduct | Robust, []) => {}
            _ => return Err(failure!(Syntax, "invalid `vce({})`", words.join(" "))),
        }
        let is_adjusted = match command {
            Ivregress => request.flag("small"),
            Stcox => kind == Observed || !request.flag("noadjust"),
            _ => true,
        };
        Ok(Self { kind, clusters, lags, is_adjusted })
    }
}

fn offset(command: Command, request: &mut Request) -> Result<Option<Column>> {
    if matches!(command, Mlogit | Etregress | Switching | Regress | Ivregress | Streg) {
        return Ok(None);
    }
    match (request.text("offset"), (command == Poisson).then(|| request.text("exposure")).flatten())
    {
        (Some(_), Some(_)) => {
            Err(failure!(Syntax, "only one of `offset()` and `exposure()` is allowed"))
        }
        (offset, exposure) => Ok(offset.map(|own| Column::of(&own)).or(exposure.map(Column::Log))),
    }
}

impl Model {
    /// The model of a request. `weights` is the variable that holds any weights.
    pub fn parse(text: String, weights: Option<String>) -> Result<Self> {
        let mut owned = Request::parse(&text)?;
        let request = &mut owned;
        let names = Command::ALL.map(|(command, name, _)| (name, command));
        let command = choose("command", &request.required("command")?, &names)?;
        let (method, spells) = (method(command, request)?, spells(command, request)?);
        let weighting = Weighting::parse(request, weights, command.weights(method))?;
        let is_sampled = weighting.as_ref().is_some_and(|own| own.kind == Weight::Probability);
        let id = spells.as_ref().and_then(|spells| spells.id.as_ref());
        let variance = Variance::parse(request, (command, method), is_sampled, id)?;

        let y = if spells.is_some() { vec!["_t".into()] } else { request.list("y") };
        let y: Vec<_> = y.iter().map(|own| variable(own)).collect::<Result<_>>()?;
        if y.len() != 1 + usize::from(command == Intreg) {
            return Err(failure!(TooFewVariables, "too few variables specified"));
        }
        let mut limit = |key| match request.text(key).unwrap_or_default().as_str() {
            "@extreme" if command == Tobit => Ok(Bound::Extreme),
            "@extreme" => Err(failure!(Syntax, "option `{key}` needs a limit in parentheses")),
            text => Bound::parse(text),
        };
        let bounds = match command {
            Tobit | Truncreg => [limit("ll")?, limit("ul")?],
            Intreg => [0, 1].map(|end| Bound::Variable(y[end].clone())),
            _ => Default::default(),
        };

        let second = if command == Etregress { "treat" } else { "select" };
        let indicator = command.has_z().then(|| request.text("indicator")).flatten();
        match (request.text("equation"), command.has_z()) {
            (None, true) => return Err(failure!(Syntax, "option `{second}()` required")),
            (Some(given), has_z) if !has_z || given != second => {
                return Err(failure!(Syntax, "option `{given}()` not allowed"));
            }
            _ if matches!(command, Etregress | Switching) && indicator.is_none() => {
                return Err(failure!(
                    Syntax,
                    "option `{second}()` must start with a variable and `=`"
                ));
            }
            _ => {}
        }

        let mut terms =
            |key, applies: bool| Term::list(if applies { request.list(key) } else { Vec::new() });
        let (x, z) = (terms("x", true)?, terms("z", command.has_z())?);
        let [endogenous, instruments] =
            ["endogenous", "instruments"].map(|key| terms(key, command == Ivregress));
        let has_constant =
            !(command.is_ordered() || command == Stcox || request.flag("noconstant"));
        let has_rho = command.has_z() && method == Method::Likelihood;
        let model = Self {
            command,
            method,
            y,
            x,
            endogenous: endogenous?,
            instruments: instruments?,
            indicator,
            z,
            has_constant,
            bounds,
            offset: offset(command, request)?,
            weighting,
            variance,
            spells,
            base: if command == Mlogit { request.number("baseoutcome")? } else { None },
            start_rho: if has_rho { request.numbers("startrho")? } else { Vec::new() },
            iterations: request.count("iterate")?,
            tolerance: request.number("tolerance")?,
            threads: request.count("threads")?.unwrap_or(0),
            text,
        };
        owned.finish().and_then(|()| model.check()).map(|()| model)
    }

    fn check(&self) -> Result<()> {
        let (is_empty, rhos) =
            (kept(&self.x).chain(kept(&self.endogenous)).count() == 0, self.rhos());
        if is_empty && !self.has_constant && !self.command.is_ordered() {
            return Err(failure!(TooFewVariables, "the model needs at least one regressor"));
        }
        if self.command == Ivregress && kept(&self.endogenous).count() == 0 {
            return Err(failure!(Syntax, "there is no endogenous regressor; use `mills regress`"));
        }
        if ![0, rhos].contains(&self.start_rho.len()) {
            return Err(failure!(Syntax, "option `startrho()` takes one value for each rho"));
        }
        if self.iterations == Some(0) {
            return Err(failure!(Syntax, "option `iterate()` must be at least 1"));
        }
        Ok(())
    }

    /// The number of regimes, each with its own rho.
    pub fn rhos(&self) -> usize {
        usize::from(self.command.has_z()) + usize::from(self.command == Switching)
    }
}
