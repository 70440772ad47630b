use symplecto::report::{Figure, Plot, Series};

/// The text of an SVG document, which must be well-formed, and the places of its dots in pixels.
pub fn read(svg: &str) -> (Vec<String>, Vec<(f64, f64)>) {
    let document = roxmltree::Document::parse(svg).unwrap();
    let tagged = |name: &'static str| document.descendants().filter(move |node| node.has_tag_name(name));
    let pixel =
        |node: roxmltree::Node, name: &str| node.attribute(name).unwrap().parse::<f64>().unwrap() / 10.0;
    let texts = tagged("text").map(|node| node.text().unwrap().trim().to_owned()).collect();
    (texts, tagged("circle").map(|node| (pixel(node, "cx"), pixel(node, "cy"))).collect())
}

fn drawn(plot: Plot) -> (Vec<String>, Vec<(f64, f64)>) {
    read(&Figure::new([plot]).svg())
}

#[test]
fn a_logarithmic_axis_spaces_decades_evenly() {
    let (texts, dots) =
        drawn(Plot::new("").log_y().with(Series::points([(0.0, 1e-9), (1.0, 1e-6), (2.0, 1e-3)])));
    assert!((dots[0].1 - 2.0 * dots[1].1 + dots[2].1).abs() < 0.3 && dots[0].1 > dots[2].1, "{dots:?}");
    assert!(texts.iter().any(|text| text == "10⁻⁶"), "{texts:?}");
}

#[test]
fn equal_axes_keep_a_square_square() {
    let (_, dots) = drawn(Plot::new("").equal_axes().with(Series::points([(0.0, 0.0), (3.0, 3.0)])));
    assert!((dots[1].0 - dots[0].0 - (dots[0].1 - dots[1].1)).abs() < 0.3, "{dots:?}");
}

#[test]
fn offsets_and_powers_of_ten_move_to_the_label() {
    let points = Series::points([(2_451_545.0, 0.0), (2_451_549.0, 4e-7)]);
    let (texts, _) = drawn(Plot::new("").x("day").y("drift").with(points));
    for expected in ["day (+2451540)", "drift (×10⁻⁷)", "5", "9", "4"] {
        assert!(texts.iter().any(|text| text == expected), "{expected} in {texts:?}");
    }
}

#[test]
fn empty_constant_and_diverging_series_plot() {
    let values = [
        0.0,
        -1.0,
        5.0,
        5.0 + 1e-15,
        5.0 + 1e-11,
        1e-320,
        1e-200,
        1e299,
        f64::MAX,
        f64::MIN,
        f64::INFINITY,
        f64::NAN,
    ];
    for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
        let points = [(a, b), (b, a), (a, a)];
        let plot = Plot::new("")
            .with(Series::line([]))
            .with(Series::line(points))
            .with(Series::line(points).dashed());
        let plot = plot.with(Series::shaded(points.map(|(x, y)| (x, y, y))));
        let variants =
            [plot.clone().log_x().log_y(), plot.clone().equal_axes(), plot.clone().x_range(a, b), plot];
        let svg = Figure::new(variants).svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf") && svg.len() < 100_000, "{a} and {b}");
        assert!(
            read(&svg).1.iter().all(|dot| (0.0..920.0).contains(&dot.0) && (0.0..760.0).contains(&dot.1))
        );
    }
    assert_eq!(
        drawn(Plot::new("").with(Series::points([(0.0, 7.0), (1.0, 7.0), (2.0, f64::NAN)]))).1.len(),
        2
    );
}

#[test]
fn a_million_points_of_a_time_series_stay_small() {
    let noise = (0..1_000_000).map(f64::from).map(|t| (t, (t * t).sin()));
    assert!(Figure::new([Plot::new("").with(Series::line(noise))]).svg().len() < 40_000);
}

#[test]
fn labels_stay_text() {
    let name = "</text><b>&\"";
    let (texts, _) =
        drawn(Plot::new(format!("{name}\u{0}\u{ffff}")).x(name).y(name).with(Series::line([]).label(name)));
    assert_eq!(texts.iter().filter(|text| *text == name).count(), 4, "{texts:?}");
}
