//! A double in JSON, which has no NaN or infinity of its own.

use serde::{Deserialize, Serialize};

/// A finite double as a number, and any other as a word.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Number {
    Finite(f64),
    Other(Word),
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Word {
    #[serde(rename = "NaN")]
    NotANumber,
    Infinity,
    #[serde(rename = "-Infinity")]
    MinusInfinity,
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        match value {
            f64::INFINITY => Self::Other(Word::Infinity),
            f64::NEG_INFINITY => Self::Other(Word::MinusInfinity),
            _ if value.is_nan() => Self::Other(Word::NotANumber),
            _ => Self::Finite(value),
        }
    }
}

impl From<Number> for f64 {
    fn from(number: Number) -> Self {
        match number {
            Number::Finite(value) => value,
            Number::Other(Word::NotANumber) => Self::NAN,
            Number::Other(Word::Infinity) => Self::INFINITY,
            Number::Other(Word::MinusInfinity) => Self::NEG_INFINITY,
        }
    }
}

/// Doubles as numbers, or numbers as doubles.
pub fn convert<A: Copy + Into<B>, B>(values: &[A]) -> Vec<B> {
    values.iter().map(|&value| value.into()).collect()
}
