//! Text and numbers for Stata's Results window.

/// Text that prints as itself. Besides SMCL's braces, this hides what Stata would expand or take
/// for the end of a string when the text passes through a macro.
pub fn escape(text: &str) -> String {
    let escape = |letter: char| match letter {
        '{' => "{c -(}".into(),
        '}' => "{c )-}".into(),
        '$' | '`' | '"' | '\\' => format!("{{c {}}}", letter as u32),
        _ if letter.is_control() => " ".into(),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A message, with the names that it quotes in backticks set in bold.
pub fn sentence(text: &str) -> String {
    let part = |(number, part): (usize, &str)| match number % 2 {
        0 => escape(part),
        _ => format!("{{bf:{}}}", escape(part)),
    };
    text.split('`').enumerate().map(part).collect()
}

/// A note as a paragraph.
pub fn note(text: &str) -> String {
    format!("{{txt}}{{p 0 6 2}}Note: {}{{p_end}}", sentence(text))
}

/// Lines as a list that `foreach` can read.
pub fn quoted(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\"{{txt}}{line}\"")).collect::<Vec<_>>().join(" ")
}

/// A number with so many decimals, or a dot.
pub fn fixed(value: f64, decimals: usize) -> String {
    match value.abs() {
        ..1e9 => format!("{value:.decimals$}"),
        _ => general(value, 9),
    }
}

/// A number in the manner of Stata's `%9.0g`: as many digits as fit a width that includes the sign.
pub fn general(value: f64, width: usize) -> String {
    let size = value.abs();
    if !value.is_finite() || size == 0.0 {
        return if size == 0.0 { "0" } else { "." }.into();
    }
    if !(1e-5..10f64.powi(width as i32 - 2)).contains(&size) {
        let text = format!("{value:.*e}", width - 7);
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        return format!("{digits}e{:+03}", exponent.parse().unwrap_or(0));
    }
    let whole = if size < 1.0 { 0 } else { size.log10() as usize + 1 };
    let text = format!("{size:.*}", (width - 2).saturating_sub(whole));
    let text =
        if text.contains('.') { text.trim_matches('0').trim_end_matches('.') } else { &text };
    format!("{}{text}", if value < 0.0 { "-" } else { "" })
}

/// A count, with commas between its thousands.
pub fn count(value: f64) -> String {
    if value.fract() != 0.0 || !(0.0..1e15).contains(&value) {
        return general(value, 10);
    }
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A header: some lines on the left, of which the last goes to the bottom, beside labelled values.
pub fn header(left: &[String], right: &[(String, String)]) -> Vec<String> {
    let height = left.len().max(right.len());
    let line = |number: usize| {
        let place = match left.len() {
            len @ 2.. if number + 1 == height => Some(len - 1),
            len => (number == 0 || number + 1 < len).then_some(number),
        };
        let left = place.and_then(|place| left.get(place)).map_or("", String::as_str);
        match right.get(number) {
            Some((label, value)) => {
                format!("{left}{{txt}}{{col 49}}{label}{{col 67}}= {{res}}{value:>10}")
            }
            None => left.into(),
        }
    };
    (0..height).map(line).collect()
}

/// A ruled table with a column of names and some of numbers, each eleven characters wide.
pub fn table(headings: &[&str], rows: &[(String, Vec<String>)]) -> Vec<String> {
    let width = rows.iter().map(|(name, _)| name.chars().count()).fold(12, usize::max);
    let rule = |joint: &str| {
        format!("{{hline {}}}{{c {joint}}}{{hline {}}}", width + 1, 11 * headings.len())
    };
    let line = |name: &str, style: &str, cells: Vec<&str>| {
        let cells: String = cells.iter().map(|cell| format!(" {cell:>10}")).collect();
        format!(
            "{}{} {{c |}}{style}{cells}",
            " ".repeat(width - name.chars().count()),
            escape(name)
        )
    };
    let body = rows
        .iter()
        .map(|(name, cells)| line(name, "{res}", cells.iter().map(String::as_str).collect()));
    [rule("TT"), line("", "", headings.into()), rule("+")]
        .into_iter()
        .chain(body)
        .chain([rule("BT")])
        .collect()
}
