//! The laws, at seeded random weights far from the identity.

use std::f64::consts::{PI, TAU};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::layout::Role;

use crate::subject::{Point, Subject, parameter};
use crate::support::{assert_near, on_every_instruction_set};

/// A network with random weights, and random points.
pub struct Trial<'a> {
    net: &'a mut dyn Subject,
    weights: Vec<f64>,
    points: Vec<Point>,
}

pub type Law = fn(&mut Trial);

/// More than two of the widest tiles, so that every way to end a batch is met.
const POINTS: usize = 150;

pub fn obey(double: &mut dyn Subject, single: &mut dyn Subject, own: &[Law]) {
    let common: [Law; 7] = [
        is_symplectic,
        inverts,
        batches_equal_points,
        derivatives_agree,
        rows_are_pullbacks,
        loss_is_the_mean_square,
        gradient_is_a_sum,
    ];
    on_every_instruction_set(|| {
        for seed in 0..2 {
            let (mut double, mut single) = (Trial::new(double, seed), Trial::new(single, seed));
            for law in common.iter().chain(own) {
                law(&mut double);
                law(&mut single);
            }
            // Finite differences are sharp only in f64, and f32 must then agree with f64.
            derivatives_match_differences(&mut double);
            let (inputs, targets) = double.points.split_at(POINTS / 2);
            let [a, b] = [&double, &single].map(|trial| trial.net.loss_gradient(inputs, targets).1);
            single.assert_rounding("the gradient in f32", &a, &b);
            single.assert_rounding(
                "the map in f32",
                &double.net.map(&inputs[0], false),
                &single.net.map(&inputs[0], false),
            );
        }
    });
}

#[cfg(feature = "dynamic")]
pub fn agree_with_batches(net: &mut dyn Subject) {
    on_every_instruction_set(|| batches_equal_points(&mut Trial::new(net, 0)));
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn shifted(z: &[f64], i: usize, by: f64) -> Point {
    let mut z = z.to_vec();
    z[i] += by;
    z
}

impl<'a> Trial<'a> {
    fn new(net: &'a mut dyn Subject, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        // Numbers that f32 holds exactly, so that both precisions get the same.
        let mut draw = |size: f64| f64::from((size * rng.random_range(-1.0..1.0)) as f32);
        let mut weights = Vec::new();
        for tensor in net.layout().tensors() {
            let size = match tensor.role {
                // Polynomials of larger coefficients overflow when they are composed.
                Role::Coefficients | Role::GivenCoefficients => 0.04,
                Role::Quadratic | Role::GivenQuadratic | Role::Constant(_) => 0.25,
                Role::Input | Role::Hidden => 1.5,
                _ => 0.5,
            };
            let fan_in = tensor.shape.last().map_or(1.0, |&n| n as f64);
            weights.extend((0..tensor.count()).map(|_| draw(size / fan_in.sqrt())));
        }
        net.set_weights(&weights);
        let points =
            Vec::from_iter((0..POINTS).map(|_| Vec::from_iter((0..2 * net.planes()).map(|_| draw(1.0)))));
        let moved =
            points.iter().flat_map(|z| net.map(z, false).into_iter().zip(z).map(|(w, z)| (w - z).abs()));
        assert!(moved.fold(0.0, f64::max) > 0.1, "the map is too near the identity to test anything");
        Self { net, weights, points }
    }

    #[track_caller]
    fn assert_rounding(&self, what: &str, expected: &[f64], found: &[f64]) {
        assert_near(what, expected, found, 200.0 * self.net.epsilon());
    }

    fn tensor(&self, role: Role) -> &[f64] {
        self.net
            .layout()
            .tensors()
            .find(|tensor| tensor.role == role)
            .map_or(&[], |tensor| &self.weights[tensor.range()])
    }

    /// The images of the `vectors` at `z` in canonical coordinates.
    #[cfg_attr(not(feature = "dynamic"), expect(unused_variables))]
    fn canonical(&self, z: &[f64], vectors: Vec<Point>) -> Vec<Point> {
        #[cfg(feature = "dynamic")]
        if let Some(name) = self.net.layout().coordinates {
            let mut net =
                symplecto::DynNetwork::new(self.net.layout().formula, self.net.planes(), 0).unwrap();
            net.params_mut().copy_from_slice(&self.weights);
            let parameters = Vec::from_iter((0..net.parameters().len()).map(|k| parameter(0, k)));
            let c = net.part(name, &[]).unwrap();
            return vectors.iter().map(|v| symplecto::DynMap::tangent(&c.at(&parameters), z, v).1).collect();
        }
        vectors
    }

    fn wrap(&self, mut z: Point) -> Point {
        self.net.layout().angle_indices().for_each(|i| z[i] = (z[i] + PI).rem_euclid(TAU) - PI);
        z
    }
}

/// JᵀΩJ = λΩ, in canonical coordinates. Only friction changes λ from 1, and the networks that have it damp by 2 h g.
fn is_symplectic(t: &mut Trial) {
    let (n, lambda) =
        (t.net.planes(), (-2.0 * parameter(0, 0) * t.tensor(Role::Rate).iter().sum::<f64>()).exp());
    for z in &t.points[..5] {
        let before = t.canonical(z, (0..2 * n).map(|i| shifted(&vec![0.0; 2 * n], i, 1.0)).collect());
        let after = t.canonical(&t.net.map(z, false), t.net.jacobian(z));
        for (a, b) in (0..2 * n).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let omega = |j: &[Point]| dot(&j[a][..n], &j[b][n..]) - dot(&j[a][n..], &j[b][..n]);
            t.assert_rounding("JᵀΩJ", &[lambda * omega(&before)], &[omega(&after)]);
        }
    }
}

