//! What the processes must agree on before a call starts, and where each one's rows lie.

use std::fmt::{self, Debug, Write};

use super::Team;
use super::meeting::misnumbered;
use crate::data::sample::Sample;
use crate::data::{Data, Limit, Matrix, Vector};
use crate::error::{Result, error};
use crate::options::Options;

/// Something that must be the same on every process, and what a message calls it.
pub type Term<'a> = (&'a str, &'a dyn Debug);

/// A checksum of how a value prints.
pub fn digest(value: &dyn Debug) -> u32 {
    struct Checksum(crc32fast::Hasher);
    impl Write for Checksum {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.update(text.as_bytes());
            Ok(())
        }
    }
    let mut checksum = Checksum(crc32fast::Hasher::new());
    // Writing to it cannot fail.
    let _ = write!(checksum, "{value:?}");
    checksum.0.finalize()
}

/// The numbers of a vector that is not as long as the data, whatever their layout.
pub struct Values<'a>(pub Option<&'a Vector<'a>>);

impl Debug for Values<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // A longer one is refused by the call that reads it.
        let values = self.0.into_iter().flat_map(Vector::iter).take(1 << 24);
        write!(out, "{:?}", self.0.map(Vector::len))?;
        out.debug_list().entries(values).finish()
    }
}

/// The number of a matrix's columns, and any names.
fn columns<'a>(matrix: &Option<Matrix<'a>>) -> Option<(usize, Vec<&'a str>)> {
    let matrix = matrix.as_ref()?;
    Some((matrix.cols(), (0..matrix.cols()).map_while(|col| matrix.name(col)).collect()))
}

impl Team<'_> {
    /// The first exchange of a call: checks the ranks, and that all were asked for the same thing.
    pub fn open(&self, call: &dyn Debug, data: &Data, options: &Options) -> Result<()> {
        let Some(processes) = self.others() else { return Ok(()) };
        if processes.rank >= processes.ranks {
            return Err(misnumbered(processes.ranks));
        }
        // This shows that `ranks` is right before anything is as long as that.
        self.sum(&mut [])?;
        if self.gather([1.0])?.iter().any(|[count]| *count != 1.0) {
            return Err(misnumbered(processes.ranks));
        }
        let limit = |limit: &Limit| (limit.vector().is_some(), limit.fixed(f64::INFINITY) + 0.0);
        let roles = [&data.y, &data.indicator, &data.event].map(Option::is_some);
        let penalty = &options.penalty;
        self.agree(&[
            ("the call", call),
            ("which outcomes are given", &roles),
            ("the number or the names of the columns of `x`", &columns(&data.x)),
            ("the number or the names of the columns of `z`", &columns(&data.z)),
            ("the columns of `endogenous`", &columns(&data.endogenous)),
            ("the columns of `instruments`", &columns(&data.instruments)),
            ("the limits", &[limit(&data.lower), limit(&data.upper)]),
            ("the kind of `weights`", &data.weights.as_ref().map(|own| own.kind)),
            ("whether there is an `offset`", &data.offset.is_some()),
            ("whether there is an `entry`", &data.entry.is_some()),
            ("whether there are `strata`", &data.strata.is_some()),
            ("whether there are `clusters`", &data.clusters.each_ref().map(Option::is_some)),
            ("whether there are `folds`", &penalty.folds.is_some()),
            ("`tolerance`", &options.tolerance),
            ("`max_iterations`", &options.max_iterations),
            ("`start`", &Values(options.start.as_ref())),
            ("`intercept`", &options.no_intercept),
            ("`vcov`", &options.covariance),
            ("`lags`", &options.lags),
            ("`small_sample`", &options.large_sample),
            ("`level`", &options.level),
            ("`range`", &options.range),
            ("`base`", &options.base),
            ("`ties`", &options.ties),
            ("`lambdas`", &Values(penalty.lambdas.as_ref())),
            ("`lambda_count`", &penalty.lambda_count),
            ("`lambda_ratio`", &penalty.lambda_ratio),
            ("`penalty_factors`", &Values(penalty.factors.as_ref())),
            ("`bounds`", &penalty.bounds.each_ref().map(|own| Values(own.as_ref()))),
            ("`standardise`", &penalty.unstandardised),
            ("`random_folds`", &penalty.random_folds),
            ("`measure`", &penalty.measure),
        ])
    }

    /// Refuses by name the first term that is not what it is on rank 0.
    pub fn agree(&self, terms: &[Term]) -> Result<()> {
        if self.is_alone() {
            return Ok(());
        }
        let own: Vec<_> = terms.iter().map(|(_, value)| f64::from(digest(value))).collect();
        let mut first = own.clone();
        self.broadcast(0, &mut first)?;
        let odd = (0..terms.len()).find(|&k| own[k] != first[k]).map(|k| terms[k].0);
        let refuse = |name| error!(Argument, "this process and rank 0 disagree on {name}");
        self.summed(odd.map_or(Ok(Vec::new()), |name| Err(refuse(name)))).map(drop)
    }

    /// Leaves rows that every process has to rank 0, so that they count once.
    pub fn once<'b>(&self, sample: Sample<'b>) -> Sample<'b> {
        Sample { rows: if self.rank() == 0 { sample.rows } else { 0 }, ..sample }
    }

    /// Tells a sample where its rows lie among those of all the processes.
    pub fn place<'b>(&self, mut sample: Sample<'b>) -> Result<Sample<'b>> {
        if !self.is_alone() {
            [sample.rows_before, sample.all_rows] = self.among(sample.rows)?;
            sample.may_be_single = !self.any(!sample.may_be_single)?;
        }
        Ok(sample)
    }
}
