//! Requests to the Stata plugin: sound ones with items added or letters changed, and any text.
#![no_main]

mod stata;

use arbitrary::{Result, Unstructured};

const MODELS: [&str; 13] = [
    "command(regress) y(y) x(x 1b.g 2.g 3.g)",
    "command(tobit) y(y) x(x c.x#c.x) ll(2)",
    "command(truncreg) y(y) x(x) ul(9)",
    "command(intreg) y(m m) x(x)",
    "command(probit) y(d) x(x 1b.g#c.x 2.g#c.x 3.g#c.x)",
    "command(mlogit) y(g) x(x)",
    "command(ologit) y(g) x(x 0b.d 1.d)",
    "command(poisson) y(g) x(x) exposure(y)",
    "command(heckman) y(m) x(x) equation(select) z(x z) twostep(twostep)",
    "command(etregress) y(y) x(x) equation(treat) indicator(d) z(z)",
    "command(ivregress) y(y) x(x) endogenous(e) instruments(z)",
    "command(stcox) x(x 0b.s 1.s)",
    "command(streg) x(x) distribution(weibull)",
];

const LATER: [&str; 7] = [
    "task(predict) into(p)",
    "task(predict) into(p) statistic(pr(0,.))",
    "task(margins) dydx(*) levels(g)",
    "task(margins) at(x=(1 2) g=2) atmeans(atmeans)",
    "task(phtest)",
    "task(roc) y(d) scores(x z)",
    "task(generate) function(normal(x)) into(p)",
];

const KEYS: &str = "alpha always at atmeans baseoutcome classes delta detail distribution dydx dyex \
    efron endogenous exposure eydx eyex folds foldvar function grid id indicator instruments into \
    iterate iv lambdas level levels ll measure names noconstant nocv offset predict ratio rseed \
    scores serule small startrho statistic strata threads time timevar tolerance transform twostep \
    ul vce weight weights x y z";

const WORDS: &str = "x y z d g w m 1.g 2o.g c.x#2.g o.x L.x * = ( ) , . 0 1 2 -1 0.5 1e308 4000000000 \
    +1.0X+3ff @extreme robust cluster opg hac nwest fweight pweight iweight aweight xb stdp e(0,1) \
    ystar(.,x) outcome(2) equation(#2) hr mgale schoenfeld log auc {hline} é";

/// A sound request, a little spoilt.
fn spoil(sound: &str, input: &mut Unstructured) -> Result<String> {
    let [keys, words] = [KEYS, WORDS].map(|list| list.split_whitespace().collect::<Vec<_>>());
    let mut request = sound.to_string();
    for _ in 0..input.int_in_range(0..=3)? {
        let key = input.choose(&keys)?;
        let value = (0..input.int_in_range(1..=3)?).map(|_| input.choose(&words).copied());
        // The first of two items counts, and the other is refused, so an earlier one must go.
        request = request.replace(&format!(" {key}("), " ~(");
        while let Some((before, after)) = request.split_once(" ~(") {
            request = format!("{before}{}", after.split_once(')').map_or("", |(_, rest)| rest));
        }
        request += &format!(" {key}({})", value.collect::<Result<Vec<_>>>()?.join(" "));
    }
    if input.ratio(1, 4)? {
        let places: Vec<_> = request.char_indices().map(|(place, _)| place).collect();
        request.insert_str(*input.choose(&places)?, input.arbitrary()?);
    }
    Ok(request)
}

fn run(input: &mut Unstructured) -> Result<()> {
    let model = spoil(input.choose(&MODELS)?, input)?;
    let task =
        input.choose(&["task(estimate)", "task(estimate)", "task(elasticnet) alpha(1) grid(4)"])?;
    let rest = if input.ratio(1, 3)? { spoil(task, input)? } else { task.to_string() };
    let is_fitted = stata::run(&format!("{rest} model({model}) sample(touse)"));
    let facts = if is_fitted { stata::local("macro_request") } else { String::new() };
    let later = input.choose(&LATER)?;
    let is_alone = later.contains("roc") || later.contains("generate");
    stata::run(&spoil(&format!("{later} {}", if is_alone { "" } else { &facts }), input)?);
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stata::run(&String::from_utf8_lossy(bytes));
    let _ = run(&mut Unstructured::new(bytes));
});
