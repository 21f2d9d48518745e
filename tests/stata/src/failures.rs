//! Nothing may take Stata down, and every failure has Stata's usual code.

use crate::console::Console;
use crate::conventions::{COMMANDS, mroz, small};
use crate::session::{Stata, VERSION, normals, refused};

#[test]
fn bad_commands_and_bad_data_have_statas_codes() {
    let mut stata = small();
    stata.derive("late", "x", |x| f64::from(x > 4.0));
    stata.derive("half", "x", |x| x / 2.0);
    stata.derive("signed", "x", |x| 5.0 - x);
    stata.derive("gone", "x", |_| f64::NAN);
    stata.stset("x", "b", "");
    for (command, weights, code, words) in [
        ("nbreg y(t)", "", 198, "command nbreg not allowed"),
        ("probit y(b) ll(0)", "", 198, "option ll() not allowed"),
        ("probit y(b) twostep(twostep)", "", 198, "option twostep not allowed"),
        ("ologit y(t) noconstant(noconstant)", "", 198, "option noconstant not allowed"),
        ("mlogit y(b) offset(x)", "", 198, "option offset() not allowed"),
        ("probit y(b) equation(select) z(x)", "", 198, "option select() not allowed"),
        ("heckman y(t) x(x)", "", 198, "option select() required"),
        ("etregress y(t) equation(treat) z(x)", "", 198, "must start with a variable"),
        ("probit y(b) vce(bootstrap)", "", 198, "mills has oim, opg, robust, cluster"),
        ("regress y(t) vce(hac nwest 1)", "", 111, "use tsset"),
        ("regress y(t) vce(hac nwest 1) timevar(t)", "", 498, "observation 2 does not follow"),
        ("probit y(b) weight(pweight) vce(oim)", "x", 198, "not allowed with pweights"),
        ("streg x(t)", "", 198, "option distribution() required"),
        ("stcox", "", 102, "at least one regressor"),
        ("intreg y(t)", "", 102, "too few"),
        ("intreg y(t x) weight(aweight)", "x", 101, "aweights not allowed"),
        ("probit y(b) weight(fweight)", "half", 401, "noninteger"),
        ("probit y(b) weight(iweight)", "signed", 402, "negative weights"),
        ("probit y(late) x(x)", "", 2000, "perfectly"),
        ("logit y(x)", "", 2000, "x is 1 in every row"),
        ("regress y(t) x(gone)", "", 2000, "no row can be used"),
        ("tobit y(t) x(x) ll(9)", "", 430, "t is censored in every row"),
        ("tobit y(t) x(x) ll(0) iterate(1)", "", 430, "tobit:"),
        ("tobit y(t) ll(3) ul(1)", "", 198, "not below"),
        ("ivregress y(t) x(x) endogenous(b) instruments(half)", "", 481, "not identified"),
        ("mlogit y(b) baseoutcome(4)", "", 198, "4"),
    ] {
        println!("{command}");
        stata.weights = weights.into();
        refused(stata.try_fit("estimate", command, ""), code, words);
    }
    stata.touse[..3].fill(0.0);
    refused(
        stata.try_fit("estimate", "poisson y(signed)", ""),
        459,
        "signed is -1 in observation 6",
    );
    stata.touse.fill(0.0);
    refused(stata.try_fit("estimate", "mlogit y(t)", ""), 2000, "no observations");
}

#[test]
fn a_call_that_the_ado_files_would_not_make_is_refused() {
    let mut stata = small();
    let variables = stata.prepare(&stata.request("estimate", "probit y(b) x(x)", "")).unwrap();
    refused(stata.step("x", "run"), 102, "needs 3 variables");
    refused(stata.step("x b t touse", "run"), 103, "needs 3 variables");
    refused(stata.step(&variables, "walk"), 198, "no step walk");
    for (words, code) in
        [("", 198.0), ("0.0.1 run", 498.0), (&format!("{VERSION} run more"), 198.0)]
    {
        assert_eq!(stata.console.numbers(&format!("call {variables}, {words}"))[0], code);
    }
    stata.console.ask("matrix __V 1 1");
    refused(stata.step(&variables, "run"), 503, "must be 2 by 2");
    stata.console.ask("local b absent");
    refused(stata.step(&variables, "run"), 503, "0 by 0");
}

#[test]
fn a_users_text_is_printed_as_text() {
    let name = "{err}$x{hline\"\\}}";
    refused(small().try_fit("estimate", &format!("probit y(b) vce({name})"), ""), 198, name);
    let mut stata = small();
    stata.derive("größe", "x", |x| 2.0 * x);
    assert!(stata.fit("probit y(b) x(x größe)").printed.contains("Omitted größe"));
}

