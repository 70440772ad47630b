//! Fits with no settings of flows, shared constants, features and learned coordinates.

use symplecto::Dataset;
use symplecto::prelude::*;

use crate::{assert_close, random};

type Z = [f64; 4];

/// Runge and Kutta's method.
fn advance(rate: impl Fn(Z) -> Z, z: Z, time: f64) -> Z {
    let (h, along) = (time / 100.0, |z: Z, v: Z, h: f64| std::array::from_fn(|i| z[i] + h * v[i]));
    (0..100).fold(z, |z, _| {
        let a = rate(z);
        let b = rate(along(z, a, h / 2.0));
        let c = rate(along(z, b, h / 2.0));
        let d = rate(along(z, c, h));
        std::array::from_fn(|i| z[i] + h / 6.0 * (a[i] + 2.0 * (b[i] + c[i]) + d[i]))
    })
}

fn pairs(inputs: Vec<f64>, map: impl Fn(Z) -> Z) -> Dataset {
    let targets = inputs.as_chunks().0.iter().flat_map(|&z| map(z)).collect();
    Dataset::from_pairs(2, inputs, targets, Vec::new()).unwrap()
}

fn fitted(definition: &str, data: &Dataset) -> DynNetwork {
    let mut net = DynNetwork::new(definition, 2, 0).unwrap();
    Fit::new().effort(0.2).run(&mut net, data).unwrap();
    net
}

/// Of angles and angular velocities, with the inertia [[2, c], [c, 1]] for c = cos(q₁ − q₂).
fn double_pendulum(gravity: f64) -> impl Fn(Z) -> Z + Copy {
    move |[a, b, u, v]| {
        let (s, c) = (a - b).sin_cos();
        let (f, g) = (-s * v * v - 2.0 * gravity * a.sin(), s * u * u - gravity * b.sin());
        [u, v, (f - c * g) / (2.0 - c * c), (2.0 * g - c * f) / (2.0 - c * c)]
    }
}

#[test]
fn a_flow_finds_the_constants_of_a_fast_double_pendulum() {
    let with_momenta = |[a, b, u, v]: Z| [a, b, 2.0 * u + (a - b).cos() * v, v + (a - b).cos() * u];
    let starts = random(4 * 200, 1.0, 1);
    let starts = starts.as_chunks().0.iter().map(|&[a, b, u, v]| [3.0 * a, 3.0 * b, 20.0 * u, 20.0 * v]);
    let (inputs, targets): (Vec<Z>, Vec<Z>) =
        starts.map(|z| (with_momenta(z), with_momenta(advance(double_pendulum(50.0), z, 0.01)))).unzip();
    let net = fitted(
        "#[angles(q1, q2)] Flow(0.0135120719195966 * H) o Flow(-0.0170241438391932 * H) o Flow(0.0135120719195966 * H) where \
         H: formula(|[x, y], [u, v]| { let c = cos(x - y); (u^2 - 2 * c * u * v + m * v^2) / (2 * (m - c^2)) \
         - g1 * cos(x) - g2 * cos(y) }; m = 2.6, g1 = 70, g2 = 65)",
        &Dataset::from_pairs(2, inputs.concat(), targets.concat(), Vec::new()).unwrap(),
    );
    assert!(inputs.iter().all(|z| net.forward(z).iter().all(|x| x.is_finite())));
    for (name, truth) in [("m", 2.0), ("g1", 100.0), ("g2", 50.0)] {
        let found = net.constant(name).unwrap();
        assert!((found / truth - 1.0).abs() < 2e-3, "{name} = {found}");
    }
}

const SHARED: &str = "qSh(0.1 / m * T) o Damp(0.1 * g / m) o pSh(-0.1 * V) where m: constant(1), T: each(|p| p^2 / 2), \
    V: formula(|q[2]| sum(i in 0..2; m * 9.81 * abs(q[i])^3) + k * atan(q[0] - q[1])^2; k = 1)";

#[test]
fn a_mass_is_shared_by_a_formula_and_two_factors() {
    let truth = |[x, y, u, v]: Z| {
        let (m, d) = (0.02, x - y);
        let pull = 0.3 * 2.0 * d.atan() / (1.0 + d * d);
        let kick = |q: f64, p: f64, pull: f64| {
            (p - 0.1 * (m * 9.81 * 3.0 * q * q.abs() + pull)) * (-0.1 * 0.01 / m).exp()
        };
        let (u, v) = (kick(x, u, pull), kick(y, v, -pull));
        [x + 0.1 * u / m, y + 0.1 * v / m, u, v]
    };
    let net = fitted(SHARED, &pairs(random(4 * 100, 1.0, 2), truth));
    for (name, truth) in [("m", 0.02), ("k", 0.3), ("g", 0.01)] {
        let found = net.constant(name).unwrap();
        assert!((found / truth - 1.0).abs() < 1e-6, "{name} = {found}");
    }
}

