//! The round of fixed length that opens every exchange, and the spreading of an error.
//!
//! Each process sends 1, whether it has failed, and the bits of a digest of why it has come. They
//! have all come for the same reason if each bit adds to 0 or to their number. Nothing here needs
//! `rank` or `ranks` to be right, and no buffer is allocated.

use std::array::from_fn;

use super::terms::digest;
use crate::error::{Error, ErrorKind, Result, error};
use crate::options::Processes;

/// The most bytes of a message that reach the other processes.
const MESSAGE: usize = 1023;

/// The ranks that are asked in one round whether they have failed.
const ASKED: usize = 256;

/// Why a process has come.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "the lengths are read by the digest")]
pub enum Purpose {
    /// To add so many numbers.
    Sum(usize),
    /// To exchange so many that one process each has.
    Merge(usize),
    /// To start something that may be tried again.
    Attempt,
    /// It has finished.
    End,
}

/// What a meeting shows, which is the same to all.
struct Roll {
    present: usize,
    failed: usize,
    /// Whether any of the failures leaves no second try.
    is_final: bool,
    is_unanimous: bool,
}

impl Roll {
    fn call(processes: Processes, reason: u32, failure: Option<&Error>) -> Result<Self> {
        let mut counts: [f64; 35] = from_fn(|k| match k {
            0 => 1.0,
            1 => f64::from(failure.is_some()),
            2 => f64::from(failure.is_some_and(Error::ends_call)),
            _ => f64::from(reason >> (k - 3) & 1),
        });
        processes.count(&mut counts)?;
        let [present, failed, finals, bits @ ..] = counts.map(|count| count as usize);
        if present == 0 || failed > present || finals > failed {
            return Err(not_a_sum());
        }
        let is_unanimous = bits.iter().all(|&count| count == 0 || count == present);
        Ok(Self { present, failed, is_final: finals > 0, is_unanimous })
    }

    /// The error of the lowest rank that has one. An error that ends the call comes before others.
    fn hear(&self, processes: Processes, own: Option<&Error>) -> Result<Error> {
        let own = own.filter(|own| own.ends_call() || !self.is_final);
        let place = processes.rank.min(self.present - 1);
        for first in (0..self.present).step_by(ASKED) {
            let mut hands: [f64; ASKED] =
                from_fn(|k| f64::from(own.is_some() && first + k == place));
            processes.count(&mut hands)?;
            if let Some(k) = hands.iter().position(|count| *count > 0.0) {
                return match hands[k] {
                    1.0 => repeat(processes, first + k, own.filter(|_| first + k == place)),
                    _ => Err(misnumbered(self.present)),
                };
            }
        }
        Err(not_a_sum())
    }
}

/// Sends the error of the process `rank`, which alone gives its `own`, to all.
fn repeat(processes: Processes, rank: usize, own: Option<&Error>) -> Result<Error> {
    let mut cells = [0.0; 1 + MESSAGE];
    if let Some(own) = own {
        cells[0] = f64::from(own.kind() as u8);
        cells[1..].iter_mut().zip(own.message().bytes()).for_each(|(to, byte)| *to = byte.into());
    }
    processes.count(&mut cells)?;
    let [code, bytes @ ..] = cells.map(|cell| cell as u8);
    let kind = ErrorKind::ALL.into_iter().find(|kind| *kind as u8 == code).ok_or_else(not_a_sum)?;
    let message = String::from_utf8_lossy(&bytes);
    Ok(Error::new(kind, format!("rank {rank}: {}", message.trim_end_matches('\0'))))
}

fn not_a_sum() -> Error {
    error!(Callback, "the all-reduce callback does not replace its values by their sums")
}

/// The error for ranks that do not count the processes.
pub fn misnumbered(ranks: usize) -> Error {
    error!(Argument, "in the option `processes`, each rank below {ranks} must be given once")
}

/// Comes to a meeting in good health. It succeeds on all the processes or on none.
pub fn attend(processes: Processes, purpose: Purpose) -> Result<()> {
    let roll = Roll::call(processes, digest(&(purpose, processes.ranks)), None)?;
    if roll.failed > 0 {
        return Err(roll.hear(processes, None)?);
    }
    if !roll.is_unanimous {
        return Err(error!(
            Argument,
            "the processes are out of step; all must make the same call, with the same `ranks` \
             and the same build of mills"
        ));
    }
    if roll.present != processes.ranks {
        return Err(error!(
            Argument,
            "in the option `processes`, `ranks` is {} but the callback adds over {}",
            processes.ranks,
            roll.present
        ));
    }
    Ok(())
}

/// Comes to a meeting with an error, and returns the one at which all stop.
pub fn report(processes: Processes, own: Error) -> Error {
    let heard = Roll::call(processes, digest(&own), Some(&own)).and_then(|roll| {
        let is_common = roll.failed == roll.present && roll.is_unanimous;
        if is_common { Ok(own) } else { roll.hear(processes, Some(&own)) }
    });
    heard.unwrap_or_else(|failure| failure)
}
