//! `mills margins`.

use crate::console::{all_close, cases, close, names, numbers};
use crate::conventions::{COMMANDS, mroz};
use crate::reference::{command, load};
use crate::session::{Stata, refused};

#[test]
fn the_reference_margins_agree() {
    let mut count = 0;
    for case in cases("cases.json").iter().filter(|case| case["expected"]["margins"].is_array()) {
        let mut stata = load(case);
        let [lower, upper] = ["lower", "upper"].map(|end| names(&case["args"][end]));
        for wanted in case["expected"]["margins"].as_array().unwrap() {
            println!("{}: {} {}", case["id"], wanted["kind"], wanted["target"]);
            let discrete = names(&wanted["discrete"]);
            let as_factor =
                |word: &str| match discrete.split(' ').any(|own| own == word) && !word.is_empty() {
                    true => format!("0b.{word} 1.{word}"),
                    false => word.into(),
                };
            let spaced = command(case).replace('(', "( ").replace(')', " )");
            stata.fit(&spaced.split(' ').map(as_factor).collect::<Vec<_>>().join(" "));
            let statistic = match &*names(&wanted["target"]) {
                "probability" if wanted["class"].is_null() => "pr".into(),
                "probability" => format!("pr outcome({})", wanted["class"]),
                "censored_mean" => format!("ystar({lower},{upper})"),
                "truncated_mean" => format!("e({lower},{upper})"),
                "probability_uncensored" => format!("pr({lower},{upper})"),
                "conditional_mean" => "ycond".into(),
                _ => "n".to_owned(),
            };
            let at_means = if wanted["kind"] == "at_means" { "atmeans" } else { "" };
            let options = format!(
                "dydx({}) predict({statistic}) atmeans({at_means})",
                names(&wanted["variables"])
            );
            let table = stata.after("margins", &options).unwrap().table;
            all_close(&table[0], &numbers(&wanted["effect"]), 1e-6);
            all_close(&table[1], &numbers(&wanted["se"]), 1e-6);
            count += 1;
        }
    }
    assert!(count >= 20, "{count}");
}

/// The mean prediction over the sample with some variables changed.
fn mean_with(stata: &mut Stata, statistic: &str, changes: &[(&str, &dyn Fn(f64) -> f64)]) -> f64 {
    let before: Vec<_> = changes.iter().map(|(name, _)| stata.get(name)).collect();
    changes.iter().for_each(|(name, change)| stata.derive(name, name, change));
    let values = stata.predict(statistic);
    changes.iter().zip(before).for_each(|((name, _), values)| stata.set(name, &values));
    let used =
        || values.iter().zip(&stata.e.sample).filter(|(own, used)| **used == 1.0 && !own.is_nan());
    used().map(|(own, _)| own).sum::<f64>() / used().count() as f64
}

#[test]
fn factors_and_interactions_move_together() {
    let mut stata = mroz();
    stata.fit("probit y(lfp) x(1.g 2b.g 3.g exper 1.g#c.exper 2b.g#co.exper 3.g#c.exper c.exper#c.exper educ)");
    let [first, base, third] =
        [1.0, 2.0, 3.0].map(|level| mean_with(&mut stata, "", &[("g", &|_| level)]));
    let [up, down] =
        [1e-5, -1e-5].map(|step| mean_with(&mut stata, "", &[("exper", &|own| own + step)]));
    let effects = stata.after("margins", "dydx(i.g exp) level(90)").unwrap();
    assert_eq!(effects.stripe, ["1.g", "3.g", "exper"]);
    all_close(&effects.b, &[first - base, third - base, (up - down) / 2e-5], 1e-6);
    close(effects.table[5][2], effects.b[2] + 1.644853627 * effects.table[1][2], 1e-8);
    assert!(
        effects.printed.contains("dy/dx  Std. Err.          z      P>|z| [90% Conf.  Interval]"),
        "{}",
        effects.printed
    );

    let levels = stata.after("margins", "levels(g)").unwrap();
    assert_eq!(levels.stripe, ["1.g", "2.g", "3.g"]);
    all_close(&levels.b, &[first, base, third], 1e-10);
    for level in [2.0, 3.0] {
        let held = stata.after("margins", &format!("at(g={level} exper = (10))")).unwrap();
        close(
            held.b[0],
            mean_with(&mut stata, "", &[("g", &|_| level), ("exper", &|_| 10.0)]),
            1e-10,
        );
    }
    let [up, down] =
        [1e-6, -1e-6].map(|step| mean_with(&mut stata, "", &[("educ", &|own| own * (1.0 + step))]));
    close(stata.after("margins", "dyex(educ)").unwrap().b[0], (up - down) / 2e-6, 1e-6);
}

