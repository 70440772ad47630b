use std::fs;
use std::path::Path;

use symplecto::data::Reader;
use symplecto::prelude::*;
use symplecto::report::{Existing, FILES, Page, WriteError};

use crate::figure;

symplectonet! {
    #[angles(q1)]
    struct Pendulum = qSh(0.1 * Kin) o Damp(g) o pSh(-0.1 * V)
    where
        Kin: each(|p| p * p / 2),
        V: formula(|[x]| -k * cos(x); k = 1.0);
}

type Net = Pendulum<f64, 1>;

fn pendulum(stiffness: f64, friction: f64) -> Net {
    let mut net = Net::new(0);
    for tensor in Net::LAYOUT.tensors() {
        net.params_mut()[tensor.offset] = if tensor.name().to_string() == "g" { friction } else { stiffness };
    }
    net
}

/// Six orbits, some of which go over the top.
fn orbits(net: &Net, steps: usize) -> Pairs<f64, 1> {
    trajectories(net, steps).into_pairs()
}

fn trajectories(net: &Net, steps: usize) -> Trajectories<f64, 1> {
    let orbit =
        |i: u8| net.orbit(State::new([0.0], [0.4 * f64::from(i)])).take(steps + 1).collect::<Vec<_>>();
    Trajectories::new((1..=6).map(orbit)).unwrap()
}

