//! The elastic net, ROC curves, the test of proportional hazards, and the normal functions.

use crate::console::{all_close, cases, close, names, numbers};
use crate::conventions::mroz;
use crate::reference::{command, load};
use crate::session::{Stata, columns, refused};

#[test]
fn paths_and_their_validation_agree_with_glmnet() {
    let cases: Vec<_> =
        cases("paths.json").into_iter().filter(|case| case["estimator"] == "enet").collect();
    assert_eq!(cases.len(), 6);
    for case in &cases {
        println!("{}", case["id"]);
        let (mut stata, wanted, y) = (load(case), &case["expected"], names(&case["columns"]["y"]));
        let x = names(&case["columns"]["x"]);
        let head = match &*names(&case["args"]["family"]) {
            "gaussian" => "regress",
            "binomial" => "logit",
            "poisson" => "poisson",
            "multinomial" => "mlogit",
            _ => "stcox",
        };
        let (command, lambdas) =
            (format!("{head} y({y}) x({x}) tolerance(1e-12)"), numbers(&wanted["lambda"]));
        let mut fit = |lambdas: &[f64], options: &str| {
            let grid: Vec<_> = lambdas.iter().map(f64::to_string).collect();
            let options =
                format!("alpha({}) lambdas({}) {options}", case["args"]["alpha"], grid.join(" "));
            stata.try_fit("elasticnet", &command, &options).unwrap()
        };
        close(fit(&[], "nocv(nocv) grid(3)").table[0][0], lambdas[0], 1e-9);
        for (k, position) in numbers(&wanted["path"]["positions"]).into_iter().enumerate() {
            let (ours, mut coef) = (
                fit(&lambdas[..=position as usize], "nocv(nocv)"),
                numbers(&wanted["path"]["coef"][k]),
            );
            let has_constant = usize::from(head != "stcox");
            coef.chunks_mut(x.split(' ').count() + has_constant)
                .for_each(|own| own.rotate_left(has_constant));
            let largest = coef.iter().fold(0.0, |most, own| own.abs().max(most));
            assert_eq!(ours.b.len(), coef.len());
            for ((ours, name), theirs) in ours.b.iter().zip(&ours.stripe).zip(coef) {
                assert!(
                    (ours - theirs).abs() <= 1e-6 * largest
                        && name.contains("o.") == (theirs == 0.0),
                    "{name}"
                );
            }
        }
        let Some(cv) = wanted.get("cv") else { continue };
        for (rule, chosen) in [("", "lambda_min"), ("serule", "lambda_1se")] {
            let ours = fit(&lambdas, &format!("foldvar({}) serule({rule})", names(&cv["fold"])));
            close(ours.get("lambda_sel"), numbers(&cv[chosen])[0], 1e-12);
            all_close(
                &ours.table.iter().map(|row| row[3]).collect::<Vec<_>>(),
                &numbers(&cv["cvm"]),
                1e-6,
            );
            assert_eq!(ours.get("N"), numbers(&wanted["nobs"])[0]);
        }
    }
}

#[test]
fn an_elastic_net_frees_what_is_always_in_and_predicts() {
    let mut stata = mroz();
    let free = stata.fit("logit y(lfp) x(1b.g 2.g 3.g)");
    let (shares, command) =
        (stata.predict("pr"), "logit y(lfp) x(1b.g 2.g 3.g educ exper) tolerance(1e-12)");
    let net = stata.try_fit("elasticnet", command, "always(g) lambdas(10) nocv(nocv)").unwrap();
    assert_eq!(net.stripe.join(" "), "1b.g 2.g 3.g o.educ o.exper _cons");
    all_close(&net.b[..3], &free.b[..3], 1e-6);
    all_close(&stata.predict(""), &shares, 1e-6);
    refused(stata.after("margins", ""), 321, "elastic net");
    let [one, same, other] = [1, 1, 2].map(|seed| {
        stata
            .try_fit("elasticnet", command, &format!("folds(5) rseed({seed}) measure(auc)"))
            .unwrap()
    });
    assert!(one.table == same.table && one.table != other.table && one.get("n_fold") == 5.0);
    stata.try_fit("elasticnet", "mlogit y(band) x(educ exper)", "").unwrap();
    close(stata.predict_many("", 3).unwrap()[0].iter().sum(), 325.0, 1e-4);
    refused(stata.try_fit("elasticnet", "tobit y(hours) x(educ)", ""), 198, "no elastic net");
    refused(
        stata.try_fit("elasticnet", "regress y(hours) x(educ) vce(robust)", ""),
        198,
        "not allowed",
    );
}

