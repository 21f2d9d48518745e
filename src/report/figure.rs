//! Lines, bands and points on two axes, as SVG text whose size does not grow with their number.

use std::ops::Range;

use plotters::prelude::*;

use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::text::{exact, printable, significant};

/// The size of the picture, and the width of the part that holds a legend.
const SIZE: (u32, u32) = (840, 520);
const LEGEND: u32 = 190;

/// More dots than this are thinned, on a grid whose cells are about 11 pixels wide.
const MOST_DOTS: usize = 1500;
const GRID: [usize; 2] = [48, 36];

/// The most characters in a legend's entry, and in any other text.
const LONGEST: [usize; 2] = [22, 80];

/// Okabe and Ito's colours, which people with any colour vision can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(140, 140, 140),
];

/// An x and a y. One that is not finite is left out.
pub type Point = (f64, f64);

/// How a series is drawn. A line's x never falls.
pub enum Mark {
    /// A line.
    Line(Vec<Point>),
    /// The area between two lines.
    Band([Vec<Point>; 2]),
    /// A dot for each point: see [`Self::dots`].
    Dots(Vec<Point>),
}

/// A mark, its colour, and its entry in the legend if it has one.
pub struct Series {
    /// See [`Mark`].
    pub mark: Mark,
    /// A number that stands for a colour.
    pub colour: usize,
    /// Its entry.
    pub label: Option<String>,
}

/// See the module.
#[derive(Default)]
pub struct Figure<'a> {
    /// The line above it.
    pub title: String,
    /// The labels of the two axes.
    pub axes: [String; 2],
    /// What is drawn, from the back to the front.
    pub series: Vec<Series>,
    /// The range of y, if not that of the points.
    pub y_range: Option<Range<f64>>,
    /// What a tick on x says, if not its own position.
    pub tick: Option<&'a dyn Fn(f64) -> f64>,
}

impl Mark {
    /// Dots. Many are thinned to one in each cell of a grid, so that the rare ones stay.
    pub fn dots(
        points: impl ExactSizeIterator<Item = Point> + Clone,
        runner: &Runner,
    ) -> Result<Self> {
        if points.len() <= MOST_DOTS {
            return Ok(Self::Dots(points.collect()));
        }
        let points = points.filter(is_finite);
        let [xs, ys] = runner
            .fold(points.clone(), [NO_RANGE; 2], |[xs, ys], (x, y)| [widen(xs, x), widen(ys, y)])?;
        let cell = |value: f64, (low, high): Point, cells: usize| {
            (((value - low) / (high - low) * cells as f64) as usize).min(cells - 1)
        };
        let (mut taken, mut kept) = ([[false; GRID[1]]; GRID[0]], Vec::new());
        runner.each(points, |point @ (x, y)| {
            let taken = &mut taken[cell(x, xs, GRID[0])][cell(y, ys, GRID[1])];
            kept.extend((!std::mem::replace(taken, true)).then_some(point));
        })?;
        Ok(Self::Dots(kept))
    }

    fn points(&self) -> impl Iterator<Item = Point> {
        let parts = match self {
            Self::Line(points) | Self::Dots(points) => std::slice::from_ref(points),
            Self::Band(sides) => &sides[..],
        };
        parts.iter().flat_map(|points| finite(points))
    }
}

fn is_finite((x, y): &Point) -> bool {
    x.is_finite() && y.is_finite()
}

fn finite(points: &[Point]) -> impl Iterator<Item = Point> {
    points.iter().copied().filter(is_finite)
}

/// The least and the greatest of no values.
pub const NO_RANGE: Point = (f64::INFINITY, f64::NEG_INFINITY);

/// The same with one more value.
pub fn widen((low, high): Point, value: f64) -> Point {
    (low.min(value), high.max(value))
}

/// The range of some values with a margin on each side, which is never empty.
fn range_of(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let (low, high) = values.fold(NO_RANGE, widen);
    let (low, high) = if low <= high { (low.max(-1e300), high.min(1e300)) } else { (0.0, 1.0) };
    let least = (1e-9 * low.abs()).max(1e-300);
    let pad = if high - low > least { margin * (high - low) } else { 0.05 * low.abs().max(1.0) };
    low - pad..high + pad
}