fn listing(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|f| f.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The value in the row of the page's table that starts with `name`.
fn cell(html: &str, name: &str) -> f64 {
    let row = html.lines().find(|line| line.starts_with(&format!("<tr><th>{name}"))).unwrap();
    let value = row.split_once("<td>").unwrap().1.split_once("</td>").unwrap().0.replace(" × 10", "e");
    let lower =
        |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".chars().zip("0123456789-".chars()).find(|x| x.0 == c).map_or(c, |x| x.1);
    value.chars().map(lower).collect::<String>().parse().unwrap()
}

#[test]
fn a_report_has_every_part() {
    // Rounded states are noisy ones, which get a forecast.
    let data = trajectories(&pendulum(1.3, 0.002), 300)
        .map(|z| State::from_fn(|c| (1e6 * z[c]).round() / 1e6))
        .unwrap();
    let mut net = Net::new(0);
    let report = net.fit(&data).unwrap();
    let page = Page::new(&net, &data)
        .fit(&report)
        .invariant("energy", |z| z.p[0].powi(2) / 2.0 - 1.3 * z.q[0].cos());
    let folder = tempfile::tempdir().unwrap();
    let html = fs::read_to_string(page.render().write(folder.path(), Existing::Refuse).unwrap()).unwrap();

    let mut expected = FILES;
    expected.sort_unstable();
    assert_eq!(listing(folder.path()), expected);
    for name in FILES.iter().filter(|name| name.ends_with(".svg")) {
        let svg = fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(html.contains(&svg) && figure::read(&svg).0.len() > 8, "{name}");
    }
    for part in [
        "data: not symplectic",
        "friction",
        "Cure: none is needed, since the map has friction",
        "<strong>The map holds</strong>",
        "<th>Constant</th><td>V.k = 1.",
        "holds for all 300 steps",
        "is damped, with tunes 0.0181",
    ] {
        assert!(html.contains(part), "{part}");
    }
    assert!(["<script", "src=", "href=", "url("].iter().all(|link| !html.contains(link)));
    assert!(cell(&html, "Symplecticity") < 1e-13 && cell(&html, "Inverse") < 1e-13);
    assert!((cell(&html, "The factor c") - (-0.002_f64).exp()).abs() < 1e-6);
}

#[test]
fn residuals_and_rollouts_show_a_wrong_map() {
    let (data, wrong) = (orbits(&pendulum(1.0, 0.0), 300), pendulum(1.1, 0.0));
    let (training, test) = (data.slice(..1500).unwrap(), data.slice(1500..).unwrap());
    let folder = tempfile::tempdir().unwrap();
    let page = Page::new(&wrong, &training).test(&test).render();
    page.write(folder.path(), Existing::Refuse).unwrap();
    assert!(page.html().contains("holds for") && !page.html().contains("holds for all"));

    let table = fs::read_to_string(folder.path().join("residuals.csv")).unwrap();
    let mut lines = table.lines();
    assert_eq!(lines.next(), Some("set,pair,input_q,input_p,residual_q,residual_p"));
    assert_eq!(table.lines().filter(|line| line.starts_with("test,")).count(), 300);
    assert_eq!(lines.clone().count(), data.len());
    for (line, z) in lines.zip(data.inputs()) {
        let numbers: Vec<f64> = line.split(',').skip(2).map(|x| x.parse().unwrap()).collect();
        let kick = -0.1 * 0.1 * z.q[0].sin();
        assert_eq!(numbers[..2], [z.q[0], z.p[0]]);
        assert!((numbers[2] - 0.1 * kick).abs() < 1e-8 && (numbers[3] - kick).abs() < 1e-8, "{line}");
    }
}

#[test]
fn nothing_is_overwritten_unasked_or_left_half_written() {
    let (net, folder) = (pendulum(1.0, 0.0), tempfile::tempdir().unwrap());
    let data = orbits(&net, 20);
    let (page, mine) = (Page::new(&net, &data).render(), folder.path().join("errors.svg"));
    fs::write(&mine, "mine").unwrap();
    assert!(
        matches!(page.write(folder.path(), Existing::Refuse), Err(WriteError::Exists(path)) if path == mine)
    );
    assert!(format!("{:?}", page.write(folder.path(), Existing::Refuse)).contains("choose another folder"));
    fs::create_dir(folder.path().join("report.html")).unwrap();
    assert!(page.write(folder.path(), Existing::Replace).unwrap_err().to_string().contains("report.html"));
    assert_eq!(listing(folder.path()), ["errors.svg", "report.html"]);
    assert_eq!(fs::read_to_string(&mine).unwrap(), "mine");

    fs::remove_dir(folder.path().join("report.html")).unwrap();
    page.write(folder.path(), Existing::Replace).unwrap();
    assert!(fs::read_to_string(&mine).unwrap().starts_with("<svg"));
}

#[test]
fn names_stay_text() {
    let name = "=<img src=x>,\"&";
    let file = "<img>,p,<img>_next,p_next\n0,1,0.1,1\n";
    let data = Reader::new()
        .state(["<img>"], ["p"])
        .target(["<img>_next"], ["p_next"])
        .bytes("<img>.csv", file.as_bytes())
        .unwrap()
        .pairs()
        .unwrap();
    let net = pendulum(1.0, 0.0);
    assert!(!Page::new(&net, &data).render().html().contains("<img"));

    let page =
        Page::new(&net, &data).title(name).names([name]).note(name).invariant(name, |z| z.p[0]).render();
    assert!(!page.html().contains("<img") && page.html().contains("<h1>=&lt;img src=x&gt;"));
    assert!(page.figures().all(|(_, svg)| figure::read(svg).0.iter().any(|text| text.starts_with(name))));
    let folder = tempfile::tempdir().unwrap();
    page.write(folder.path(), Existing::Refuse).unwrap();
    let table = fs::read_to_string(folder.path().join("residuals.csv")).unwrap();
    assert!(table.starts_with("set,pair,\"input_=<img src=x>,\"\"&\",input_p,"), "{table}");
}

#[test]
fn diverging_maps_and_constant_data_still_plot() {
    let rest = Pairs::collect([(State::zero(), State::zero()); 50]).unwrap();
    for data in [orbits(&pendulum(1.0, 0.0), 500), rest.slice(..1).unwrap(), rest] {
        for net in [pendulum(1.0, -5.0), pendulum(f64::NAN, 0.0), pendulum(0.0, 0.0)] {
            let page =
                Page::new(&net, &data).losses(&[1.0, 0.0, f64::INFINITY]).invariant("p", |z| z.p[0]).render();
            assert!(
                page.figures().count() >= 4 && page.figures().all(|(_, svg)| figure::read(svg).0.len() > 8)
            );
            assert!(page.figures().all(|(_, svg)| !svg.contains("NaN")));
        }
    }
}

#[test]
fn ten_million_rows_make_a_report_under_two_megabytes() {
    // So stiff that the orbit is chaotic, and no two dots fall together.
    let (net, wrong) = (pendulum(700.0, 0.001), pendulum(700.1, 0.001));
    let orbit: Vec<_> = net.orbit(State::new([1.0], [0.0])).take(10_000_001).collect();
    let data = Pairs::new(&orbit[..10_000_000], &orbit[1..]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let page = Page::new(&wrong, &data).invariant("p", |z| z.p[0]).render();
    page.write(folder.path(), Existing::Refuse).unwrap();
    let bytes: u64 =
        fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    println!("{bytes} bytes in all, {} in the page", page.html().len());
    assert!(bytes < 2_000_000 && page.html().contains("residuals holds an even sample"));

    let some = data.slice(..100_001).unwrap();
    Page::new(&wrong, &some).all_residuals().render().write(folder.path(), Existing::Replace).unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("residuals.csv")).unwrap().lines().count(), 100_002);
}

#[test]
fn a_boxed_network_gives_the_same_page() {
    let net = pendulum(1.0, 0.0);
    let (data, boxed) = (orbits(&net, 20), Box::new(net.clone()));
    assert_eq!(Page::new(&boxed, &data).render().html(), Page::new(&net, &data).render().html());
}
