//! Lays a figure out and draws it.

use std::collections::HashSet;

use super::axis::Axis;
use super::svg::{Anchor, INK, Point, Rgb, Svg};
use super::{AxisSettings, Colour, Figure, Mark, Plot, Series};

/// The size of one plot with its labels, in pixels.
const PANEL: Point = (460.0, 380.0);
const GRID: Rgb = Rgb(0xe9, 0xeb, 0xee);
/// The mean width of a character, in units of the font's size.
const CHARACTER: f64 = 0.54;

pub(super) fn svg(figure: &Figure) -> String {
    let rows = figure.plots.len().div_ceil(figure.columns).max(1);
    let labelled = figure.plots.iter().flat_map(|plot| &plot.series).any(|series| !series.label.is_empty());
    let mut svg = Svg::new((PANEL.0 * figure.columns as f64, PANEL.1 * rows as f64));
    for (index, plot) in figure.plots.iter().enumerate() {
        svg.origin = (PANEL.0 * (index % figure.columns) as f64, PANEL.1 * (index / figure.columns) as f64);
        Panel(&mut svg).plot(plot, labelled);
    }
    svg.finish()
}

fn rgb(colour: Colour) -> Rgb {
    match colour {
        Colour::Blue => Rgb(0x00, 0x72, 0xb2),
        Colour::Orange => Rgb(0xd5, 0x5e, 0x00),
        Colour::Green => Rgb(0x00, 0x9e, 0x73),
        Colour::Purple => Rgb(0xcc, 0x79, 0xa7),
        Colour::Yellow => Rgb(0xe6, 0x9f, 0x00),
        Colour::Sky => Rgb(0x56, 0xb4, 0xe9),
        Colour::Black => INK,
        Colour::Grey => Rgb(0xb9, 0xbf, 0xc7),
    }
}

/// From pale yellow at 0 through red to dark violet at 1, darker all the way.
fn shade(fraction: f64) -> Rgb {
    const STOPS: [[f64; 3]; 4] =
        [[250.0, 226.0, 140.0], [243.0, 132.0, 62.0], [176.0, 44.0, 98.0], [38.0, 14.0, 84.0]];
    let place = fraction.clamp(0.0, 1.0) * 3.0;
    let stop = (place as usize).min(2);
    let mix =
        |c: usize| (STOPS[stop][c] + (place - stop as f64) * (STOPS[stop + 1][c] - STOPS[stop][c])) as u8;
    Rgb(mix(0), mix(1), mix(2))
}

/// The rectangle between the axes, in pixels.
struct Frame {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Frame {
    fn at(&self, (x, y): Point) -> Point {
        (self.left + x * (self.right - self.left), self.bottom + y * (self.top - self.bottom))
    }
}

/// The place of one plot, whose corner is the document's origin.
struct Panel<'a>(&'a mut Svg);