#[test]
fn the_host_ends_at_an_unescaped_brace() {
    for smcl in ["{x}", "a}", "{bf:a", "{hline"] {
        assert_eq!(Console::start().try_ask(&format!("render {smcl}")), None);
    }
}

/// Enough rows for a second thread, and for several polls while they are read.
fn large() -> Stata {
    let rows = 200_000;
    let (x, noise) = (normals(1, rows), normals(2, rows));
    let y: Vec<_> = x.iter().zip(noise).map(|(x, noise)| (x + noise).max(0.0)).collect();
    Stata::with(&[("x", x), ("w", normals(3, rows)), ("y", y)])
}

#[test]
fn break_stops_a_fit_at_any_poll() {
    let mut stata = large();
    let variables =
        stata.prepare(&stata.request("estimate", "tobit y(y) x(x w) ll(0)", "")).unwrap();
    let call = format!("call {variables}, {VERSION} run");
    let (polls, whole) =
        (stata.console.numbers(&call)[1] as usize, stata.finish(&variables).unwrap());
    assert!(polls > 20);
    // The library also polls by the clock, so the last few may not come.
    for (poll, way) in (1..polls.min(30) - 2).zip(["break", "flag"].into_iter().cycle()) {
        stata.console.ask(&format!("{way} {poll}"));
        assert_eq!(stata.console.numbers(&call)[..2], [1.0, poll as f64]);
        assert_eq!(stata.console.ask("errors"), "");
        stata.console.ask(&format!("{way} 0"));
    }
    stata.console.ask("reload");
    assert_eq!(stata.finish(&variables).unwrap().b, whole.b);
}

#[test]
fn any_callback_may_fail() {
    let mut stata = small();
    stata.console.ask("variable s str a a b b c c d d");
    let variables = stata
        .prepare(&stata.request("estimate", "truncreg y(t) x(x) ll(0) vce(cluster s)", ""))
        .unwrap();
    let statuses = stata.console.numbers(&format!("call {variables}, {VERSION} run"))[2] as usize;
    for status in 1..=statuses {
        stata.console.ask("output touse byte 1 1 1 1 1 1 1 1");
        stata.console.ask(&format!("refuse {status}"));
        refused(stata.step(&variables, "run"), 498, "Stata refused");
    }
    let mut stata = large();
    stata.console.ask("refuse-data 1");
    refused(
        stata.try_fit("estimate", "regress y(y) x(x w)", ""),
        498,
        "refused to read a variable",
    );
}

/// macOS does not enforce a limit on the address space.
#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error() {
    let mut stata = large();
    let terms: Vec<_> = (1..20).map(|level| format!("{level}.y#c.x")).collect();
    let command = format!("regress y(y) x(x w {}) vce(cluster x)", terms.join(" "));
    let variables = stata.prepare(&stata.request("estimate", &command, "")).unwrap();
    let mut codes = Vec::new();
    for megabytes in 20..400 {
        stata.console.ask(&format!("memory {megabytes}"));
        codes.push(stata.step(&variables, "run").err().map_or(0, |(code, _)| code));
        if codes.ends_with(&[0; 10]) {
            break;
        }
    }
    assert!(
        codes[0] == 909
            && codes.ends_with(&[0])
            && codes.iter().all(|code| [0, 909].contains(code)),
        "{codes:?}"
    );
}

#[test]
fn a_request_that_is_damaged_anywhere_never_panics() {
    let mut stata = mroz();
    stata.touse.iter_mut().enumerate().for_each(|(row, own)| *own = f64::from(row % 4 == 0));
    let mut draws = normals(5, 4000).into_iter().map(|own| (own.abs() * 1e6) as usize);
    for command in COMMANDS {
        let request =
            stata.request("estimate", &format!("{command} x(exper 1b.g 2.g 2.g#c.exper)"), "");
        for _ in 0..60 {
            let mut letters: Vec<_> = request.chars().collect();
            let place = draws.next().unwrap() % letters.len();
            letters[place] = "() .#é0-@,".chars().nth(draws.next().unwrap() % 10).unwrap();
            stata.console.ask(&format!("local request {}", String::from_iter(letters)));
            if let Err((code, message)) = stata.step("", "plan") {
                assert!([101, 102, 198].contains(&code), "{message}");
            }
        }
    }
}
