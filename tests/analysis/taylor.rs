//! Each block is written again here on complex numbers, so that Cauchy's integral gives its Taylor coefficients.

use std::f64::consts::TAU;

use symplecto::analysis::AnalysisError;
use symplecto::nalgebra::Complex;
use symplecto::prelude::*;

use crate::{EVERY, assert_near, net, scattered, states};

type C = Complex<f64>;

const ORDER: usize = 8;

fn tensor(net: &DynNetwork, name: &str) -> Vec<f64> {
    let tensor = net.layout().tensors().find(|tensor| tensor.name().to_string() == name);
    net.params()[tensor.unwrap_or_else(|| panic!("no {name}")).range()].to_vec()
}

/// Along lines through one state, compares each degree of the Taylor map with that of `exact`.
#[track_caller]
fn check(net: &DynNetwork, exact: impl Fn([C; 4]) -> [C; 4]) {
    const POINTS: u32 = 96;
    let at = [0.2, -0.1, 0.15, 0.3];
    let taylor = net.taylor(&at, ORDER).unwrap();
    for line in states(12, 2, 0.45).chunks(4) {
        let mut found = [[0.0; 4]; ORDER + 1];
        for (exponents, coefficients) in taylor.terms() {
            let power: f64 = line.iter().zip(exponents).map(|(x, &e)| x.powi(e.into())).product();
            (0..4)
                .for_each(|i| found[usize::from(exponents.iter().sum::<u8>())][i] += coefficients[i] * power);
        }
        let circle = (0..POINTS).map(|k| C::cis(TAU * f64::from(k) / f64::from(POINTS)));
        let images = Vec::from_iter(circle.map(|t| (t, exact(std::array::from_fn(|i| at[i] + line[i] * t)))));
        for (degree, found) in (0..).zip(found) {
            let mean = |i: usize| {
                images.iter().map(|(t, z)| (z[i] / t.powi(degree)).re).sum::<f64>() / f64::from(POINTS)
            };
            assert_near(&found, &[0, 1, 2, 3].map(mean), 4e-15);
        }
    }
}

#[test]
fn shears_of_every_function() {
    let kick = "pSh(V) where V: formula(|[x, y]| sin(x) * exp(y) + ln(2 + x) * sqrt(2 + y) + tanh(x * y) + 1 / (3 + x))";
    check(&net(kick, 2), |[x, y, u, v]| {
        let (slope, root) = (1.0 - (x * y).tanh().powi(2), (2.0 + y).sqrt());
        let by_x = x.cos() * y.exp() + root / (2.0 + x) + y * slope - (3.0 + x).powi(-2);
        [x, y, u + by_x, v + x.sin() * y.exp() + (2.0 + x).ln() / (2.0 * root) + x * slope]
    });
    check(&net("qSh(F) where F: each(|p| (2 + p)^2.5 + cos(p))", 2), |[x, y, u, v]| {
        let slope = |p: C| 2.5 * (2.0 + p).powf(1.5) - p.sin();
        [x + slope(u), y + slope(v), u, v]
    });
}

#[test]
fn layers_of_every_activation() {
    let logistic = |a: C| 1.0 / (1.0 + (-a).exp());
    let slopes: [(&str, &dyn Fn(C) -> C); 4] = [
        ("tanh", &|a| a.cosh().powi(-2)),
        ("sigmoid", &|a| logistic(a) * logistic(-a)),
        ("softplus", &logistic),
        ("sin", &|a| a.cos()),
    ];
    for (name, slope) in slopes {
        let map = scattered(&format!("pSh(G) where G: mlp(3; {name})"), 2);
        let [w, b, out] = ["G.0.weight", "G.0.bias", "G.1.weight"].map(|name| tensor(&map, name));
        // The weights are stored input by input.
        check(&map, |[x, y, u, v]| {
            let force = |i: usize| {
                (0..3).map(|k| out[k] * w[3 * i + k] * slope(w[k] * x + w[3 + k] * y + b[k])).sum::<C>()
            };
            [x, y, u + force(0), v + force(1)]
        });
    }
}

#[test]
fn the_other_blocks() {
    check(&net("St(S) where S: formula(|[a, b]| a * b + a^2)", 2), |[x, y, u, v]| {
        let (s, t) = ((y * v + 2.0 * x * u).exp(), (x * u).exp());
        [x * s, y * t, u / s, v / t]
    });
    let ridge = scattered("Ridge(R) where R: each(|y| sin(y))", 2);
    let d = tensor(&ridge, "R.direction");
    check(&ridge, |[x, y, u, v]| {
        let s = (d[0] * x + d[1] * y + d[2] * u + d[3] * v).cos();
        [x + s * d[2], y + s * d[3], u - s * d[0], v - s * d[1]]
    });
    let turn = scattered("Rot(H) where H: formula(|[a, b]| a + a * b)", 2);
    let (centre, r) =
        (tensor(&turn, "H.centre"), Vec::from_iter(tensor(&turn, "H.log_aspect").iter().map(|x| x.exp())));
    check(&turn, |z| {
        let [first, second] = [0, 1].map(|i| ((z[i] - centre[i]) / r[i], (z[2 + i] - centre[2 + i]) * r[i]));
        let action = |(u, v): (C, C)| (u * u + v * v) / 2.0;
        let turned = |i: usize, (u, v): (C, C), phi: C| {
            [
                centre[i] + (u * phi.cos() + v * phi.sin()) * r[i],
                centre[2 + i] + (v * phi.cos() - u * phi.sin()) / r[i],
            ]
        };
        let ([x, u], [y, v]) = (turned(0, first, 1.0 + action(second)), turned(1, second, action(first)));
        [x, y, u, v]
    });
    let damped = scattered("Damp(g) o Rev(pSh(V)) where V: each(|q| q^9 / 9)", 2);
    let decay = (-damped.constant("g").unwrap()).exp();
    check(&damped, |[x, y, u, v]| [x, y, (u + 2.0 * x.powi(8)) * decay, (v + 2.0 * y.powi(8)) * decay]);
}