fn inverts(t: &mut Trial) {
    for z in &t.points[..20] {
        t.assert_rounding("inverse ∘ forward", z, &t.net.map(&t.net.map(z, false), true));
        t.assert_rounding("forward ∘ inverse", z, &t.net.map(&t.net.map(z, true), false));
    }
}

fn batches_equal_points(t: &mut Trial) {
    for undo in [false, true] {
        let images = Vec::from_iter(t.points.iter().map(|z| t.wrap(t.net.map(z, undo))));
        for len in [0, 1, 2, 3, 7, 16, 17, 33, 64, 65, POINTS] {
            t.assert_rounding(
                "a batch",
                &images[..len].concat(),
                &t.net.batch(&t.points[..len], 1, undo).concat(),
            );
        }
        let once = t.net.batch(&t.points, 1, undo);
        assert_eq!(
            format!("{:?}", t.net.batch(&once, 1, undo)),
            format!("{:?}", t.net.batch(&t.points, 2, undo))
        );
        assert_eq!(t.net.batch(&t.points, 0, undo), t.points);
    }
    let mut mixed = t.points.clone();
    (mixed[3][0], mixed[4][0]) = (f64::NAN, f64::INFINITY);
    let (mixed, clean) = (t.net.batch(&mixed, 1, false), t.net.batch(&t.points, 1, false));
    assert!(!mixed[3][0].is_finite() && !mixed[4][0].is_finite(), "a lost particle came back");
    assert_eq!(
        (&mixed[..3], &mixed[5..]),
        (&clean[..3], &clean[5..]),
        "a lost particle harmed its neighbours"
    );
}

/// The gradient of a batch is the sum of its samples' gradients, which a different kernel finds.
fn gradient_is_a_sum(t: &mut Trial) {
    // Samples 0, 5, 10, … have the parameters of a pullback, and the others no residual.
    let (inputs, scale) = (&t.points[..71], 2.0 / (71 * 2 * t.net.planes()) as f64);
    let mut targets = Vec::from_iter(inputs.iter().enumerate().map(|(i, z)| t.net.map_sample(z, i)));
    let mut sum = vec![0.0; t.weights.len()];
    for i in (0..inputs.len()).step_by(5) {
        let residual = Vec::from_iter(t.points[71 + i].iter().map(|x| 10.0 * x));
        targets[i].iter_mut().zip(&residual).for_each(|(target, r)| *target -= r);
        sum.iter_mut().zip(t.net.pullback(&inputs[i], &residual).1).for_each(|(sum, g)| *sum += scale * g);
    }
    t.assert_rounding("the gradient of a batch", &sum, &t.net.loss_gradient(inputs, &targets).1);
}

/// The tangent is Jv, and the pullback Jᵀw.
fn derivatives_agree(t: &mut Trial) {
    let (z, v) = (&t.points[0], &t.points[1]);
    let (j, (image, carried)) = (t.net.jacobian(z), t.net.tangent(z, v));
    let row = |i: usize| Vec::from_iter(j.iter().map(|column| column[i]));
    t.assert_rounding("the tangent's image", &t.net.map(z, false), &image);
    t.assert_rounding("the tangent", &Vec::from_iter((0..z.len()).map(|i| dot(&row(i), v))), &carried);
    t.assert_rounding(
        "the pullback",
        &Vec::from_iter(j.iter().map(|column| dot(column, v))),
        &t.net.pullback(z, v).0,
    );
}