impl Panel<'_> {
    /// If any plot of the figure is `labelled`, all leave room for a row of labels, so that frames line up.
    fn plot(&mut self, plot: &Plot, labelled: bool) {
        let colour = |index: usize| rgb(plot.series[index].colour.unwrap_or(Colour::nth(index)));
        let has_bar = plot.series.iter().any(|series| matches!(series.mark, Mark::Shades(_)));
        let mut frame = Frame {
            left: 72.0,
            right: PANEL.0 - 20.0,
            top: if labelled { 54.0 } else { 38.0 },
            bottom: PANEL.1 - 50.0,
        };
        self.text(&plot.title, 15.0, (frame.left, 19.0), Anchor::Start, frame.right - frame.left);
        self.legend(plot, &mut frame, colour);
        if has_bar {
            frame.right -= 50.0;
        }

        let points = || plot.series.iter().flat_map(|series| &series.points);
        let mut x = Axis::spanning(&plot.x, points().map(|point| point.0));
        let mut y = Axis::spanning(&plot.y, points().map(|point| point.1));
        if plot.equal_axes {
            let aspect = (frame.right - frame.left) / (frame.bottom - frame.top);
            x.widen_to(y.span() * aspect);
            y.widen_to(x.span() / aspect);
        }
        self.axes(plot, &frame, &x, &y);
        for (index, series) in plot.series.iter().enumerate() {
            let places: Vec<_> = series.points.iter().map(|p| (x.fraction(p.0), y.fraction(p.1))).collect();
            match &series.mark {
                Mark::Line | Mark::Dashes => {
                    for stretch in visible_stretches(&places, &frame) {
                        self.mark(series, &stretch, colour(index));
                    }
                }
                Mark::Points => self.dots(places.iter().map(|&p| (p, colour(index))), series.size, &frame),
                Mark::Shades(values) => self.shades(series, &places, values, &frame),
            }
        }
        let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)];
        self.0.line(&corners.map(|corner| frame.at(corner)), 0.8, INK);
    }

    /// Rows of entries above the frame, where they hide no data. The frame makes room.
    fn legend(&mut self, plot: &Plot, frame: &mut Frame, colour: impl Fn(usize) -> Rgb) {
        let mut x = frame.left;
        let listed = |series: &Series| !series.label.is_empty() && !matches!(series.mark, Mark::Shades(_));
        for (index, series) in plot.series.iter().enumerate().filter(|entry| listed(entry.1)).take(12) {
            let width = 24.0 + 12.0 * CHARACTER * series.label.chars().count() as f64;
            if x > frame.left && x + width > frame.right {
                (x, frame.top) = (frame.left, frame.top + 16.0);
            }
            let y = frame.top - 14.0;
            match series.mark {
                Mark::Points => self.0.dot((x + 12.0, y), series.size.max(6.0), colour(index)),
                _ => self.mark(series, &[(x, y), (x + 18.0, y)], colour(index)),
            }
            self.text(&series.label, 12.0, (x + 23.0, y), Anchor::Start, frame.right - x - 22.0);
            x += width + 10.0;
        }
    }

    fn axes(&mut self, plot: &Plot, frame: &Frame, x: &Axis, y: &Axis) {
        let (ticks, note) = x.ticks();
        for (fraction, label) in ticks {
            let foot = frame.at((fraction, 0.0));
            self.0.line(&[foot, frame.at((fraction, 1.0))], 0.8, GRID);
            self.text(&label, 12.0, (foot.0, foot.1 + 13.0), Anchor::Middle, PANEL.0);
        }
        let centre = frame.at((0.5, 0.5));
        self.text(&noted(&plot.x.label, &note), 13.0, (centre.0, frame.bottom + 33.0), Anchor::Middle, 380.0);
        let (ticks, note) = y.ticks();
        for (fraction, label) in ticks {
            let foot = frame.at((0.0, fraction));
            self.0.line(&[foot, frame.at((1.0, fraction))], 0.8, GRID);
            self.text(&label, 12.0, (foot.0 - 6.0, foot.1), Anchor::End, PANEL.0);
        }
        self.text(&noted(&plot.y.label, &note), 13.0, (15.0, centre.1), Anchor::Upright, 340.0);
    }

    fn shades(&mut self, series: &Series, places: &[Point], values: &[f64], frame: &Frame) {
        let mut order: Vec<_> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        // The few values that happen to lie near zero would use up the colours.
        let settings = AxisSettings { logarithmic: true, ..AxisSettings::default() };
        let scale = Axis::spanning(&settings, order[order.len() / 50..].iter().map(|&i| values[i]));
        let colour = |value: f64| shade(if value.is_nan() { 1.0 } else { scale.fraction(value.max(0.0)) });
        self.dots(order.iter().map(|&i| (places[i], colour(values[i]))), series.size, frame);

        let bar = Frame { left: frame.right + 8.0, right: frame.right + 18.0, ..*frame };
        for step in 0..32 {
            let low = f64::from(step) / 32.0;
            self.0.rectangle(bar.at((0.0, 1.0)), bar.at((1.0, low)), shade(low + 1.0 / 64.0));
        }
        let (ticks, note) = scale.ticks();
        for (fraction, label) in ticks {
            self.text(&label, 12.0, bar.at((1.4, fraction)), Anchor::Start, PANEL.0);
        }
        self.text(&noted(&series.label, &note), 12.0, (PANEL.0 - 20.0, bar.top - 14.0), Anchor::End, 380.0);
    }

    /// Of dots that would hide each other, only the top one is drawn.
    fn dots(&mut self, dots: impl DoubleEndedIterator<Item = (Point, Rgb)>, size: f64, frame: &Frame) {
        let mut taken = HashSet::new();
        let inside = |(x, y): Point| (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y);
        let cell = |pixels: f64| (2.5 * pixels / size) as i32;
        let pixels = dots.rev().filter(|dot| inside(dot.0)).map(|(place, colour)| (frame.at(place), colour));
        let shown: Vec<_> = pixels.filter(|((x, y), _)| taken.insert((cell(*x), cell(*y)))).collect();
        shown.into_iter().rev().for_each(|(centre, colour)| self.0.dot(centre, size, colour));
    }

    fn mark(&mut self, series: &Series, points: &[Point], colour: Rgb) {
        match (points, &series.mark) {
            (&[point], _) => self.0.dot(point, 2.0 * series.size, colour),
            (_, Mark::Dashes) => self.0.dashes(points, series.size, colour),
            _ => self.0.line(points, series.size, colour),
        }
    }

    /// `room` is the most pixels that it may take.
    fn text(&mut self, text: &str, size: f64, at: Point, anchor: Anchor, room: f64) {
        self.0.text(&fitted(text, room / (size * CHARACTER)), size, at, anchor);
    }
}

