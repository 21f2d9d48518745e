//! Data as Stata holds them: missing values, floats, strings, factors, and rows that drop out.

use crate::console::{all_close, close, written};
use crate::conventions::{CENSORED, COMMANDS, mroz, small};
use crate::session::{Stata, normals, refused};

#[test]
fn all_27_missing_values_drop_their_rows_in_every_command() {
    let mut stata = mroz();
    let mut row = 0;
    stata.derive("holed", "city", |own| {
        row += 1;
        if row % 7 == 0 { f64::NAN } else { own }
    });
    let (holed, all) = (stata.get("holed"), stata.touse.clone());
    for command in COMMANDS {
        println!("{command}");
        let command = command.replace("z(", "z(holed ") + " x(holed exper)";
        stata.touse = all.clone();
        let fit = stata.fit(&command);
        stata.touse = holed.iter().map(|own| f64::from(!own.is_nan())).collect();
        let clean = stata.fit(&command.replace("holed", "city"));
        fit.matches(&clean);
        assert_eq!((&fit.sample, fit.get("N")), (&clean.sample, clean.sample.iter().sum()));
    }
}

#[test]
fn a_float_at_a_limit_is_censored_and_truncated() {
    let mut stata = small();
    stata.console.ask(&format!("variable y float {}", written(&CENSORED.map(|own| own + 0.1))));
    let fit = stata.fit("tobit y(y) x(x) ll(+1.999999999999aX-004)");
    close(fit.b[0], 0.968996, 1e-6);
    assert_eq!((fit.get("N_lc"), fit.text("llopt")), (3.0, "0.1"));
    let fit = stata.fit("truncreg y(y) x(x) ll(.1)");
    assert_eq!(
        (fit.get("N"), fit.get("N_bf"), fit.sample),
        (5.0, 8.0, CENSORED.map(|own| own.min(1.0)).into())
    );
    assert!(fit.printed.contains("Note: Dropped 3 rows"));
}

#[test]
fn limits_arrive_in_statas_exact_format() {
    let mut stata = small();
    for (text, value) in [("+0.0000000000000X-3ff", "0"), ("-1.8000000000000X+00a", "-1536")] {
        assert_eq!(stata.fit(&format!("tobit y(t) x(x) ll({text})")).text("llopt"), value);
    }
}

#[test]
fn limits_may_be_variables() {
    let mut stata = small();
    stata.derive("zero", "t", |own| if own == 5.0 { f64::NAN } else { 0.0 });
    stata.fit("tobit y(t) x(x) ll(zero)").matches(&stata.fit("tobit y(t) x(x) ll(0)"));
    assert_eq!(stata.fit("truncreg y(t) ll(zero)").get("N"), 4.0);
}

#[test]
fn factors_and_interactions_equal_columns_made_by_hand() {
    let mut stata = mroz();
    let (g, exper) = (stata.get("g"), stata.get("exper"));
    for level in [2.0, 3.0] {
        stata.derive(&format!("g{level}"), "g", |g| f64::from(g == level));
        let product: Vec<_> =
            g.iter().zip(&exper).map(|(g, exper)| f64::from(*g == level) * exper).collect();
        stata.set(&format!("e{level}"), &product);
    }
    let terms = "1b.g 2.g 3.g exper 1b.g#co.exper 2.g#c.exper 3.g#c.exper c.exper#c.exper";
    for command in COMMANDS {
        println!("{command}");
        let fit = stata.fit(&format!("{command} x({terms})"));
        let plain = stata.fit(&format!("{command} x(g2 g3 exper e2 e3 expersq)"));
        let kept =
            |values: Vec<f64>| values.into_iter().filter(|own| *own != 0.0).collect::<Vec<_>>();
        assert_eq!((kept(fit.errors()), kept(fit.b)), (kept(plain.errors()), kept(plain.b)));
    }
    let stripe = stata.fit(&format!("mlogit y(band) x({terms})")).stripe;
    let base = "1b.g 2o.g 3o.g o.exper 1b.g#co.exper 2o.g#co.exper 3o.g#co.exper co.exper#co.exper o._cons";
    assert_eq!(
        stripe[..17].join(" "),
        format!("0:{} 1:{}", base.replace(' ', " 0:"), terms.replace(' ', " 1:"))
    );
    // Without its main effect, the base level has a slope of its own.
    assert!(stata.fit("regress y(hours) x(1b.g#c.exper 2.g#c.exper 3.g#c.exper)").b[0] > 0.0);
}

