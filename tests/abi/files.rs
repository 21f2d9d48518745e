//! The files in `tests/data`.

use std::collections::HashMap;
use std::fs;

use serde_json::Value;

use crate::harness::*;

pub type Columns = HashMap<String, Vec<f64>>;

pub fn read(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The columns of a numeric CSV file. An empty cell is NaN.
pub fn csv(name: &str) -> Columns {
    let text = read(name);
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
    let number = |cell: &str| if cell.is_empty() { f64::NAN } else { cell.parse().unwrap() };
    let column = |j: usize| rows[1..].iter().map(|row| number(row[j])).collect();
    rows[0].iter().enumerate().map(|(j, name)| (name.to_string(), column(j))).collect()
}

pub fn cases() -> Vec<Value> {
    serde_json::from_str(&read("cases.json")).unwrap()
}

pub fn path_cases(estimator: &str) -> Vec<Value> {
    let all: Vec<Value> = serde_json::from_str(&read("paths.json")).unwrap();
    all.into_iter().filter(|case| case["estimator"] == estimator).collect()
}

pub fn case(id: &str) -> Value {
    cases().into_iter().find(|case| case["id"] == id).unwrap()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

pub fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

pub fn strings(value: &Value) -> Vec<String> {
    value.as_array().into_iter().flatten().map(|name| name.as_str().unwrap().into()).collect()
}

/// The problem that a reference case describes.
pub fn problem(case: &Value) -> Problem {
    let (data, roles, args) =
        (csv(case["data"].as_str().unwrap()), &case["columns"], &case["args"]);
    let column = |name: &Value| name.as_str().map(|name| data[name].clone());
    let matrix = |role: &str| strings(&roles[role]).iter().map(|name| data[name].clone()).collect();
    let limits = [
        args["lower"].as_f64().unwrap_or(f64::NEG_INFINITY),
        args["upper"].as_f64().unwrap_or(f64::INFINITY),
    ];
    let method = ["method", "distribution", "family"].iter().find_map(|name| args[name].as_str());
    let estimator = match (case["estimator"].as_str().unwrap(), method) {
        ("enet", Some("gaussian")) => Estimator::Ols,
        ("enet", Some("binomial")) => Estimator::Logit,
        ("enet", Some("poisson")) => Estimator::Poisson,
        ("enet", Some("multinomial")) => Estimator::Mlogit,
        ("enet", _) => Estimator::Cox,
        ("ols", _) => Estimator::Ols,
        ("logit", _) => Estimator::Logit,
        ("probit", _) => Estimator::Probit,
        ("tobit", _) => Estimator::Tobit,
        ("truncreg", _) => Estimator::Truncreg,
        ("heckman", Some("ml")) => Estimator::Heckman,
        ("heckman", _) => Estimator::TwoStep,
        ("mlogit", _) => Estimator::Mlogit,
        ("ologit", _) => Estimator::Ologit,
        ("oprobit", _) => Estimator::Oprobit,
        ("poisson", _) => Estimator::Poisson,
        ("intreg", _) => Estimator::Intreg,
        ("iv", _) => Estimator::Iv,
        ("heckprobit", _) => Estimator::Heckprobit,
        ("treatment", Some("ml")) => Estimator::Treatment,
        ("treatment", Some("iv")) => Estimator::TreatmentIv,
        ("treatment", _) => Estimator::TreatmentTwoStep,
        ("switching", Some("ml")) => Estimator::Switching,
        ("switching", _) => Estimator::SwitchingTwoStep,
        ("cox", _) => Estimator::Cox,
        (_, Some("weibull")) => Estimator::Weibull,
        (_, Some("exponential")) => Estimator::Exponential,
        (_, Some("lognormal")) => Estimator::Lognormal,
        (_, Some("loglogistic")) => Estimator::Loglogistic,
        (other, _) => panic!("no estimator {other}"),
    };
    let options = &case["options"];
    let kind = if options["weight_kind"] == "frequency" {
        MILLS_WEIGHTS_FREQUENCY
    } else {
        MILLS_WEIGHTS_PROBABILITY
    };
    let vcovs = [
        ("opg", MILLS_VCOV_OPG),
        ("robust", MILLS_VCOV_ROBUST),
        ("cluster", MILLS_VCOV_CLUSTER),
        ("hac", MILLS_VCOV_HAC),
    ];
    let z = if estimator == Estimator::Iv { "instruments" } else { "z" };
    Problem {
        x: matrix("x"),
        event: column(&roles["event"]).unwrap_or_default(),
        entry: column(&roles["entry"]),
        strata: column(&roles["strata"]),
        ties: (args["ties"] == "breslow").then_some(MILLS_TIES_BRESLOW),
        z: matrix(z),
        endogenous: matrix("endogenous"),
        endogenous_names: strings(&roles["endogenous"]),
        row_limits: column(&roles["lower"]).zip(column(&roles["upper"])).map(Into::into),
        offset: column(&options["offset"]),
        x_names: strings(&roles["x"]),
        z_names: strings(&roles[z]),
        selected: column(&roles["selected"]).or(column(&roles["treated"])).unwrap_or_default(),
        limits,
        weights: column(&options["weights"]).map(|weights| (weights, kind)),
        clusters: [column(&options["cluster"]), None],
        lags: options["lags"].as_u64().map(|lags| lags as usize),
        vcov: vcovs.into_iter().find(|(name, _)| options["vcov"] == *name).map(|(_, vcov)| vcov),
        ..Problem::new(
            estimator,
            &["y", "time", "lower"].iter().find_map(|role| column(&roles[role])).unwrap(),
            &[],
        )
    }
}
