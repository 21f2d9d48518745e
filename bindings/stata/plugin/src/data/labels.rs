//! Numbers the groups that strings, or several variables together, make.

use std::collections::HashMap;

use super::{Column, STRETCH, Session};
use crate::failure::{Result, filled};
use crate::host::Observation;

/// The variables of a column that must be numbered. One numeric variable is its own label.
pub fn grouped<'a>(session: &Session, column: &'a Column) -> Option<&'a [String]> {
    match column {
        Column::Labels(sources) if sources.len() > 1 || session.is_string(&sources[0]) => {
            Some(sources)
        }
        _ => None,
    }
}

/// Writes each observation's group, or NaN if a number is missing or a string is empty.
pub fn number(
    session: &Session,
    sources: &[String],
    rows: &[Observation],
    out: &mut [f64],
) -> Result<()> {
    let stata = session.stata;
    let variables: Vec<_> = sources
        .iter()
        .map(|source| (session.variables[source], session.is_string(source)))
        .collect();
    let (mut groups, mut key) = (HashMap::<Vec<u8>, f64>::new(), Vec::new());
    for (count, (&row, out)) in rows.iter().zip(out).enumerate() {
        if count.is_multiple_of(STRETCH) {
            stata.poll()?;
        }
        key.clear();
        let mut is_missing = false;
        for &(variable, is_string) in &variables {
            // A string is followed by its length, so that two strings cannot run together.
            let value = if is_string {
                let start = key.len();
                stata.read_string(variable, row, &mut key)?;
                if key.len() > start { (key.len() - start) as f64 } else { f64::NAN }
            } else {
                stata.read_one(variable, row)?
            };
            is_missing |= value.is_nan();
            key.try_reserve(8)?;
            // Adding 0 makes the two zeros one.
            key.extend((value + 0.0).to_le_bytes());
        }
        *out = match groups.get(&key) {
            _ if is_missing => f64::NAN,
            Some(&group) => group,
            None => {
                let (mut copy, group) = (filled(0, key.len())?, groups.len() as f64);
                copy.copy_from_slice(&key);
                groups.try_reserve(1)?;
                groups.insert(copy, group);
                group
            }
        };
    }
    Ok(())
}