#[test]
fn a_collinear_term_is_marked_as_omitted() {
    let mut stata = mroz();
    let lagged = stata.get("educ");
    stata.set("L.educ", &lagged);
    let fit = stata.fit(
        "regress y(hours) x(educ educ L.educ 1bn.g 2.g 3.g 0b.city#1b.g expersq c.exper#c.exper)",
    );
    assert_eq!(
        fit.stripe.join(" "),
        "educ o.educ oL.educ 1bn.g 2.g 3o.g 0b.city#1b.g expersq co.exper#co.exper _cons"
    );
    assert!(
        [1, 2, 5, 6, 8].iter().all(|&k| fit.b[k] == 0.0 && fit.v[k].iter().all(|own| *own == 0.0))
    );
    assert!(
        fit.printed.contains("Note: Omitted educ, L.educ, 3.g and c.exper#c.exper"),
        "{}",
        fit.printed
    );
    assert_eq!((fit.get("rank"), fit.get("df_m")), (5.0, 4.0));
}

#[test]
fn rows_that_are_predicted_perfectly_leave_the_sample() {
    let mut stata = Stata::with(&[
        ("d", [0.0, 0.0, 0.0, 0.0, 1.0, 1.0]),
        ("y", [0.0, 1.0, 0.0, 1.0, 1.0, 1.0]),
    ]);
    let fit = stata.fit("probit y(y) x(0b.d 1.d)");
    assert_eq!(fit.stripe, ["y:0b.d", "y:1o.d", "y:_cons"]);
    assert_eq!(
        (fit.get("N"), fit.get("N_separated"), fit.sample),
        (4.0, 2.0, vec![1.0, 1.0, 1.0, 1.0, 0.0, 0.0])
    );
    assert!(fit.printed.contains("Note: 1.d has no finite estimate"));
    all_close(&stata.predict("pr"), &[0.5, 0.5, 0.5, 0.5, f64::NAN, f64::NAN], 1e-9);
    all_close(&stata.predict("pr asif"), &[0.5; 6], 1e-9);
    close(stata.after("margins", "").unwrap().b[0], 0.5, 1e-9);
}

#[test]
fn without_a_constant_they_may_leave_no_coefficient() {
    let d = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0];
    let mut stata = Stata::with(&[("d", d), ("y", [0.0, 1.0, 0.0, 1.0, 0.0, 0.0])]);
    for command in ["probit", "logit", "poisson", "mlogit", "tobit ll(0)"] {
        let fit = stata.fit(&format!("{command} y(y) x(d) noconstant(noconstant)"));
        assert!(fit.stripe[0].ends_with("o.d"), "{command}: {:?}", fit.stripe);
        assert_eq!(fit.sample, [1.0, 1.0, 1.0, 1.0, 0.0, 0.0], "{command}");
    }
}

#[test]
fn an_outcome_that_is_ruled_out_is_predicted_at_its_limit() {
    let d = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];
    let mut stata = Stata::with(&[("d", d), ("y", [1.0, 1.0, 2.0, 3.0, 1.0, 1.0, 1.0, 2.0])]);
    let fit = stata.fit("mlogit y(y) x(d)");
    assert_eq!((fit.coef("3:o.d"), fit.get("N"), fit.text("marginsnotok")), (0.0, 8.0, "_ALL"));
    let shares = stata.predict_many("", 3).unwrap();
    all_close(&shares.iter().map(|own| own[7]).collect::<Vec<_>>(), &[0.75, 0.25, 0.0], 1e-7);
    refused(stata.predict_many("stdp", 1), 321, "asif");
}

#[test]
fn a_cox_model_keeps_the_rows_that_it_separates() {
    let mut stata = mroz();
    let (hours, age) = (stata.get("hours"), stata.get("age"));
    let never: Vec<_> =
        hours.iter().zip(age).map(|(hours, age)| f64::from(*hours == 0.0 && age > 55.0)).collect();
    stata.set("never", &never);
    let fit = stata.fit("stcox x(educ never)");
    assert_eq!((fit.get("N"), fit.stripe.join(" ")), (753.0, "educ o.never".into()));
    assert!(stata.after("phtest", "").unwrap().get("chi2") > 0.0);
}

