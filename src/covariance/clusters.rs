//! The meat of a cluster covariance: the outer products of each cluster's total score.
//!
//! Two clusterings give M₁ + M₂ − M₁₂, where the last is over their intersections (Cameron, Gelbach
//! and Miller 2011). Rows may come in any order, and memory grows with the clusters alone. A cluster that
//! spans processes is added up on the first of them.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use nalgebra::DMatrix;

use super::Scores;
use super::records::{Layout, Squares, stream};
use crate::buffer::Buffer;
use crate::engine::runner::Runner;
use crate::engine::team::Team;
use crate::error::{Result, error};
use crate::math::column::ROWS;
use crate::math::simd::{Lanes, Level, dispatch, prefetch, width};
use crate::memory::{grow, leave_room, out_of_memory, zeros};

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

/// Whole labels below this are looked up in a table, which is several times faster than hashing.
const SMALL: u32 = 1 << 20;

/// The other labels are hashed in a part for each so many rows, so that none takes long to grow.
const PART_ROWS: usize = 1 << 15;

/// Numbers the clusters from 1, in the order in which they first appear.
struct Numbers {
    small: Vec<u32>,
    /// A power of two of them.
    others: Vec<HashMap<(u64, u64), u32, BuildHasherDefault<Mixer>>>,
    count: usize,
}

/// The place in the table of a cluster that has one.
fn small([label, second]: [f64; 2]) -> Option<usize> {
    let whole = label as u32;
    (whole < SMALL && f64::from(whole) == label && second == 0.0).then_some(whole as usize)
}

impl Numbers {
    fn new(rows: usize) -> Self {
        let parts = (rows / PART_ROWS).min(256).next_power_of_two();
        Self { small: Vec::new(), others: vec![HashMap::default(); parts], count: 0 }
    }

    /// The part and the key of a cluster that is not small. Adding zero makes −0 and +0 one label.
    fn filed(&self, labels: [f64; 2]) -> (usize, (u64, u64)) {
        let key = labels.map(|label| (label + 0.0).to_bits()).into();
        // The table itself uses the lowest and the highest bits of the hash.
        let hash = BuildHasherDefault::<Mixer>::new().hash_one(key) >> 40;
        (hash as usize & (self.others.len() - 1), key)
    }

    /// The number of a cluster. Nearly every row takes the first branch, so their reads overlap.
    #[inline(always)]
    fn of(&mut self, labels: [f64; 2]) -> Result<usize> {
        match small(labels).and_then(|place| self.small.get(place)) {
            Some(&number) if number > 0 => Ok(number as usize),
            _ => self.find_or_add(labels),
        }
    }

    /// The number of a cluster, if it has one.
    fn find(&self, labels: [f64; 2]) -> Option<usize> {
        let number = match small(labels) {
            Some(place) => self.small.get(place),
            None => {
                let (part, key) = self.filed(labels);
                self.others[part].get(&key)
            }
        };
        number.map(|&number| number as usize).filter(|number| *number > 0)
    }

    /// The first `width` labels of each cluster, in the order of their numbers.
    fn labels(&self, width: usize) -> Result<Vec<f64>> {
        let mut all = zeros(width * self.count)?;
        let small = self.small.iter().zip(0u32..).map(|(own, label)| (own, [label.into(), 0.0]));
        let others =
            self.others.iter().flatten().map(|(&(a, b), own)| (own, [a, b].map(f64::from_bits)));
        for (&number, labels) in small.filter(|(number, _)| **number > 0).chain(others) {
            all[(number as usize - 1) * width..][..width].copy_from_slice(&labels[..width]);
        }
        Ok(all)
    }

    fn find_or_add(&mut self, labels: [f64; 2]) -> Result<usize> {
        let number = if let Some(place) = small(labels) {
            grow(&mut self.small, (place + 1).next_power_of_two(), 0)?;
            &mut self.small[place]
        } else {
            let (part, key) = self.filed(labels);
            let (part, room) = (&mut self.others[part], |_| out_of_memory(48 * self.count));
            if part.len() == part.capacity() {
                part.try_reserve(1).map_err(room)?;
                leave_room(24 * self.count)?;
            }
            part.entry(key).or_default()
        };
        if *number == 0 {
            self.count += 1;
            *number = u32::try_from(self.count)
                .map_err(|_| error!(TooLarge, "there are more than {} clusters", u32::MAX))?;
        }
        Ok(*number as usize)
    }
}

/// The total score of each cluster.
struct Totals {
    level: Level,
    layout: Layout,
    numbers: Numbers,
    /// The records. Each page is twice as long as the one before, so none is ever moved.
    pages: Vec<Buffer<f64>>,
    /// For each row of a batch: where its record starts, and the page and the start of its cluster's.
    pending: Vec<(usize, [usize; 2])>,
}

/// The records in the first page.
const FIRST_PAGE: usize = 64;

/// The page of the record at a place, and where it starts there, for records of `len` numbers.
#[inline(always)]
fn locate(place: usize, len: usize) -> [usize; 2] {
    let page = (place / FIRST_PAGE + 1).ilog2() as usize;
    [page, (place + FIRST_PAGE - (FIRST_PAGE << page)) * len]
}

