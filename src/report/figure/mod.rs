//! Figures as SVG: a [`Figure`] holds [`Plot`]s side by side, and a plot holds [`Series`].

mod axis;
mod draw;
mod svg;

use std::path::Path;

pub(super) use axis::power_of_ten;

use super::{Existing, WriteError, files};

/// Colours that stay distinct for colour-blind readers and in print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Colour {
    Blue,
    Orange,
    Green,
    Purple,
    Yellow,
    Sky,
    Black,
    /// Light, for a reference under other series.
    Grey,
}

impl Colour {
    /// Colour `index` of an endless cycle, which series follow unless told otherwise.
    pub fn nth(index: usize) -> Self {
        [Self::Blue, Self::Orange, Self::Green, Self::Purple, Self::Yellow, Self::Sky][index % 6]
    }
}

#[derive(Clone, Debug)]
enum Mark {
    Line,
    Dashes,
    Points,
    /// Points coloured by these values, on a logarithmic scale.
    Shades(Vec<f64>),
}

/// Points or lines of one style.
///
/// A point that cannot be placed (NaN, infinite, or not positive on a logarithmic axis) is left out, and
/// breaks a line.
#[derive(Clone, Debug)]
#[must_use]
pub struct Series {
    points: Vec<(f64, f64)>,
    mark: Mark,
    label: String,
    colour: Option<Colour>,
    size: f64,
}

impl Series {
    fn new(points: impl IntoIterator<Item = (f64, f64)>, mark: Mark, size: f64) -> Self {
        Self { points: points.into_iter().collect(), mark, label: String::new(), colour: None, size }
    }

    /// A line through the points (x, y).
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(points, Mark::Line, 1.6)
    }

    /// Several lines with one style and one label.
    pub fn lines(lines: impl IntoIterator<Item = impl IntoIterator<Item = (f64, f64)>>) -> Self {
        Self::line(lines.into_iter().flat_map(|line| line.into_iter().chain([(f64::NAN, f64::NAN)])))
    }

    /// A dot at each point (x, y).
    pub fn points(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(points, Mark::Points, 2.6)
    }

    /// A dot at each (x, y, value), coloured by the value's logarithm. The label names the colour bar.
    pub fn shaded(points: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let (points, values): (Vec<_>, _) = points.into_iter().map(|(x, y, value)| ((x, y), value)).unzip();
        Self::new(points, Mark::Shades(values), 4.4)
    }

    /// Names the series in the legend.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Sets the colour.
    pub fn colour(self, colour: Colour) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// Sets the width of a line or a dot, in pixels.
    pub fn size(self, size: f64) -> Self {
        Self { size, ..self }
    }

    /// Joins the points by a dashed line.
    pub fn dashed(self) -> Self {
        Self { mark: Mark::Dashes, ..self }
    }
}

#[derive(Clone, Debug, Default)]
struct AxisSettings {
    label: String,
    logarithmic: bool,
    range: Option<(f64, f64)>,
}

/// One pair of axes. They span the series, unless given a range.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Plot {
    title: String,
    x: AxisSettings,
    y: AxisSettings,
    equal_axes: bool,
    series: Vec<Series>,
}

impl Plot {
    /// An empty plot with linear axes.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Labels the horizontal axis.
    pub fn x(mut self, label: impl Into<String>) -> Self {
        self.x.label = label.into();
        self
    }

    /// Labels the vertical axis.
    pub fn y(mut self, label: impl Into<String>) -> Self {
        self.y.label = label.into();
        self
    }

    /// Makes the horizontal axis logarithmic.
    pub fn log_x(mut self) -> Self {
        self.x.logarithmic = true;
        self
    }

    /// Makes the vertical axis logarithmic.
    pub fn log_y(mut self) -> Self {
        self.y.logarithmic = true;
        self
    }

    /// Fixes the ends of the horizontal axis, and clips the series there.
    pub fn x_range(mut self, low: f64, high: f64) -> Self {
        self.x.range = Some((low, high));
        self
    }

    /// Fixes the ends of the vertical axis, and clips the series there.
    pub fn y_range(mut self, low: f64, high: f64) -> Self {
        self.y.range = Some((low, high));
        self
    }

    /// Widens one axis until a unit is as long on both, so that circles are round.
    pub fn equal_axes(mut self) -> Self {
        self.equal_axes = true;
        self
    }

    /// Adds a series on top of the others.
    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }
}

/// Plots in a grid.
///
/// ```
/// use symplecto::report::{Figure, Plot, Series};
///
/// let decay = Series::line((0..100).map(|n| (f64::from(n), 0.9_f64.powi(n)))).label("learned");
/// let figure = Figure::new([Plot::new("Energy").x("turn").y("E").log_y().with(decay)]);
/// assert!(figure.svg().contains("learned"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    plots: Vec<Plot>,
    columns: usize,
}

impl Figure {
    /// Puts up to three plots in a row, and four in a square.
    pub fn new(plots: impl IntoIterator<Item = Plot>) -> Self {
        let plots: Vec<_> = plots.into_iter().collect();
        Self { columns: if plots.len() == 4 { 2 } else { plots.len().clamp(1, 3) }, plots }
    }

    /// Sets the number of plots in a row.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: columns.max(1), ..self }
    }

    /// The figure as an SVG document, which may also stand inside HTML.
    pub fn svg(&self) -> String {
        draw::svg(self)
    }

    /// Writes the SVG document whole or not at all. Makes its folder, and replaces a file of that name.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), WriteError> {
        files::write_all(&[(path.as_ref().to_owned(), &files::text(&self.svg()))], Existing::Replace)
    }
}
