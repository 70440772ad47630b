//! Accessors, and the names of tensors.

use symplecto::prelude::*;

use crate::{assert_close, scrambled};

symplectonet! {
    #[angles(q1)]
    struct Pendulum(h) = [Half o Damp(h * g) o pSh(-h * V) o Half; 2]
    where
        Half = qSh(h / 2 * Kin),
        Kin: each(|p| p * p / 2),
        V: formula(|[x]| -k * cos(x); k = 1.0);

    struct Mixed = Rot(H) o [Ridge(R) o qSh(F); 2]
    where
        F: mlp(3) + quad + mlp(2) + each(|p| linear * p; linear = 1),
        R: poly(3),
        H: quad;
}

#[test]
fn constants_and_rates_are_read_and_set() {
    let mut net = Pendulum::<f64, 1>::new(0);
    assert_eq!((net.k(), net.g(), net.params().len()), (1.0, 0.0, 2));
    net.set_k(4.0);
    net.set_g(0.3);
    assert_eq!((net.k(), net.g(), net.v().value([0.0])), (4.0, 0.3, -4.0));

    let (h, start) = (0.1, State::new([1.0], [0.5]));
    let step = |z: State<f64, 1>| {
        let q = z.q.x + h / 2.0 * z.p.x;
        let p = (z.p.x - h * 4.0 * q.sin()) * (-h * 0.3).exp();
        State::new([q + h / 2.0 * p], [p])
    };
    assert_close(net.at([h]).forward(start), step(step(start)));
    assert_close(net.half().at([h]).forward(start), State::new([1.025], [0.5]));
    assert_eq!(net.at([0.0]).forward(start), start);
}

#[test]
fn a_sum_has_the_gradient_of_its_value() {
    let net: Mixed<f64, 1> = scrambled();
    let difference = (net.f(1).value([0.3 + 1e-6]) - net.f(1).value([0.3 - 1e-6])) / 2e-6;
    assert!((net.f(1).gradient([0.3]).x - difference).abs() < 1e-9);
}

#[test]
fn every_tensor_has_a_name_of_its_own() {
    let names: Vec<_> = Mixed::<f64, 1>::LAYOUT.tensors().map(|tensor| tensor.name().to_string()).collect();
    for name in
        ["F.1.0.weight", "F.1.term2.0.weight", "F.0.linear", "F.term3.linear", "R.1.direction", "H.centre"]
    {
        assert!(names.iter().any(|other| other == name), "{name} is not among {names:?}");
    }
    assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), names.len());
}

#[test]
fn a_part_names_the_tensors_that_it_uses() {
    symplectonet!(struct Parts = B o qSh(F) where B = A^-1 o qSh(W), A = pSh(G), F, G, W: quad);
    let of = |part| {
        Parts::<f64, 1>::LAYOUT
            .tensors()
            .filter(|t| t.is_named(part))
            .map(|t| t.field.name)
            .collect::<Vec<_>>()
    };
    assert_eq!(of("A"), ["G", "G"]);
    assert_eq!(of("B"), ["W", "W", "G", "G"]);
}
