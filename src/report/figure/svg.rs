//! Writes SVG: dots, lines, rectangles and text.

use std::fmt::{self, Display, Write};

/// Coordinates are whole numbers, which are short. A pixel is this many of them, so that curves are smooth.
const FINE: f64 = 10.0;

pub(super) type Point = (f64, f64);

#[derive(Clone, Copy)]
pub(super) struct Rgb(pub u8, pub u8, pub u8);

pub(super) const INK: Rgb = Rgb(0x22, 0x26, 0x2b);

impl Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

/// Where a text lies beside its point.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// About it, and running upward.
    Upright,
}

/// A document on a white ground, addressed in pixels.
pub(super) struct Svg {
    text: String,
    /// What points are measured from.
    pub origin: Point,
}

fn fine(pixels: f64) -> i32 {
    (pixels * FINE).round() as i32
}

impl Svg {
    pub fn new((width, height): Point) -> Self {
        let (mut svg, right, bottom) =
            (Self { text: String::new(), origin: (0.0, 0.0) }, fine(width), fine(height));
        svg.push(format_args!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {right} {bottom}\" fill=\"{INK}\" stroke-linejoin=\"round\" \
             font-family=\"Helvetica, Arial, sans-serif\">"
        ));
        svg.rectangle((0.0, 0.0), (width, height), Rgb(0xff, 0xff, 0xff));
        svg
    }

    fn push(&mut self, element: fmt::Arguments<'_>) {
        writeln!(self.text, "{element}").expect("a string takes any text");
    }

    fn place(&self, (x, y): Point) -> (i32, i32) {
        (fine(self.origin.0 + x), fine(self.origin.1 + y))
    }

    pub fn dot(&mut self, centre: Point, diameter: f64, colour: Rgb) {
        let ((x, y), radius) = (self.place(centre), fine(diameter / 2.0).max(0));
        self.push(format_args!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}"/>"#));
    }

    pub fn rectangle(&mut self, top_left: Point, bottom_right: Point, colour: Rgb) {
        let ((x, y), (right, bottom)) = (self.place(top_left), self.place(bottom_right));
        let (width, height) = (right - x, bottom - y);
        self.push(format_args!(
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>"#
        ));
    }

    pub fn line(&mut self, points: &[Point], width: f64, colour: Rgb) {
        self.polyline(points, width, colour, "");
    }

    pub fn dashes(&mut self, points: &[Point], width: f64, colour: Rgb) {
        self.polyline(points, width, colour, &format!(r#" stroke-dasharray="{} {}""#, fine(6.0), fine(4.0)));
    }

    fn polyline(&mut self, points: &[Point], width: f64, colour: Rgb, more: &str) {
        let places = points.iter().map(|&point| self.place(point)).map(|(x, y)| format!("{x},{y}"));
        let (points, width) = (Vec::from_iter(places).join(" "), fine(width).max(0));
        self.push(format_args!(
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"{more}/>"#
        ));
    }

    /// One line, whose middle is at the point's height. `text` has no character that XML forbids.
    pub fn text(&mut self, text: &str, size: f64, at: Point, anchor: Anchor) {
        let ((x, y), size, text) = (self.place(at), fine(size), html_escape::encode_text(text));
        let (anchor, turn) = match anchor {
            Anchor::Start => ("start", String::new()),
            Anchor::Middle => ("middle", String::new()),
            Anchor::End => ("end", String::new()),
            Anchor::Upright => ("middle", format!(r#" transform="rotate(270 {x} {y})""#)),
        };
        if !text.is_empty() {
            self.push(format_args!(
                r#"<text x="{x}" y="{y}" dy="0.5ex" font-size="{size}" text-anchor="{anchor}"{turn}>{text}</text>"#
            ));
        }
    }

    pub fn finish(self) -> String {
        self.text + "</svg>\n"
    }
}
