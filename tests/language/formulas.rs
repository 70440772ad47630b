//! Emitted closed forms, against plain Rust and finite differences.

use symplecto::prelude::*;

use crate::assert_close;

const CUBE: i32 = 3;
const MASS: f64 = 1.5;

symplectonet! {
    struct Everything(mu) = pSh((1 - mu) / (MASS + mu^2) * V) o qSh(-Kin)
    where
        V: formula(|[x, y]| {
            let r = sqrt(x * x + y * y);
            a / r - (x - y) * (x - (y - b)) / r^3 + exp(-mu * x).powf(b) + ln(r) * tanh(x / MASS)
                - x^CUBE * sin(a * y) + y.powi(-2) * cos(-x) + r^0.3 + 1 / 2 * -x^2
        }; a = 2 * MASS, b = -0.7),
        Kin: each(|p| p * p / (2 * m) + c * p^4; m = MASS, c = 0.1);
}

fn plain([x, y, a, b, mu]: [f64; 5]) -> f64 {
    let r = x.hypot(y);
    a / r - (x - y) * (x - y + b) / r.powi(3) + (-mu * x * b).exp() + r.ln() * (x / MASS).tanh()
        - x.powi(CUBE) * (a * y).sin()
        + x.cos() / (y * y)
        + r.powf(0.3)
        - 0.5 * x * x
}

fn slope(f: impl Fn(f64) -> f64) -> f64 {
    let h = 1e-4;
    (8.0 * (f(h) - f(-h)) - f(2.0 * h) + f(-2.0 * h)) / (12.0 * h)
}

#[test]
fn values_and_gradients_match_plain_rust() {
    let net = Everything::<f64, 2>::new(0);
    for [x, y] in [[-0.8, 0.6], [1.3, -0.9]] {
        let at = |dx: f64, dy: f64| plain([x + dx, y + dy, 3.0, -0.7, 0.4]);
        assert!((net.v().value_at([x, y], [0.4]) - at(0.0, 0.0)).abs() < 1e-13);
        let gradient = net.v().gradient_at([x, y], [0.4]);
        assert!(
            (gradient.x - slope(|h| at(h, 0.0))).abs() < 1e-9
                && (gradient.y - slope(|h| at(0.0, h))).abs() < 1e-9
        );
    }
}

#[test]
fn factors_are_arithmetic_on_parameters() {
    let (net, start) = (Everything::<f64, 2>::new(0), State::new([-0.8, 0.6], [0.2, -0.3]));
    let q = start.q - start.p.map(|p: f64| p / MASS + 0.4 * p.powi(3));
    let p = start.p + net.v().gradient_at(q, [0.4]) * (0.6 / (MASS + 0.16));
    assert_close(net.at([0.4]).forward(start), State::new(q, p));
}

#[test]
fn pullbacks_match_finite_differences() {
    let net = Everything::<f64, 2>::new(0);
    let (z, dw) = (State::new([-0.8, 0.6], [0.2, -0.3]), State::new([0.5, -1.0], [0.7, 0.4]));
    let loss = |net: &Everything<f64, 2>, z| {
        net.at([0.4]).forward(z).iter().zip(dw.iter()).map(|(w, d)| w * d).sum::<f64>()
    };
    let mut gradient = Everything::zeroed();
    let dz = net.at([0.4]).pullback(z, dw, &mut gradient);
    for i in 0..4 {
        let in_state = slope(|h| loss(&net, State::from_fn(|j| if i == j { z[j] + h } else { z[j] })));
        let in_constant = slope(|h| {
            let mut moved = net.clone();
            moved.params_mut()[i] += h;
            loss(&moved, z)
        });
        assert!((dz[i] - in_state).abs() < 1e-8 && (gradient.params()[i] - in_constant).abs() < 1e-8, "{i}");
    }
}