#[test]
fn declared_constants_survive_files_and_compositions() {
    let (mut first, z) = (DynNetwork::<f64>::new(SHARED, 2, 0).unwrap(), [0.1, 0.2, 0.3, 0.4]);
    let second = first.clone();
    *first.constant_mut("m").unwrap() = 2.5;
    assert!(first.to_rust("Net").contains("m: constant(2.5)"));
    let file = tempfile::NamedTempFile::new().unwrap();
    first.then(&second).unwrap().save(&file).unwrap();
    let both = DynNetwork::<f64>::load(&file).unwrap();
    assert_eq!([both.constant("m"), both.constant("m_2")], [Some(2.5), Some(1.0)]);
    assert_close("the composition", &second.forward(&first.forward(&z)), &both.forward(&z));
}

/// In metres, on a thin ring of radii, and then tested on the side of the ring that the data never saw.
#[test]
fn a_central_force_is_learned_from_one_side() {
    let ring = |first: f64, seed| {
        let place = |&[r, angle, u, v]: &Z| {
            let (radius, (sin, cos)) = (7e6 * (1.0 + 0.05 * r), (first + angle).sin_cos());
            [radius * cos, radius * sin, 7e3 * u, 7e3 * v]
        };
        Vec::from_iter(random(4 * 200, 1.0, seed).as_chunks().0.iter().flat_map(place))
    };
    let truth = |[x, y, u, v]: Z| {
        let pull = -60.0 * 4e14 / x.hypot(y).powi(3);
        [x + 60.0 * (u + pull * x), y + 60.0 * (v + pull * y), u + pull * x, v + pull * y]
    };
    let definition =
        "qSh(60 * K) o pSh(-60 * V) where K: each(|p| p^2 / 2), V: mlp(4; of = |[x, y]| sqrt(x^2 + y^2))";
    let net = fitted(definition, &pairs(ring(0.0, 3), truth));
    let value = |x: f64, y: f64| net.potential("V", &[]).unwrap().value(&[x, y]);
    assert!(((value(7.2e6, 0.0) - value(0.0, 6.8e6)) / (4e14 / 6.8e6 - 4e14 / 7.2e6) - 1.0).abs() < 1e-5);
    for z in ring(3.0, 4).as_chunks().0 {
        let (found, exact) = (net.forward(z), truth(*z));
        assert!((found[2] - exact[2]).hypot(found[3] - exact[3]) < 1e-2, "{found:?} for {exact:?}");
    }
}

/// A linear oscillator in the coordinates (q, p), measured as q and the velocities M(q)⁻¹ p.
#[test]
fn learned_coordinates_turn_velocities_into_momenta() {
    let truth = |[x, y, u, v]: Z| {
        let (c, (sin, cos)) = (0.5 * (x - y).cos(), 0.7_f64.sin_cos());
        let (u, v) = (u + c * v, v);
        let [x, y, u, v] = [x * cos + u * sin, y * cos + v * sin, u * cos - x * sin, v * cos - y * sin];
        [x, y, u - 0.5 * (x - y).cos() * v, v]
    };
    let [data, test] = [5, 6].map(|seed| pairs(random(4 * 300, 1.0, seed), truth));
    let plain = fitted("A where A = [pSh(G) o qSh(F); 2], F, G: quad + mlp(4)", &data);
    let net = fitted(
        "C^-1 o A o C where A = [pSh(G) o qSh(F); 2], F, G: quad, C = pScale(S) o pMix(M), S, M: mlp(4)",
        &data,
    );
    assert_eq!([plain.layout().coordinates, net.layout().coordinates], [None, Some("C")]);
    assert!(
        plain.loss(&test) > 1e-4 && net.loss(&test) < 1e-8,
        "{:e}, {:e}",
        plain.loss(&test),
        net.loss(&test)
    );
}

#[test]
fn a_flow_learns_a_hamiltonian_in_any_units() {
    // A charge in a field of 1 + x², where lengths are 1e-3 and momenta 1e4.
    let units = [1e-3, 1e-3, 1e4, 1e4];
    let rate = |[x, _, u, v]: Z| [u, v - x - x * x * x / 3.0, (v - x - x * x * x / 3.0) * (1.0 + x * x), 0.0];
    let truth = |z: Z| {
        let image = advance(rate, std::array::from_fn(|i| z[i] / units[i]), 0.1);
        std::array::from_fn(|i| image[i] * units[i])
    };
    let states = |seed| {
        Vec::from_iter(random(4 * 200, 1.0, seed).iter().zip(units.iter().cycle()).map(|(x, unit)| x * unit))
    };
    let net = fitted("Flow(H) where H: mlp(12; of = |[x, y], [u, v]| [x, u, v])", &pairs(states(7), truth));
    for z in states(8).as_chunks().0 {
        let (found, exact) = (net.forward(z), truth(*z));
        assert!((0..4).all(|i| (found[i] - exact[i]).abs() < 3e-3 * units[i]), "{found:?} for {exact:?}");
        assert_eq!(found[3], z[3], "H does not read y");
    }
}
