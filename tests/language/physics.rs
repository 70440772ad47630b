//! Flows, sums and features, on problems with known answers.

use symplecto::prelude::*;

type Plane = State<f64, 2>;

/// Yoshida's outer step, which makes three steps of order 2 one of order 4.
const W: f64 = 1.351_207_191_959_657_6;

symplectonet! {
    /// A charge in the magnetic field B = 1 + x².
    struct Charge(h) = Flow(h * H) where H: formula(|[x, y], [px, py]| (px^2 + (py - x - x^3 / 3)^2) / 2);

    struct Composed(h) = Flow(W * h * H) o Flow((1 - 2 * W) * h * H) o Flow(W * h * H)
    where H: formula(|[x, y], [px, py]| (px^2 + (py - x - x^3 / 3)^2) / 2);

    struct Morse(h) = Flow(h * H) where H: formula(|x, p| p^2 / 2 + (1 - exp(-x))^2);

    struct Escaping(h) = Flow(h * H) where H: formula(|x, p| p^2 / 2 - x^3 / 3);

    struct Central = qSh(0.05 * K) o pSh(V) where K: each(|p| p^2 / 2), V: mlp(8; of = |[x, y]| sqrt(x^2 + y^2));

    /// In au, days and solar masses.
    struct Giants(h) = qSh(h / 2 * Kin) o pSh(-h * V) o qSh(h / 2 * Kin)
    where
        Kin: formula(|p[5][3]| sum(i in 0..5, k in 0..3; p[i][k]^2 / [sun, ju, sa, ur, ne][i]) / 2),
        V: formula(|q[5][3]| {
            let m = [sun, ju, sa, ur, ne];
            -2.959e-4 * sum(i in 0..5, j in 0..i; m[i] * m[j] / sqrt(sum(k in 0..3; (q[i][k] - q[j][k])^2)))
        }),
        sun: constant(1.0), ju: constant(9.55e-4), sa: constant(2.86e-4), ur: constant(4.37e-5), ne: constant(5.15e-5);
}

/// Runge and Kutta's method on the Lorentz force, in positions and velocities.
fn lorentz(z: Plane, time: f64) -> Plane {
    let potential = |x: f64| x + x.powi(3) / 3.0;
    let rate = |s: Plane| Plane::new(s.p, [s[3], -s[2]].map(|v| v * (1.0 + s[0] * s[0])));
    let (mut s, h) = (Plane::new(z.q, [z[2], z[3] - potential(z[0])]), time / 1e4);
    for _ in 0..10_000 {
        let a = rate(s);
        let b = rate(s + a * (h / 2.0));
        let c = rate(s + b * (h / 2.0));
        s = s + (a + b * 2.0 + c * 2.0 + rate(s + c * h)) * (h / 6.0);
    }
    Plane::new(s.q, [s[2], s[3] + potential(s[0])])
}

fn start() -> Plane {
    State::new([0.3, -0.2], [0.8, 0.1])
}

#[test]
fn a_flow_has_order_two_and_a_composition_four() {
    let (second, fourth, exact) =
        (Charge::<f64, 2>::new(0), Composed::<f64, 2>::new(0), lorentz(start(), 4.0));
    let order = |step: &dyn Fn(f64, Plane) -> Plane| {
        let error =
            |steps: u32| ((0..steps).fold(start(), |z, _| step(4.0 / f64::from(steps), z)) - exact).norm();
        (error(100) / error(200)).log2()
    };
    let orders = [order(&|h, z| second.at([h]).forward(z)), order(&|h, z| fourth.at([h]).forward(z))];
    println!("orders {orders:.3?}");
    assert!((orders[0] - 2.0).abs() < 0.02 && (orders[1] - 4.0).abs() < 0.02, "{orders:?}");
}

#[test]
fn a_flow_keeps_its_energy_for_a_million_steps() {
    let (net, mut z) = (Charge::<f64, 2>::new(0), start());
    let energy = |z: Plane| net.h().value([z[0], z[1], z[2], z[3]]);
    let worst: [f64; 10] = std::array::from_fn(|_| {
        (0..100_000).fold(0.0, |worst: f64, _| {
            z = net.at([0.1]).forward(z);
            worst.max((energy(z) / energy(start()) - 1.0).abs())
        })
    });
    println!("worst energy errors {:.4e} and {:.4e}", worst[0], worst[9]);
    assert!(z.norm().is_finite() && worst[0] < 1e-2 && worst[9] < 1.001 * worst[0], "{worst:?}");
}