#[test]
fn flows_scalings_and_inverse_functions() {
    // The midpoint rule for H = u x² + v y gives a quadratic equation for the middle x.
    check(&net("Flow(0.2 * H) where H: formula(|[x, y], [u, v]| u * x^2 + v * y)", 2), |[x, y, u, v]| {
        let middle = 2.0 * x / (1.0 + (1.0 - 0.4 * x).sqrt());
        [2.0 * middle - x, y * 1.1 / 0.9, 2.0 * u / (1.0 + 0.2 * middle) - u, v * 0.9 / 1.1]
    });
    let scaled = "C^-1 o pSh(V) o C where C = qScale(S) o pScale(T), V: each(|q| q), S, T: each(|x| x^2 / 8)";
    check(&net(scaled, 2), |[x, y, u, v]| {
        let [(x, u), (y, v)] = [(x, u), (y, v)].map(|(q, p)| {
            let (p, back) = (p * (q / 4.0).exp() + 1.0, q * (-0.25_f64).exp());
            (back, p * (-back / 4.0).exp())
        });
        [x, y, u, v]
    });
    let kick = "pSh(V) where V: formula(|[x, y]| x * atan2(y, 2) + y * asin(x / 2) + abs(x - 2)^3 / 9)";
    check(&net(kick, 2), |[x, y, u, v]| {
        let by_x = (y / 2.0).atan() + y / (4.0 - x * x).sqrt() - (2.0 - x).powi(2) / 3.0;
        [x, y, u + by_x, v + 2.0 * x / (4.0 + y * y) + (x / 2.0).asin()]
    });
}

#[test]
fn every_network_is_its_taylor_map_nearby() {
    for (definition, n) in EVERY {
        let (family, at, step) = (scattered(definition, n), states(1, n, 0.2), states(1, n, -0.01));
        let (map, order) = (family.at(&[0.3]), if n > 3 { 5 } else { ORDER });
        let step = Vec::from_iter(step.iter().map(|x| if n > 3 { x / 10.0 } else { *x }));
        let near = Vec::from_iter(at.iter().zip(&step).map(|(z, step)| z + step));
        assert_near(&map.taylor(&at, order).unwrap().evaluate(&step), &map.forward(&near), 1e-14);
        assert_near(&map.taylor(&at, 0).unwrap().evaluate(&step), &map.forward(&at), 1e-14);
    }
}

#[test]
fn the_macros_networks_members_and_parts_have_the_same_calls() {
    symplectonet! {
        struct Family(h) = Rot(h * H) o A where A = pSh(V), H: each(|j| j), V: each(|q| q^3 / 3);
        struct Plain = qSh(T) o pSh(V) where T: each(|p| p^2 / 2), V: each(|q| cos(q));
    }
    let (family, made) = (Family::<f64, 1>::new(0), net(Family::<f64, 1>::LAYOUT.formula, 1));
    let z = State::new([0.1], [0.2]);
    assert_eq!(family.at([1.3]).taylor(z, 5), made.at(&[1.3]).taylor(z.as_slice(), 5));
    assert_eq!(family.a().at([1.3]).taylor(z, 3).unwrap().coefficients(&[2, 0]), Some(&[0.0, 1.0][..]));
    let plain = Plain::<f32, 1>::boxed(0);
    assert_near(&plain.detuning(State::zero(), 1).unwrap().evaluate(&[0.0]), &[1.0 / 6.0], 1e-6);
    assert_near(&plain.frequencies(&[State::new([1e-3], [0.0])], 256).unwrap().tunes, &[1.0 / 6.0], 1e-6);
}

#[test]
fn a_singularity_and_a_large_order_are_errors() {
    let cone = net("pSh(V) where V: formula(|[x, y]| sqrt(x^2 + y^2))", 2);
    assert_eq!(cone.taylor(&[0.0; 4], 2), Err(AnalysisError::NotSmooth));
    assert_eq!(
        net("pSh(V) where V: each(|q| abs(q))", 1).taylor(&[0.0; 2], 2),
        Err(AnalysisError::NotSmooth)
    );
    let deep = net("([Ridge(R); 96])^300 where R: poly(5)", 2);
    for (map, order) in [(&cone, 40), (&cone, usize::MAX), (&deep, 25)] {
        let errors = [map.taylor(&[0.1; 4], order).err(), map.hamiltonian(&[0.1; 4], order, 1.0).err()];
        assert!(errors.iter().all(|error| matches!(error, Some(AnalysisError::TooLarge(_)))), "{errors:?}");
    }
}