/// Text on one line of at most `longest` characters, all of which XML allows.
fn fitted(text: &str, longest: usize) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    if text.chars().count() <= longest {
        return text;
    }
    text.chars().take(longest - 1).chain(['…']).collect()
}

/// A tick's number, without the rounding of its position.
fn number(value: f64, digits: usize) -> String {
    exact(significant(value, digits).parse().unwrap_or(value))
}

/// A line's first and last point in each column of pixels.
fn thinned(points: &[Point], pixel: impl Fn(&Point) -> (i32, i32)) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for point in finite(points) {
        if matches!(&kept[..], [.., a, b] if pixel(a).0 == pixel(b).0 && pixel(b).0 == pixel(&point).0)
        {
            kept.pop();
        }
        kept.push(point);
    }
    kept.dedup_by_key(|point| pixel(point));
    kept
}

impl Figure<'_> {
    /// Adds a series.
    pub fn add(&mut self, mark: Mark, colour: usize, label: Option<String>) {
        self.series.push(Series { mark, colour, label });
    }

    /// The picture.
    pub fn svg(&self) -> Result<String> {
        let mut text = String::new();
        self.draw(&mut text).map_err(|cause| error!(Internal, "the picture failed: {cause}"))?;
        Ok(text)
    }

    fn draw(&self, text: &mut String) -> std::result::Result<(), Box<dyn std::error::Error>> {
        let root = SVGBackend::with_string(text, SIZE).into_drawing_area();
        root.fill(&WHITE)?;
        let has_legend = self.series.iter().any(|series| series.label.is_some());
        let (plot, legend) = root.split_horizontally(SIZE.0 - if has_legend { LEGEND } else { 0 });
        let points = || self.series.iter().flat_map(|series| series.mark.points());
        let ys = self.y_range.clone().unwrap_or_else(|| range_of(points().map(|(_, y)| y), 0.04));
        let mut chart = ChartBuilder::on(&plot)
            .caption(fitted(&self.title, LONGEST[1]), ("sans-serif", 20))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(76)
            .build_cartesian_2d(range_of(points().map(|(x, _)| x), 0.02), ys)?;
        chart
            .configure_mesh()
            .x_labels(8)
            .y_labels(8)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 15))
            .x_label_formatter(&|&x| {
                self.tick.map_or_else(|| number(x, 10), |tick| number(tick(x), 3))
            })
            .y_label_formatter(&|&y| number(y, 10))
            .x_desc(fitted(&self.axes[0], LONGEST[1]))
            .y_desc(fitted(&self.axes[1], LONGEST[1]))
            .draw()?;

        let (area, mut entry) = (chart.plotting_area(), 56);
        let pixel = |point: &Point| area.map_coordinate(point);
        for Series { mark, colour, label } in &self.series {
            let colour = COLOURS[colour % COLOURS.len()];
            let (line, shade, dot) = (colour.stroke_width(2), colour.mix(0.16), colour.mix(0.4));
            match mark {
                Mark::Line(points) => area.draw(&PathElement::new(thinned(points, pixel), line))?,
                Mark::Band([lower, upper]) => {
                    let mut outline = thinned(lower, pixel);
                    outline.extend(thinned(upper, pixel).into_iter().rev());
                    area.draw(&Polygon::new(outline, shade))?;
                }
                Mark::Dots(points) => finite(points)
                    .try_for_each(|at| area.draw(&Circle::new(at, 2, dot.filled())))?,
            }
            let Some(label) = label else { continue };
            match mark {
                Mark::Line(_) => legend.draw(&PathElement::new([(0, entry), (22, entry)], line))?,
                Mark::Band(_) => legend
                    .draw(&Rectangle::new([(0, entry - 6), (22, entry + 6)], shade.filled()))?,
                Mark::Dots(_) => legend.draw(&Circle::new((11, entry), 2, dot.filled()))?,
            }
            legend.draw(&Text::new(
                fitted(label, LONGEST[0]),
                (30, entry - 6),
                ("sans-serif", 15),
            ))?;
            entry += 22;
        }
        Ok(root.present()?)
    }
}