#[test]
fn a_long_formula_gives_the_same_numbers_through_calls() {
    let net = symplectonet!(<f64, 1> pSh(V) where V: each(|x|
        sin(x) + sin(2 * x) + sin(3 * x) + sin(4 * x) + cos(5 * x) + cos(6 * x) + cos(7 * x) + cos(8 * x)
            + exp(x) + exp(2 * x) + exp(3 * x) + exp(4 * x) + tanh(5 * x) + tanh(6 * x) + tanh(7 * x) + tanh(8 * x)
            + x * ln(x)));
    let plain = |x: f64| {
        let term = |k: f64| (k * x).sin() + (k * x).exp() + ((k + 4.0) * x).cos() + ((k + 4.0) * x).tanh();
        [1.0, 2.0, 3.0, 4.0].map(term).iter().sum::<f64>() + x * x.ln()
    };
    let mut states = [State::new([0.3], [0.0]); 40];
    net.advance(&mut states, 1);
    assert!((net.v().value([0.3]) - plain(0.3)).abs() < 1e-13);
    assert!((states[0].p.x - slope(|h| plain(0.3 + h))).abs() < 1e-9);
}

#[test]
fn hyperbolic_and_reciprocal_functions_match_plain_rust() {
    let net = symplectonet!(<f64, 1> pSh(V) where V: each(|x|
        cosh(-2 * x) + x * sinh(-x) + tan(x)^2 + (1 + x * x).recip()));
    let plain = |x: f64| (2.0 * x).cosh() - x * x.sinh() + x.tan().powi(2) + 1.0 / (1.0 + x * x);
    let force = |x: f64| net.v().gradient([x]).x;
    for x in [-0.9, 0.4] {
        assert!((net.v().value([x]) - plain(x)).abs() < 1e-13);
        assert!((force(x) - slope(|h| plain(x + h))).abs() < 1e-9);
        assert!((net.jacobian(State::new([x], [0.0])).pq.x - slope(|h| force(x + h))).abs() < 1e-8);
    }
    // Small oscillations keep their digits: V″(0) = 4 − 2 + 2 − 2.
    assert!((force(1e-12) / 2e-12 - 1.0).abs() < 1e-13);
}

const GM: f64 = 1.327e20;

symplectonet! {
    struct Named = pSh(V) where V: formula(|[x, y]| -GM / sqrt(x * x + y * y));
    struct Literal = pSh(V) where V: formula(|[x, y]| -1.327e20 / sqrt(x * x + y * y) + 1e44 * (x * x + y * y)^-1.5 / 1e9);
    struct Trained = pSh(V) where V: formula(|[x, y]| -mu * (x^2 + y^2)^-0.5; mu = GM);
    struct Factor = pSh(-GM * V) where V: formula(|[x, y]| 1 / sqrt(x * x + y * y));
    struct Atomic = pSh(V) where V: formula(|[x, y]| k * x^6 + 1e-30 * (1e-10 / y)^12; k = 1e36);
}

/// The kick at `q` in f32 against f64, and the same of its tangent if `curved`.
fn agrees_in_f32<Single, Double>(q: [f64; 2], curved: bool)
where
    Single: Network<f32, 2> + SymplecticMap<f32, 2>,
    Double: Network<f64, 2> + SymplecticMap<f64, 2>,
{
    let (z, v) = (State::new(q, [0.0; 2]), State::new([q[0] / 100.0, 0.0], [0.0; 2]));
    let (single, double) = (Single::new(0).tangent(z.cast(), v.cast()), Double::new(0).tangent(z, v));
    for (single, double) in
        [(single.0, double.0), (single.1, double.1)].into_iter().take(1 + usize::from(curved))
    {
        let error = (single.cast::<f64>().p - double.p).norm() / double.p.norm();
        assert!(error < 1e-5, "at {q:?}: {single} against {double}");
    }
}

#[test]
fn powers_stay_in_the_range_of_f32_in_si_units() {
    for q in [[7e12, 3e12], [1.5e11, -1e9]] {
        agrees_in_f32::<Named<f32, 2>, Named<f64, 2>>(q, true);
        agrees_in_f32::<Literal<f32, 2>, Literal<f64, 2>>(q, true);
        agrees_in_f32::<Trained<f32, 2>, Trained<f64, 2>>(q, true);
        agrees_in_f32::<Factor<f32, 2>, Factor<f64, 2>>(q, false);
    }
    agrees_in_f32::<Named<f32, 2>, Named<f64, 2>>([1e18, 3e17], false);
    agrees_in_f32::<Atomic<f32, 2>, Atomic<f64, 2>>([1e-10, 1.1e-10], true);
    // Here the formula's own squares overflow.
    assert!(!Named::<f32, 2>::new(0).forward(State::new([3e20, 0.0], [0.0; 2])).is_finite());
}