/// Near rest this force is all rounding error, so no residual is small beside the state.
#[test]
fn a_flow_settles_where_forces_cancel() {
    let net = Morse::<f64, 1>::new(0);
    for amplitude in [1e-9, 1e-13, 1e-15, 1e-17] {
        let last = (0..20_000).fold(State::new([amplitude], [0.0]), |z, _| net.at([0.5]).forward(z));
        assert!(last.norm() < 2.0 * amplitude + 1e-13, "{last:?} from {amplitude}");
    }
}

/// The midpoint obeys m = 2 + (h m / 2)², which has a root up to h = √½.
#[test]
fn a_step_without_a_solution_is_nan() {
    let (net, z) = (Escaping::<f64, 1>::new(0), State::new([2.0], [0.0]));
    let middle = (1.0 - (1.0 - 2.0 * 0.49_f64).sqrt()) * 2.0 / 0.49;
    assert!((net.at([0.7]).forward(z)[0] - (2.0 * middle - 2.0)).abs() < 1e-13);
    for h in [0.71, 1.0, 5.0] {
        let image = net.at([h]).forward(z);
        assert!(image[0].is_nan() && image[1].is_nan(), "{image:?} at {h}");
    }
}

#[test]
fn a_learned_central_force_keeps_angular_momentum() {
    let mut net = Central::<f64, 2>::new(3);
    net.params_mut().iter_mut().for_each(|weight| *weight *= 4.0);
    let moment = |z: Plane| z[0] * z[3] - z[1] * z[2];
    assert!((net.forward(start()).p - start().p).norm() > 1e-3);
    let slope = (net.v().value([0.0, 0.5 + 1e-5]) - net.v().value([0.5 - 1e-5, 0.0])) / 2e-5;
    assert!((slope / net.v().gradient([0.5, 0.0])[0] - 1.0).abs() < 1e-7);
    for z in net.orbit(start()).take(200) {
        assert!((moment(z) - moment(start())).abs() < 1e-14 * z.norm().powi(2), "{z:?}");
    }
}

#[test]
fn the_giant_planets_keep_their_orbits() {
    let (net, mut z) = (Giants::<f64, 15>::new(0), State::<f64, 15>::from_fn(|_| 0.0));
    let planets = [(5.2, net.ju()), (9.58, net.sa()), (19.2, net.ur()), (30.1, net.ne())];
    for (i, (radius, mass)) in (1..).zip(planets) {
        let ((sin, cos), momentum) = ((2.0 * i as f64).sin_cos(), mass * (2.959e-4_f64 / radius).sqrt());
        (z.q[3 * i], z.q[3 * i + 1], z.q[3 * i + 2]) = (radius * cos, radius * sin, 0.02 * radius * cos);
        (z.p[3 * i], z.p[3 * i + 1]) = (-momentum * sin, momentum * cos);
    }
    let distance = |z: &State<f64, 15>, i: usize, j: usize| {
        (z.q.fixed_rows::<3>(3 * i) - z.q.fixed_rows::<3>(3 * j)).norm()
    };
    let masses = [1.0, net.ju(), net.sa(), net.ur(), net.ne()];
    let pairs = (0..5).flat_map(|i| (0..i).map(move |j| (i, j)));
    let potential: f64 = pairs.map(|(i, j)| -2.959e-4 * masses[i] * masses[j] / distance(&z, i, j)).sum();
    assert!((net.v().value(z.q) / potential - 1.0).abs() < 1e-14);

    let energy = |z: &State<f64, 15>| net.kin().value(z.p) + net.v().value(z.q);
    for later in net.at([20.0]).orbit(z).take(20_000).step_by(100) {
        assert!((energy(&later) / energy(&z) - 1.0).abs() < 1e-4);
        assert!(
            (1..).zip(planets).all(|(i, (radius, _))| (distance(&later, i, 0) / radius - 1.0).abs() < 0.2)
        );
    }
}