impl Totals {
    fn new(level: Level, layout: Layout, rows: usize) -> Self {
        Self { level, layout, numbers: Numbers::new(rows), pages: Vec::new(), pending: Vec::new() }
    }

    /// Adds rows to the clusters that `key` finds from their labels.
    fn add(&mut self, rows: &[f64], key: impl Fn([f64; 2]) -> [f64; 2]) -> Result<()> {
        let Layout { scores, width: len } = self.layout;
        self.pending.clear();
        for (row, record) in
            rows.chunks_exact(len).enumerate().filter(|(_, record)| record[scores] > 0.0)
        {
            let number = self.numbers.of(key([record[scores + 1], record[scores + 2]]))?;
            self.pending.push((row * len, locate(number - 1, len)));
        }
        while self.pages.len() <= locate(self.numbers.count, len)[0] {
            self.pages.push(Buffer::zeros((FIRST_PAGE << self.pages.len()) * len)?);
        }

        let pending = &self.pending;
        let mut pages: Vec<_> = self.pages.iter_mut().map(|page| &mut page[..]).collect();
        dispatch!(self.level, simd => {
            for (k, &(from, own @ [page, to])) in pending.iter().enumerate() {
                let [later, start] = pending.get(k + AHEAD).map_or(own, |later| later.1);
                let ahead = pages[later][start..].as_ptr().addr();
                (0..=len / 8).for_each(|line| prefetch(simd, ahead + 64 * line));
                let totals = pages[page][to..to + len].chunks_exact_mut(width(simd));
                for (total, part) in totals.zip(rows[from..from + len].chunks_exact(width(simd))) {
                    (Lanes::load(simd, total) + Lanes::load(simd, part)).store(total);
                }
            }
        });
        Ok(())
    }

    /// Moves the total of each cluster that spans processes to the first of them, and returns the
    /// number of clusters on all. A cluster has `width` labels.
    fn pool(&mut self, width: usize, team: &Team) -> Result<f64> {
        let Self { layout, numbers, pages, .. } = self;
        if team.is_alone() {
            return Ok(numbers.count as f64);
        }
        let (len, labels) = (layout.scores, numbers.labels(width)?);
        let find = |own: &[f64]| Some(numbers.find([own[0], *own.get(1).unwrap_or(&0.0)])? - 1);
        team.each_shared((&labels, width), &find, &mut |is_first, shared| {
            let mut parts = zeros(shared.len() * len)?;
            let places = shared.iter().enumerate();
            let held = places
                .filter_map(|(k, (_, place))| Some((k * len, locate((*place)?, layout.width))));
            for (part, [page, own]) in held.clone() {
                parts[part..][..len].swap_with_slice(&mut pages[page][own..][..len]);
            }
            team.sum(&mut parts)?;
            for (part, [page, own]) in held.filter(|_| is_first) {
                pages[page][own..][..len].copy_from_slice(&parts[part..][..len]);
            }
            Ok(())
        })
    }

    /// The meat, times the `factor` of the number of clusters; and that number.
    fn meat(
        mut self,
        width: usize,
        factor: &dyn Fn(f64) -> f64,
        runner: &Runner,
    ) -> Result<(DMatrix<f64>, f64)> {
        let team = &runner.team;
        let count = self.pool(width, team)?;
        if count < 2.0 {
            return Err(error!(
                Data,
                "every row used is in one cluster; the cluster covariance needs two or more"
            ));
        }
        let mut squares = Squares::new(self.level, self.layout)?;
        let [last, end] = locate(self.numbers.count, self.layout.width);
        self.pages.iter_mut().skip(last).for_each(|page| page.truncate(end));
        for records in self.pages.iter().flat_map(|page| page.chunks(8 * ROWS * self.layout.width))
        {
            squares.add(records)?;
            runner.poll()?;
        }
        let mut meat = squares.total();
        team.sum(meat.as_mut_slice())?;
        Ok((meat * factor(count), count))
    }
}

/// The meat, and the number of clusters in each clustering. `factor` scales a part by its number.
pub fn meat(
    scores: &dyn Scores,
    runner: &Runner,
    factor: &dyn Fn(f64) -> f64,
) -> Result<(DMatrix<f64>, Vec<f64>)> {
    let (level, layout) = (runner.level, Layout::new(scores.count()));
    let sample = scores.pass(0, 0).sample;
    let two_way = sample.data.clusters[1].is_some();
    let [mut first, mut second, mut both] =
        [(); 3].map(|()| Totals::new(level, layout, sample.rows));
    stream(scores, runner, &mut |rows| {
        first.add(rows, |[one, _]| [one, 0.0])?;
        if two_way {
            second.add(rows, |[_, other]| [other, 0.0])?;
            both.add(rows, |labels| labels)?;
        }
        Ok(())
    })?;
    let (meat, count) = first.meat(1, factor, runner)?;
    if !two_way {
        return Ok((meat, vec![count]));
    }
    let (other, other_count) = second.meat(1, factor, runner)?;
    Ok((meat + (other - both.meat(2, factor, runner)?.0), vec![count, other_count]))
}