#[test]
fn elasticities_of_a_poisson_model_are_its_coefficients() {
    let mut stata = mroz();
    let fit = stata.fit("poisson y(kidsge6) x(educ)");
    let semi = stata.after("margins", "eydx(educ)").unwrap();
    all_close(&[semi.b[0], semi.table[1][0]], &[fit.b[0], fit.errors()[0]], 1e-9);
    close(stata.after("margins", "eyex(educ) at(educ=12)").unwrap().b[0], 12.0 * fit.b[0], 1e-9);
    assert!(
        semi.printed.contains("ey/dx")
            && stata.after("margins", "dyex(*)").unwrap().printed.contains("dy/ex")
    );
}

#[test]
fn every_outcome_has_margins_by_default() {
    let mut stata = mroz();
    for command in ["mlogit", "ologit"] {
        stata.fit(&format!("{command} y(band) x(educ)"));
        let effects = stata.after("margins", "dydx(*)").unwrap();
        assert_eq!(effects.stripe, ["0:educ", "1:educ", "2:educ"]);
        assert!(effects.b.iter().sum::<f64>().abs() < 1e-12 && effects.b[0] < 0.0);
    }
}

#[test]
fn a_treatment_is_a_factor() {
    let mut stata = mroz();
    let fit = stata.fit(&format!("{} x(exper)", COMMANDS[14]));
    let effects = stata.after("margins", "dydx(*)").unwrap();
    assert_eq!(effects.stripe, ["exper", "1.college"]);
    all_close(&effects.table[..2].concat(), &[&fit.b[..2], &fit.errors()[..2]].concat(), 1e-9);
    assert_eq!(stata.after("margins", "dydx(huseduc)").unwrap().b, [0.0]);
    assert_eq!(
        stata.after("margins", "levels(college)").unwrap().stripe,
        ["0.college", "1.college"]
    );
}

#[test]
fn rows_that_are_not_selected_count_where_they_have_the_regressors() {
    let mut stata = mroz();
    stata.fit(&format!("{} x(hours_pos)", COMMANDS[12]));
    for (statistic, count) in [("ycond", 428.0), ("psel", 753.0)] {
        let own = stata.after("margins", &format!("predict({statistic})")).unwrap();
        close(own.b[0], mean_with(&mut stata, statistic, &[]), 1e-10);
        assert_eq!(own.get("N"), count);
    }
}

#[test]
fn weights_and_a_subsample_are_honoured() {
    let mut stata = mroz();
    let tables = ["fweight", "iweight"].map(|kind| {
        stata.touse = vec![1.0; 753];
        stata.fit(&format!("logit y(lfp) x(educ) weight({kind})"));
        stata.touse = stata.get("city");
        stata.after("margins", "").unwrap().table.concat()
    });
    all_close(&tables[0], &tables[1], 1e-6);
    let (shares, weights) = (stata.predict("pr"), stata.get("fw"));
    let used = || shares.iter().zip(&weights).filter(|(own, _)| !own.is_nan());
    close(
        tables[0][0],
        used().map(|(own, weight)| own * weight).sum::<f64>()
            / used().map(|(_, weight)| weight).sum::<f64>(),
        1e-8,
    );
}

#[test]
fn what_cannot_be_right_is_refused() {
    let mut stata = mroz();
    stata.fit("probit y(lfp) x(1b.g 2.g 3.g educ)");
    for (options, code, words) in [
        ("dydx(age)", 111, "age is not a variable of the model"),
        ("levels(educ)", 198, "not a factor"),
        ("eyex(g)", 198, "no logarithm"),
        ("levels(g) dydx(educ)", 198, "only one"),
        ("at(g=7)", 198, "not a level"),
        ("at(educ=(1 2))", 198, "one value"),
        ("predict(stdp)", 198, "official margins"),
    ] {
        refused(stata.after("margins", options), code, words);
    }
    stata.derive("educ", "educ", |own| own.min(16.0));
    refused(stata.after("margins", ""), 459, "no longer give the last estimates");
    stata.fit("probit y(lfp) x(educ c.educ#c.age)");
    refused(stata.after("margins", "dydx(educ)"), 321, "lacks one of its main effects");
    stata.fit("probit y(lfp) x(1bn.g 2.g 3.g) noconstant(noconstant)");
    refused(stata.after("margins", "dydx(g)"), 321, "no base level");
}
