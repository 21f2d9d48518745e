//! The meat of a cluster covariance: the outer products of each cluster's total score.
//!
//! Two clusterings give M₁ + M₂ − M₁₂, where the last is over their intersections (Cameron, Gelbach
//! and Miller 2011). Rows may come in any order, and memory grows with the clusters alone.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash, Hasher};

use nalgebra::DMatrix;

use super::Scores;
use super::records::{Layout, Squares, stream};
use crate::engine::runner::Runner;
use crate::error::{Result, error, out_of_memory};
use crate::math::simd::{Lanes, Level, dispatch, prefetch, width};

/// How many rows ahead a cluster's total is fetched.
const AHEAD: usize = 12;

/// One folded multiplication. The standard hasher would cost more than the rest of the pass.
#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, value: u64) {
        // A whole number's bits are at the high end of a double.
        let product = u128::from(self.0 ^ value ^ (value >> 32)) * 0x9E37_79B9_7F4A_7C15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The total score of each cluster, in the order in which they first appear.
struct Totals<K> {
    level: Level,
    layout: Layout,
    places: HashMap<K, usize, BuildHasherDefault<Mixer>>,
    records: Vec<f64>,
    /// For each row of a batch: where its record starts, and where its cluster's does.
    pending: Vec<(usize, usize)>,
}

impl<K: Hash + Eq> Totals<K> {
    fn new(level: Level, layout: Layout) -> Self {
        Self { level, layout, places: HashMap::default(), records: Vec::new(), pending: Vec::new() }
    }

    /// Adds rows to the clusters that `key` finds from their labels.
    fn add(&mut self, rows: &[f64], key: impl Fn([u64; 2]) -> K) -> Result<()> {
        let Layout { scores, width: len } = self.layout;
        let room = self
            .places
            .try_reserve(rows.len() / len)
            .and_then(|()| self.records.try_reserve(rows.len()));
        room.map_err(|_| out_of_memory(size_of_val(&self.records[..])))?;
        self.pending.clear();
        for (row, record) in
            rows.chunks_exact(len).enumerate().filter(|(_, record)| record[scores] > 0.0)
        {
            // Adding zero makes −0 and +0 one label.
            let labels = [1, 2].map(|k| (record[scores + k] + 0.0).to_bits());
            let next = self.places.len() * len;
            self.pending.push((row * len, *self.places.entry(key(labels)).or_insert(next)));
        }
        self.records.resize(self.places.len() * len, 0.0);

        let (pending, records) = (&self.pending, &mut self.records[..]);
        dispatch!(self.level, simd => {
            for (k, &(from, to)) in pending.iter().enumerate() {
                let ahead = records[pending.get(k + AHEAD).map_or(to, |later| later.1)..].as_ptr().addr();
                (0..=len / 8).for_each(|line| prefetch(simd, ahead + 64 * line));
                let totals = records[to..to + len].chunks_exact_mut(width(simd));
                for (total, part) in totals.zip(rows[from..from + len].chunks_exact(width(simd))) {
                    (Lanes::load(simd, total) + Lanes::load(simd, part)).store(total);
                }
            }
        });
        Ok(())
    }

    /// The meat, times the `factor` of the number of clusters.
    fn meat(&self, factor: &dyn Fn(f64) -> f64) -> Result<DMatrix<f64>> {
        if self.places.len() < 2 {
            return Err(error!(
                Data,
                "every row used is in one cluster; the cluster covariance needs two or more"
            ));
        }
        let mut squares = Squares::new(self.level, self.layout)?;
        squares.add(&self.records)?;
        Ok(squares.total() * factor(self.places.len() as f64))
    }
}

/// The meat, and the number of clusters in each clustering. `factor` scales a part by its number.
pub fn meat(
    scores: &dyn Scores,
    runner: &Runner,
    factor: &dyn Fn(f64) -> f64,
) -> Result<(DMatrix<f64>, Vec<f64>)> {
    let (level, layout) = (runner.level, Layout::new(scores.count()));
    let two_way = scores.pass(0, 0).sample.data.clusters[1].is_some();
    let [mut first, mut second] = [(); 2].map(|()| Totals::new(level, layout));
    let mut both = Totals::new(level, layout);
    stream(scores, runner, &mut |rows| {
        first.add(rows, |labels| labels[0])?;
        if two_way {
            second.add(rows, |labels| labels[1])?;
            both.add(rows, |[one, other]| (one, other))?;
        }
        Ok(())
    })?;
    let (mut meat, mut sizes) = (first.meat(factor)?, vec![first.places.len() as f64]);
    if two_way {
        meat += second.meat(factor)? - both.meat(factor)?;
        sizes.push(second.places.len() as f64);
    }
    Ok((meat, sizes))
}