#[test]
fn areas_and_their_test_agree_with_delong() {
    let cases: Vec<_> =
        cases("paths.json").into_iter().filter(|case| case["estimator"] == "roc").collect();
    assert_eq!(cases.len(), 2);
    for case in &cases {
        let (wanted, paired) = (&case["expected"], &case["expected"]["paired"]);
        let [y, score] = ["y", "score"].map(|role| names(&case["columns"][role]));
        let ours = load(case)
            .run(&format!("task(roc) y({y}) scores({score} {})", names(&paired["score"])))
            .unwrap();
        let theirs = [
            &wanted["coef"],
            &wanted["se"],
            &wanted["ci95"],
            &wanted["nobs"],
            &paired["auc"],
            &paired["se"],
            &paired["z"],
            &paired["p"],
        ];
        let names = ["area", "se", "lb", "ub", "N", "area2", "se2", "z", "p"];
        all_close(&names.map(|name| ours.get(name)), &theirs.map(numbers).concat(), 1e-7);
    }
    let mut stata = Stata::with(&[
        ("y", [0.0, 0.0, 2.0, 1.0]),
        ("s", [1.0, 3.0, 2.0, 4.0]),
        ("w", [1.0, 1.0, 3.0, 1.0]),
    ]);
    let ours = stata.run("task(roc) y(y) scores(s) weight(fweight) weights(w) label({s})").unwrap();
    assert_eq!(["area", "N", "cutoff"].map(|name| ours.get(name)), [0.625, 6.0, 2.0]);
    assert!(ours.printed.contains(" {s} |          6     0.6250"), "{}", ours.printed);
}

#[test]
fn the_test_of_proportional_hazards_agrees_with_r() {
    let cases: Vec<_> = cases("cases.json")
        .into_iter()
        .filter(|case| case["expected"]["zph"].is_object())
        .collect();
    assert_eq!(cases.len(), 3);
    for case in &cases {
        let mut stata = load(case);
        stata.fit(&command(case));
        let ours = stata.after("phtest", "transform(km) detail(detail)").unwrap();
        for (k, (own, theirs)) in
            [("chi2", "chisq"), ("df", "df"), ("p", "p")].into_iter().enumerate()
        {
            let column: Vec<_> =
                ours.table.iter().map(|row| row[k]).chain([ours.get(own)]).collect();
            all_close(&column, &numbers(&case["expected"]["zph"][theirs]), 1e-5);
        }
        assert_ne!(stata.after("phtest", "").unwrap().get("chi2"), ours.get("chi2"));
    }
    let mut stata = mroz();
    stata.fit("probit y(lfp)");
    refused(stata.after("phtest", ""), 321, "follows mills stcox");
}

fn generate(stata: &mut Stata, function: &str) -> Vec<f64> {
    stata.fill(&format!("task(generate) function({function})"), 1).unwrap().remove(0)
}

#[test]
fn the_normal_functions_agree_with_their_tables() {
    let mut stata = Stata::using("normal.csv");
    stata.derive("minus", "x", |x| -x);
    let functions = [
        ("normalden(x)", "pdf"),
        ("normal(x)", "cdf"),
        ("normaltail(minus)", "cdf"),
        ("lnnormal(x)", "logcdf"),
        ("invmills(x)", "mills"),
        ("invmillsupper(minus)", "mills"),
    ];
    for (function, column) in functions {
        all_close(&generate(&mut stata, function), &stata.get(column), 1e-13);
    }
    let mut stata = Stata::with(&columns("normal_quantile.csv"));
    all_close(&generate(&mut stata, "invnormal(p)"), &stata.get("quantile"), 1e-13);
}

#[test]
fn moments_take_numbers_variables_and_missing_limits() {
    let (nan, half) = (f64::NAN, (2.0 / std::f64::consts::PI).sqrt());
    let mut stata = Stata::with(&[("a", [0.0, nan, 0.0]), ("p", [0.0, 0.5, 1.0])]);
    stata.touse[2] = 0.0;
    for (function, values) in [
        ("truncmean(0, 2, a, .)", [2.0 * half, 0.0]),
        ("truncvar(0,1,a,.)", [1.0 - half * half, 1.0]),
        ("censmean(a, 1, ., 0)", [-0.5 * half, nan]),
        ("binormal(0, 0, p)", [0.25, 1.0 / 3.0]),
        ("lnbinormal(a, 0, 0)", [0.25f64.ln(), nan]),
        ("incidentalmean(1, 2, 0, 1, p, 0)", [1.0, 1.0 + half]),
        ("invnormal(p)", [nan, 0.0]),
        ("normal(0)", [0.5, 0.5]),
    ] {
        all_close(&generate(&mut stata, function), &[values[0], values[1], nan], 1e-9);
    }
    refused(stata.fill("task(generate) function(normal(a, p))", 1), 198, "must number 1");
    refused(stata.fill("task(generate) function(sqrt(a))", 1), 198, "mills has normalden");
    refused(stata.fill("task(generate) function(normal(a) + 1)", 1), 198, "one function");
}