fn noted(label: &str, note: &str) -> String {
    if note.is_empty() { label.to_owned() } else { format!("{label} ({note})") }
}

/// At most `room` characters, and none that XML forbids.
fn fitted(text: &str, room: f64) -> String {
    let mut allowed = text.chars().filter(|&c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}'));
    let mut shown: String = allowed.by_ref().take(room as usize).collect();
    if allowed.next().is_some() {
        shown.pop();
        shown.push('…');
    }
    shown
}

/// The parts of a line that lie in the frame, in pixels, without the points that add nothing to see.
fn visible_stretches(places: &[Point], frame: &Frame) -> Vec<Vec<Point>> {
    let mut stretches: Vec<Vec<Point>> = Vec::new();
    for run in places.split(|place| !(place.0.is_finite() && place.1.is_finite())) {
        let mut joined = false;
        let lone = if let &[point] = run { Some((point, point)) } else { None };
        for (from, to) in run.windows(2).map(|ends| (ends[0], ends[1])).chain(lone) {
            let Some((start, end)) = clip(from, to) else {
                joined = false;
                continue;
            };
            if !joined {
                stretches.push(vec![frame.at(start)]);
            }
            joined = end == to;
            let (stretch, end) = (stretches.last_mut().expect("one was pushed"), frame.at(end));
            if stretch.last().is_some_and(|last| (last.0 - end.0).hypot(last.1 - end.1) > 0.7) {
                stretch.push(end);
            }
        }
    }
    stretches.into_iter().map(|stretch| envelope(&stretch)).collect()
}

/// Of consecutive points in one column of pixels, keeps the first, lowest, highest and last.
fn envelope(points: &[Point]) -> Vec<Point> {
    let columns = points.chunk_by(|a, b| a.0.floor() == b.0.floor());
    let kept = columns.flat_map(|column| {
        let by_height = |a: &usize, b: &usize| column[*a].1.total_cmp(&column[*b].1);
        let extremes = [(0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height)];
        let mut indices: Vec<_> = extremes.into_iter().flatten().chain([0, column.len() - 1]).collect();
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().map(|i| column[i])
    });
    kept.collect()
}

/// The part of a segment inside the unit square, by the method of Liang and Barsky.
fn clip(from: Point, to: Point) -> Option<(Point, Point)> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, change) in [(from.0, to.0 - from.0), (from.1, to.1 - from.1)] {
        if change != 0.0 {
            let (a, b) = (-start / change, (1.0 - start) / change);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if !(0.0..=1.0).contains(&start) {
            return None;
        }
    }
    let between = |a: f64, b: f64, t: f64| (if t == 1.0 { b } else { a + t * (b - a) }).clamp(0.0, 1.0);
    let at = |t: f64| (between(from.0, to.0, t), between(from.1, to.1, t));
    (enter <= leave).then(|| (at(enter), at(leave)))
}
