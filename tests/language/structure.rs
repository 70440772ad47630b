//! Composition, powers, copies, parts and `Rev`, against the same maps put together by hand.

use symplecto::prelude::*;

use crate::{assert_close, scrambled};

const THREE: usize = 3;
const SCALE: f32 = 0.25;

symplectonet! {
    struct Tokens = (pSh(-G1) o St(Phi))^-2 o qSh(SCALE * F)^THREE where G1, Phi, F: quad;
    struct Paper = "(pSh(−G₁) ∘ St(Φ))⁻² ∘ qSh(SCALE * F)^THREE" where F, Phi, G1: quad;

    struct Nested = C^-1 o Rev(C) o qSh(F)
    where
        C = [B^-1 o B^2; 2],
        B = [pSh(G) o qSh(0.5 * W) o A^-1; THREE],
        A = pSh(0.1 * V) o qSh(0.1 * V) o pSh(0.2 * V) o qSh(0.3 * V) o pSh(0.1 * V) o qSh(-0.2 * V) o pSh(0.1 * V),
        F, G, W: quad,
        V: each(|x| cos(x));
}

fn start() -> State<f64, 2> {
    State::new([0.3, -0.2], [0.1, 0.5])
}

#[test]
fn both_spellings_are_one_network() {
    assert_eq!(Tokens::<f64, 2>::LAYOUT.formula, Paper::<f64, 2>::LAYOUT.formula);
    assert_eq!(Tokens::<f64, 2>::LAYOUT.constants, [0.25, 3.0]);
    assert_eq!(Tokens::<f64, 2>::new(3).forward(start()), Paper::new(3).forward(start()));
}

#[test]
fn powers_and_factors_mean_what_they_say() {
    let net: Tokens<f64, 2> = scrambled();
    let mut z = start();
    z.q += net.f().gradient(z.p) * 0.75;
    for _ in 0..2 {
        z.p += net.g1().gradient(z.q);
        let stretch = net.phi().gradient(z.q.component_mul(&z.p)).map(f64::exp);
        z = State::new(z.q.component_div(&stretch), z.p.component_mul(&stretch));
    }
    assert_close(net.forward(start()), z);
}

#[test]
fn copies_act_from_zero_up_inside_parts_and_their_inverses() {
    let net: Nested<f64, 2> = scrambled();
    let b = |z, i| {
        (0..THREE).fold(z, |z, j| {
            let mut z = net.a().inverse(z);
            z.q += net.w(i, j).gradient(z.p) * 0.5;
            z.p += net.g(i, j).gradient(z.q);
            z
        })
    };
    assert_ne!(b(start(), 0), b(start(), 1));
    assert_close(net.b(1).forward(start()), b(start(), 1));
    assert_close(net.c().forward(start()), b(b(start(), 0), 1));

    let flip = |z: State<f64, 2>| State::new(z.q, -z.p);
    let drifted = State::new(start().q + net.f().gradient(start().p), start().p);
    let reversed = flip(net.c().inverse(flip(net.c().forward(drifted))));
    assert_close(net.forward(start()), net.c().inverse(reversed));
    assert_close(net.inverse(net.forward(start())), start());
}

#[test]
fn a_long_walk_keeps_its_order() {
    let net =
        symplectonet!(<f64, 2> Rev(Rev(Rev(A o qSh(0.3 * V)))) where A = pSh(0.2 * V), V: each(|x| x^3 / 3));
    fn reversed(
        net: &impl SymplecticMap<f64, 2>,
        depth: u32,
        inverse: bool,
        z: State<f64, 2>,
    ) -> State<f64, 2> {
        let drift = |z: State<f64, 2>, by: f64| State::new(z.q + z.p.map(|p| by * p * p), z.p);
        let flip = |z: State<f64, 2>| State::new(z.q, -z.p);
        let inner = |inverse, z| reversed(net, depth - 1, inverse, z);
        match (depth, inverse) {
            (0, false) => net.forward(drift(z, 0.3)),
            (0, true) => drift(net.inverse(z), -0.3),
            (_, false) => flip(inner(true, flip(inner(false, z)))),
            (_, true) => inner(true, flip(inner(false, flip(z)))),
        }
    }
    let z = start() * 0.3;
    assert_close(net.forward(z), reversed(&net.a(), 3, false, z));
    assert_close(net.inverse(z), reversed(&net.a(), 3, true, z));
}