fn rows_are_pullbacks(t: &mut Trial) {
    for (z, rows) in t.points.iter().zip(t.net.rows(&t.points[..19])).step_by(6) {
        assert_eq!(rows.len(), z.len());
        for (i, (by_state, by_weight)) in rows.iter().enumerate() {
            let expected = t.net.pullback(z, &shifted(&vec![0.0; z.len()], i, 1.0));
            t.assert_rounding("a row in the state", &expected.0, by_state);
            t.assert_rounding("a row in the weights", &expected.1, by_weight);
        }
    }
}

fn loss_is_the_mean_square(t: &mut Trial) {
    for len in [1, 70] {
        // Targets this far apart are not taken for wrapped angles.
        let (inputs, targets) =
            (&t.points[..len], &Vec::from_iter(t.points[len..2 * len].iter().map(|z| shifted(z, 0, 9.0))));
        let square = |i: usize| {
            t.net.map_sample(&inputs[i], i).iter().zip(&targets[i]).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
        };
        let mean = (0..len).map(square).sum::<f64>() / (len * inputs[0].len()) as f64;
        t.assert_rounding(
            "the loss",
            &[mean; 2],
            &[t.net.loss(inputs, targets), t.net.loss_gradient(inputs, targets).0],
        );
    }
}

fn derivatives_match_differences(t: &mut Trial) {
    const H: f64 = 1e-6;
    let (z, w) = (&t.points[0], &t.points[1]);
    for (i, column) in t.net.jacobian(z).iter().enumerate() {
        let [up, down] = [H, -H].map(|h| t.net.map(&shifted(z, i, h), false));
        assert_near(
            "the Jacobian",
            &Vec::from_iter(up.iter().zip(down).map(|(a, b)| (a - b) / (2.0 * H))),
            column,
            1e-8,
        );
    }
    let (inputs, targets) = (&t.points[..3], &t.points[3..6]);
    let (by_pullback, by_loss) = (t.net.pullback(z, w).1, t.net.loss_gradient(inputs, targets).1);
    // Every weight of a small tensor, and a spread of those of a large one.
    let spread = t.net.layout().tensors().flat_map(|tensor| tensor.range().step_by(tensor.count() / 20 + 1));
    for i in Vec::from_iter(spread) {
        let [up, down] = [H, -H].map(|h| {
            t.net.set_weights(&shifted(&t.weights, i, h));
            [dot(&t.net.map(z, false), w), t.net.loss(inputs, targets)]
        });
        let slopes = [0, 1].map(|k| (up[k] - down[k]) / (2.0 * H));
        assert_near(&format!("the gradients in weight {i}"), &slopes, &[by_pullback[i], by_loss[i]], 2e-8);
    }
    t.net.set_weights(&t.weights);
}

pub fn commutes_with_a_turn(t: &mut Trial) {
    for (z, i) in t.points[..10].iter().zip([0, 2].into_iter().cycle()) {
        let turned = t.net.map(&shifted(z, i, TAU), false);
        t.assert_rounding("f(q + 2π)", &shifted(&t.net.map(z, false), i, TAU), &turned);
    }
    let far = Vec::from_iter(t.points.iter().map(|z| shifted(z, 0, 100.0 * z[1])));
    assert!(t.net.batch(&far, 1, false).iter().all(|z| z[0].abs() <= PI + t.net.epsilon()));
}

/// R ∘ f ∘ R = f⁻¹.
pub fn is_reversible(t: &mut Trial) {
    let n = t.net.planes();
    let reflect = |z: &[f64]| Vec::from_iter(z.iter().enumerate().map(|(i, &x)| if i < n { x } else { -x }));
    for z in &t.points[..10] {
        t.assert_rounding("R ∘ f ∘ R", &t.net.map(z, true), &reflect(&t.net.map(&reflect(z), false)));
    }
}

pub fn keeps_its_actions(t: &mut Trial) {
    let (n, centre, log_aspect) = (t.net.planes(), t.tensor(Role::Centre), t.tensor(Role::LogAspect));
    let action = |z: &[f64], i: usize| {
        let r = log_aspect[i].exp();
        (((z[i] - centre[i]) / r).powi(2) + ((z[n + i] - centre[n + i]) * r).powi(2)) / 2.0
    };
    for z in &t.points[..10] {
        let [before, after] = [z, &t.net.map(z, false)].map(|z| Vec::from_iter((0..n).map(|i| action(z, i))));
        t.assert_rounding("the actions", &before, &after);
    }
}
