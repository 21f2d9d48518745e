//! How a model reads its outcome.

use super::Data;
use super::block::Roles;
use crate::math::column::{Span, for_rows};

/// What the two limits of a row are to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ends {
    /// It has none.
    Absent,
    /// They censor or truncate y.
    Limits,
    /// They are the outcome itself: the ends of an interval. There is no y.
    Interval,
    /// y is a time, the lower limit is the entry, and the indicator is the event.
    Spell,
}

impl Ends {
    /// What messages call y.
    pub fn outcome(self) -> &'static str {
        if self == Self::Spell { "time" } else { "y" }
    }
}

/// See the module.
pub trait Outcome: Sync {
    /// What the limits are. Unless they are absent, every block holds both.
    fn ends(&self) -> Ends {
        Ends::Absent
    }

    /// The name of the indicator, if it is read.
    fn indicator(&self) -> Option<&'static str> {
        None
    }

    /// Sets `side`, and rejects rows as invalid or truncated.
    fn classify(&self, span: &Span, rows: &mut Roles);

    /// Why `classify` found a row invalid: "`y` is 2 in `place`; …".
    fn fault(&self, _data: &Data, _row: usize, place: &str) -> String {
        format!("the outcome is not valid in {place}")
    }
}

/// An outcome that takes any value, or is not read. The blocks may need limits all the same.
pub struct Unbounded(pub Ends);

impl Outcome for Unbounded {
    fn ends(&self) -> Ends {
        self.0
    }

    fn classify(&self, span: &Span, rows: &mut Roles) {
        for_rows!(span, i => rows.side.set(i, 0.0));
    }
}

/// The most classes in an outcome.
pub const MAX_CLASSES: usize = 256;

/// The values that a categorical outcome takes. Any other outcome has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Classes {
    /// The labels, in ascending order.
    pub labels: Vec<f64>,
    /// The position of the class that the others are compared with.
    pub base: usize,
}

impl Classes {
    /// The labels of all but the base.
    pub fn others(&self) -> impl Iterator<Item = f64> {
        let labels = self.labels.iter().enumerate();
        labels.filter(|(class, _)| *class != self.base).map(|(_, &label)| label)
    }

    /// The position of a label. One that differs only by float32's rounding is the same.
    pub fn position(&self, label: f64) -> Option<usize> {
        let rounded = || self.labels.iter().position(|&own| own == f64::from(label as f32));
        self.labels.iter().position(|&own| own == label).or_else(rounded)
    }
}
