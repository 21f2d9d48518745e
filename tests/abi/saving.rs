//! Saved fits.

use crate::after::*;
use crate::files::{self, case, problem};
use crate::harness::{Estimator::*, *};
use crate::predictions::problems;

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| if value.is_nan() { 0 } else { value.to_bits() }).collect()
}

/// Everything that a fit can say of some rows.
fn everything(fit: &Fitted, rows: &Problem) -> (Vec<String>, Vec<u64>) {
    let tables = [mills_fit_coefficients, mills_fit_statistics, mills_fit_tests, mills_fit_maxima]
        .map(|table| fit.table(table));
    let mut numbers = [&fit.vcov[..], &fit.gradient, &fit.scores(rows)].concat();
    numbers.extend(tables.iter().flat_map(|table| table.rows().concat()));
    for target in fit.plain_targets() {
        numbers.extend(fit.predict(rows, &Request::new(&target)).unwrap().concat());
        numbers.extend(fit.margins(rows, &Request::new(&target)).unwrap().rows().concat());
    }
    (
        tables
            .iter()
            .map(Table::text)
            .chain([fit.summary(), format!("{:?}", fit.states())])
            .collect(),
        bits(&numbers),
    )
}

/// A Tobit with a name that needs escapes, raw powers, a collinear column, separation and clusters.
fn awkward() -> Problem {
    let mroz = files::csv("mroz.csv");
    let year = |k: i32| mroz["age"].iter().map(|age| (1975.0 - age).powi(k)).collect();
    let idle = (0..753).map(|i| f64::from(i >= 740)).collect();
    Problem {
        x: vec![year(1), year(2), year(3), mroz["age"].clone(), idle],
        x_names: ["born \"19..\"\n", "né²", "</script>", "age", "idle"].map(String::from).into(),
        clusters: [Some(mroz["educ"].clone()), None],
        weights: Some((mroz["pw"].clone(), MILLS_WEIGHTS_PROBABILITY)),
        offset: Some(mroz["exper"].clone()),
        level: Some(0.9),
        ..Problem::new(Tobit, &mroz["hours"], &[])
    }
}

#[test]
fn a_loaded_fit_says_everything_with_the_same_bits() {
    for problem in
        problems(300, 3).into_iter().chain([awkward(), problem(&case("heckman_mroz_greene_ml"))])
    {
        let fit = problem.fit();
        let loaded = load(fit.save().as_bytes()).unwrap();
        assert!(everything(&loaded, &problem) == everything(&fit, &problem), "{}", fit.summary());
        assert_eq!(loaded.save(), fit.save());
    }
}

fn fixtures() -> [(&'static str, Problem); 6] {
    let of = |id: &str| problem(&case(id));
    [
        ("tobit", awkward()),
        ("heckman", of("heckman_mroz_greene_ml")),
        (
            "mlogit",
            of("mlogit_housing_robust_fw").with(|p| {
                (p.base, p.x[5]) =
                    (Some(2.0), (0..72).map(|i| f64::from(i < 9 && p.y[i] != 3.0)).collect())
            }),
        ),
        ("ologit", of("ologit_affairs_robust")),
        ("iv", of("iv_mroz")),
        ("switching", of("switching_fringe_twostep")),
    ]
}

#[test]
fn the_fixtures_of_format_1_still_open_whole() {
    for (name, problem) in fixtures() {
        let bytes = files::read(&format!("saved/{name}.1.json"));
        let (saved, fresh) = (load(bytes.as_bytes()).unwrap(), problem.fit());
        saved.matches(&fresh.estimated(), 1e-6);
        assert_eq!(
            (saved.names(), saved.states(), saved.nobs),
            (fresh.names(), fresh.states(), fresh.nobs)
        );
        assert_eq!(
            mills_fit_note_count(Some(&saved.handle)),
            mills_fit_note_count(Some(&fresh.handle))
        );
        let request = Request::new(&saved.targets()[0]);
        let [ours, expected] =
            [saved, fresh].map(|fit| fit.predict(&problem, &request).unwrap().concat());
        ours.into_iter().zip(expected).for_each(|(ours, expected)| close(ours, expected, 1e-6));
    }
}

#[test]
fn new_white_space_is_not_damage() {
    let fit = Problem::new(Logit, &B, &[&X]).fit();
    let spaced = fit.save().replace("\":", "\" :\r\n\t") + "\r\n";
    assert_eq!(load(spaced.as_bytes()).unwrap().bits(), fit.bits());
    let joined = fit.save().replace("observed information", "observedinformation");
    load(joined.as_bytes()).err().unwrap().is(MILLS_ERROR_DATA, &["checksum"]);
}

#[test]
fn any_changed_or_lost_byte_is_an_error() {
    let saved = Problem::new(Tobit, &T, &[&X]).fit().save().into_bytes();
    for at in 0..saved.len() {
        load(&saved[..at]).err().unwrap().is(MILLS_ERROR_DATA, &["damaged"]);
        for bit in [1, 4, 32, 128] {
            let mut changed = saved.clone();
            changed[at] ^= bit;
            load(&changed).err().unwrap().is(MILLS_ERROR_DATA, &["load: "]);
        }
    }
}

#[test]
fn a_newer_format_is_named() {
    let newer =
        Problem::new(Logit, &B, &[&X]).fit().save().replace("\"version\":1", "\"version\":2");
    load(newer.as_bytes()).err().unwrap().is(MILLS_ERROR_DATA, &["format 2", "newer"]);
}

#[test]
fn parts_that_do_not_fit_together_are_refused_even_with_a_right_checksum() {
    let saved: serde_json::Value = serde_json::from_str(&awkward().fit().save()).unwrap();
    let reloaded = |pointer: &str, value: serde_json::Value| {
        let mut fit = saved["fit"].clone();
        *fit.pointer_mut(pointer).unwrap() = value;
        let text = fit.to_string();
        let checksum = crc32fast::hash(text.as_bytes());
        load(
            format!(r#"{{"format":"mills fit","version":1,"checksum":{checksum},"fit":{text}}}"#)
                .as_bytes(),
        )
    };
    assert!(reloaded("/errors", "unchanged in kind".into()).is_ok());
    let lists = [
        "/parameters",
        "/vcov",
        "/working",
        "/working_vcov",
        "/equations",
        "/equations/0/standards",
        "/equations/0/kept",
        "/equations/0/separations/0/0",
    ];
    let emptied = lists.map(|pointer| (pointer, serde_json::json!([])));
    let changed = [
        ("/model", "heckman:ml".into()),
        ("/equations/0/kept/1", 99.into()),
        ("/weights", "heavy".into()),
    ];
    for (pointer, value) in emptied.into_iter().chain(changed) {
        reloaded(pointer, value).err().unwrap().is(MILLS_ERROR_DATA, &["do not fit together"]);
    }
}