#[test]
fn clusters_and_strata_may_be_strings_and_several_variables() {
    let mut stata = mroz();
    let (age, city) = (stata.get("age"), stata.get("city"));
    let words =
        |text: &dyn Fn(usize) -> String| (0..age.len()).map(text).collect::<Vec<_>>().join(" ");
    let name =
        |row: usize| if age[row] == 30.0 { "\"\"".into() } else { format!("{{é{}", age[row]) };
    stata.console.ask(&format!("variable short str {}", words(&name)));
    stata.console.ask(&format!(
        "variable long strL {}",
        words(&|row| name(row).replace('é', &"é".repeat(1500)))
    ));
    stata.derive("number", "age", |age| if age == 30.0 { f64::NAN } else { age });
    let numeric = stata.fit("probit y(lfp) x(educ) vce(cluster number)");
    for variable in ["short", "long"] {
        let fit = stata.fit(&format!("probit y(lfp) x(educ) vce(cl {variable})"));
        fit.matches(&numeric);
        assert_eq!((fit.get("N_clust"), &fit.sample), (30.0, &numeric.sample));
    }
    let both: Vec<_> =
        stata.get("number").iter().zip(city).map(|(age, city)| 2.0 * age + city).collect();
    stata.set("both", &both);
    stata.fit("stcox x(educ) strata(short city)").matches(&stata.fit("stcox x(educ) strata(both)"));
    refused(stata.try_fit("estimate", "probit y(lfp) x(short)", ""), 109, "short is a string");
}

#[test]
fn variables_may_have_the_names_of_the_librarys_parameters() {
    let mut stata = mroz();
    let command = COMMANDS[14];
    let plain = stata.fit(&format!("{command} x(exper city age)"));
    let effects = stata.after("margins", "dydx(*)").unwrap();
    for (name, from) in [("const", "exper"), ("treated", "city"), ("sigma", "age")] {
        stata.derive(name, from, |own| own);
    }
    stata.fit(&format!("{command} x(const treated sigma)")).matches(&plain);
    assert_eq!(stata.after("margins", "dydx(*)").unwrap().table, effects.table);
}

#[test]
fn the_copy_is_the_same_with_a_second_thread() {
    let rows = 200_003;
    let (x, noise) = (normals(1, rows), normals(2, rows));
    let y: Vec<_> = x
        .iter()
        .zip(&noise)
        .map(|(x, noise)| if *noise > 3.0 { f64::NAN } else { x + noise })
        .collect();
    let g: Vec<_> = normals(3, rows).iter().map(|own| f64::from(*own > 0.0)).collect();
    let mut stata = Stata::with(&[("x", &x), ("y", &y), ("g", &g)]);
    let [shared, alone] = ["", "1"]
        .map(|threads| stata.fit(&format!("regress y(y) x(x 1.g#c.x) threads({threads})")));
    assert_eq!((&shared.b, &shared.v), (&alone.b, &alone.v));
    let used = || x.iter().zip(&y).filter(|(_, y)| !y.is_nan());
    let slope = used().map(|(x, y)| x * y).sum::<f64>() / used().map(|(x, _)| x * x).sum::<f64>();
    close(stata.fit("regress y(y) x(x g) noconstant(1)").b[0], slope, 1e-3);
    assert_eq!(shared.get("N"), used().count() as f64);

    // A selection that is dense at first is read in one pass, and any other is counted first.
    stata.touse = (0..rows).map(|row| f64::from(row < 2000 || row % 1000 == 0)).collect();
    stata.console.ask(&format!("in 2 {}", rows - 1));
    let dense = stata.fit("regress y(y) x(x)");
    for name in ["x", "y"] {
        let reversed: Vec<_> = stata.get(name).into_iter().rev().collect();
        stata.set(name, &reversed);
    }
    stata.touse.reverse();
    dense.matches(&stata.fit("regress y(y) x(x)"));
}

#[test]
fn a_request_longer_than_any_first_buffer_is_read_whole() {
    let names: Vec<_> = (0..300).map(|k| format!("a_rather_long_name_{k}")).collect();
    let data: Vec<_> =
        names.iter().zip(1..).map(|(name, seed)| (name, normals(seed, 400))).collect();
    let fit =
        Stata::with(&data).fit(&format!("regress y({}) x({})", names[0], names[1..].join(" ")));
    assert_eq!((fit.get("df_m"), &fit.stripe[..299]), (299.0, &names[1..]));
}
