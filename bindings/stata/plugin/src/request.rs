//! What an ado file asks for: items of the form `key(value)`.
//!
//! An empty value is no item at all, so an ado file passes every option whether given or not. Each
//! item is taken once, and one that is left over is an option that the command lacks.

use std::str::FromStr;

use crate::failure::{Result, failure};

/// See the module.
pub struct Request {
    items: Vec<(String, String)>,
}

/// Splits text into words, each with what lies in the parentheses that follow it, if any do.
pub fn words(mut text: &str) -> Result<Vec<(&str, Option<&str>)>> {
    let mut words = Vec::new();
    while let whole @ [_, ..] = text.trim_start().as_bytes() {
        text = text.trim_start();
        let end = whole.iter().position(|byte| b"() \t".contains(byte)).unwrap_or(whole.len());
        let (word, rest) = (&text[..end], text[end..].trim_start());
        let mut depth = 0;
        let closes = |letter: char| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0
        };
        let close = rest.starts_with('(').then(|| rest.find(closes));
        if word.is_empty() || close == Some(None) {
            return Err(failure!(Syntax, "parentheses do not balance in `{text}`"));
        }
        words.push((word, close.flatten().map(|close| rest[1..close].trim())));
        text = &rest[close.flatten().map_or(0, |close| close + 1)..];
    }
    Ok(words)
}

/// Whether a word abbreviates a name whose capitals are its shortest form, as in Stata's `syntax`.
pub fn abbreviates(word: &str, name: &str) -> bool {
    let least = name.find(char::is_lowercase).filter(|least| *least > 0).unwrap_or(name.len());
    word.len() >= least && name.to_lowercase().starts_with(word)
}

/// The value of the first choice that a word abbreviates.
pub fn choose<T: Copy>(what: &str, word: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(name, _)| abbreviates(word, name));
    found.map(|(_, value)| *value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| name.to_lowercase()).collect();
        failure!(Syntax, "{what} `{word}` not allowed; mills has {}", names.join(", "))
    })
}

/// A finite number, in decimal or in Stata's exact format `%21x`.
pub fn number(text: &str) -> Option<f64> {
    let exact = || {
        let (digits, exponent) = text.split_once('X')?;
        let (whole, fraction) = digits.trim_start_matches(['+', '-']).split_once('.')?;
        let mantissa = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()? as f64;
        let scale = 2f64.powi(i32::from_str_radix(exponent, 16).ok()?);
        let size = mantissa / 16f64.powi(fraction.len() as i32) * scale;
        Some(if text.starts_with('-') { -size } else { size })
    };
    text.parse().ok().or_else(exact).filter(|value: &f64| value.is_finite())
}

impl Request {
    pub fn parse(text: &str) -> Result<Self> {
        let mut items = Vec::new();
        for (key, value) in words(text)? {
            match value {
                None => return Err(failure!(Syntax, "option `{key}` not allowed")),
                Some("") => {}
                Some(value) => items.push((key.into(), value.into())),
            }
        }
        Ok(Self { items })
    }

    pub fn text(&mut self, key: &str) -> Option<String> {
        let place = self.items.iter().position(|(own, _)| own == key)?;
        Some(self.items.remove(place).1)
    }

    pub fn required(&mut self, key: &str) -> Result<String> {
        self.text(key).ok_or_else(|| failure!(Syntax, "option `{key}()` required"))
    }

    pub fn flag(&mut self, key: &str) -> bool {
        self.text(key).is_some()
    }

    pub fn list(&mut self, key: &str) -> Vec<String> {
        self.text(key).iter().flat_map(|text| text.split_whitespace()).map(Into::into).collect()
    }

    pub fn numbers(&mut self, key: &str) -> Result<Vec<f64>> {
        let invalid =
            |word| failure!(Syntax, "`{word}` found in `{key}()` where a number was expected");
        self.list(key).into_iter().map(|word| number(&word).ok_or_else(|| invalid(word))).collect()
    }

    pub fn number(&mut self, key: &str) -> Result<Option<f64>> {
        match self.numbers(key)?[..] {
            [] => Ok(None),
            [value] => Ok(Some(value)),
            _ => Err(failure!(Syntax, "option `{key}()` takes one number")),
        }
    }

    pub fn count<T: FromStr>(&mut self, key: &str) -> Result<Option<T>> {
        let invalid = |_| failure!(Syntax, "option `{key}()` takes a whole number, 0 or more");
        self.text(key).map(|text| text.parse().map_err(invalid)).transpose()
    }

    /// The confidence level, which Stata gives in percent.
    pub fn level(&mut self) -> Result<f64> {
        Ok(self.number("level")?.unwrap_or(95.0) / 100.0)
    }

    /// Refuses any item that was not taken.
    pub fn finish(self) -> Result<()> {
        match self.items.first() {
            Some((key, value)) if value == key => {
                Err(failure!(Syntax, "option `{key}` not allowed"))
            }
            Some((key, _)) => Err(failure!(Syntax, "option `{key}()` not allowed")),
            None => Ok(()),
        }
    }
}
