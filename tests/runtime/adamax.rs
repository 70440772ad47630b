//! Adamax's promises, beyond its arithmetic.

use std::f64::consts::{PI, TAU};
use std::ops::ControlFlow;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::prelude::*;
use symplecto::{Moments, Samples, TrainError};

use crate::oracle::Paper;
use crate::support::{exclusive, without_allocating};

symplectonet! {
    #[angles(q1)]
    struct Rotor = qSh(F) o pSh(V) where F: quad, V: each(|x| k * cos(x); k = 0.1);
}

fn sampled(count: usize, size: [f64; 2], map: impl Fn(f64, f64) -> [f64; 2]) -> Pairs<f64, 1> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let points = (0..count).map(|_| size.map(|size| rng.random_range(-size..size)));
    Pairs::collect(points.map(|[q, p]| (State::new([q], [p]), State::from_slice(&map(q, p)).unwrap())))
        .unwrap()
}

fn kicks(count: usize) -> Pairs<f64, 1> {
    sampled(count, [1.0; 2], |q, p| [q + 0.3 * p, p - 0.3 * (q + 0.3 * p).sin()])
}

fn trained(adamax: Adamax, data: &Pairs<f64, 1>) -> Paper<f64, 1> {
    let mut net = Paper::new(0);
    adamax.train(&mut net, data).unwrap();
    net
}

#[test]
fn every_thread_count_gives_the_same_bits() {
    let (_turn, data) = (exclusive(), kicks(20_001));
    let [one, two, five] = [1, 2, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let (net, mut states) = (trained(Adamax::new(0.01).epochs(2), &data), data.inputs().to_vec());
            net.par_advance(&mut states, 3);
            (net.loss(&data), net.loss_gradient(&data), states, net)
        })
    });
    assert!(one == two && one == five);
    let mut states = data.inputs().to_vec();
    one.3.advance(&mut states, 3);
    assert!(states == one.2);
}

#[test]
fn minibatches_follow_their_seed_and_learn() {
    let (_turn, data) = (exclusive(), kicks(100));
    let [a, b, c] = [1, 1, 2].map(|seed| trained(Adamax::new(0.01).epochs(30).minibatches(16, seed), &data));
    assert!(a == b && a != c);
    assert!(a.loss(&data) < Paper::new(0).loss(&data) / 100.0);
}

#[test]
fn a_callback_stops_it_and_the_history_is_the_loss() {
    let (_turn, data, mut net) = (exclusive(), kicks(50), Paper::<f64, 1>::boxed(0));
    let stop = |epoch: symplecto::Epoch| {
        if epoch.index == 4 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let history = Adamax::new(0.01).train_with(&mut net, &data, stop).unwrap();
    assert_eq!(*net, trained(Adamax::new(0.01).epochs(5), &data));
    assert_eq!(history.losses.len(), 5);
    assert!((history.losses[0] / Paper::new(0).loss(&data) - 1.0).abs() < 1e-12);
    assert!((history.loss / net.loss(&data) - 1.0).abs() < 1e-12);
}

#[test]
fn single_steps_and_the_heapless_trainer_agree_with_the_host() {
    let (_turn, data, adamax) = (exclusive(), kicks(50), Adamax::new(0.01).decay(0.5, 2).epochs(5));
    let (mut stepped, mut memory) = (Paper::new(0), vec![1.0; 2 * Paper::<f64, 1>::WEIGHTS]);
    let mut moments = Moments::new(&mut memory);
    for _ in 0..5 {
        let (_, gradient) = stepped.loss_gradient(&data);
        adamax.step(stepped.params_mut(), gradient.params(), &mut moments).unwrap();
    }
    assert_eq!(stepped, trained(adamax, &data));

    let (mut net, samples) = (Paper::new(0), Samples::new(data.inputs(), data.targets()).unwrap());
    let mut scratch = vec![f64::NAN; Adamax::scratch_len(&net)];
    let mut train = |scratch: &mut [f64]| {
        adamax.train_in(&mut net, samples, scratch, &mut [], |_| ControlFlow::Continue(()))
    };
    assert!(matches!(train(&mut scratch[1..]), Err(TrainError::Length { what: "scratch", .. })));
    without_allocating(|| train(&mut scratch)).unwrap();
    assert_eq!(net, stepped);
}

#[test]
fn divergence_names_the_epoch_and_keeps_finite_weights() {
    let (_turn, data, mut net) = (exclusive(), kicks(50), Paper::<f64, 1>::new(0));
    // With its inputs held, Φ cannot saturate, and the stretch overflows.
    let adamax = Adamax::new(1e4).freeze(&["F1", "G1", "Phi.0"]);
    let error = adamax.train(&mut net, &data).unwrap_err();
    let TrainError::Diverged { epoch, .. } = error else { panic!("{error}") };
    assert!(error.to_string().contains(&format!("epoch {epoch}: lower the rate")));
    assert_eq!(net, trained(adamax.epochs(epoch - 1), &data));
    assert!(net.loss(&data).is_finite());
    // A last step that diverges is caught too.
    assert_eq!(adamax.epochs(epoch).train(&mut Paper::new(0), &data), Err(error));
}

#[test]
fn bad_settings_and_data_are_refused() {
    let (data, mut net, good) = (kicks(3), Paper::<f64, 1>::new(0), Adamax::new(0.1));
    let cases = [
        (Adamax::new(f64::NAN), "the rate is NaN"),
        (good.betas(1.0, 0.5), "first beta"),
        (good.betas(0.5, 1.5), "second beta"),
        (good.epsilon(0.0), "epsilon"),
        (good.decay(2.0, 1), "decay's factor"),
        (good.decay(0.5, 0), "decay's interval"),
        (good.minibatches(0, 0), "minibatch"),
        (good.freeze(&["F"]), "cannot freeze `F`"),
    ];
    let _turn = exclusive();
    for (adamax, message) in cases {
        assert!(adamax.train(&mut net, &data).unwrap_err().to_string().contains(message), "{message}");
    }
    assert_eq!(net, Paper::new(0));

    let (z, lost) = (data.inputs(), [data.inputs()[0], State::new([0.0], [f64::INFINITY])]);
    let refusal = |inputs, targets| Samples::new(inputs, targets).unwrap_err().to_string();
    assert_eq!(refusal(&z[..0], &z[..0]), "there are no samples");
    assert_eq!(refusal(z, &z[..2]), "there are 3 inputs but 2 targets");
    assert_eq!(refusal(&z[..2], &lost), "the target of sample 1 is not finite");
}

#[test]
fn frozen_weights_stay() {
    let _turn = exclusive();
    let (before, after) =
        (Paper::<f64, 1>::new(0), trained(Adamax::new(0.01).epochs(3).freeze(&["F1", "Phi.0"]), &kicks(20)));
    for tensor in Paper::<f64, 1>::LAYOUT.tensors() {
        let frozen = ["F1.", "Phi.0."].iter().any(|start| tensor.name().as_str().starts_with(start));
        assert_eq!(
            before.params()[tensor.range()] == after.params()[tensor.range()],
            frozen,
            "{}",
            tensor.name()
        );
    }
}

#[test]
fn wrapped_angles_train_as_well_as_unwrapped_ones() {
    let _turn = exclusive();
    // Steps range over ±5.7, and the second set also makes a whole turn more.
    let step = |turn: f64| move |q: f64, p: f64| [q + p + 0.7 * q.sin() + turn, p + 0.7 * q.sin()];
    let wrapped = |count| {
        sampled(count, [PI, 5.0], |q, p| [(step(0.0)(q, p)[0] + PI).rem_euclid(TAU) - PI, step(0.0)(q, p)[1]])
    };
    for (data, turn) in [(wrapped(300), 0.0), (wrapped(2500), 0.0), (sampled(300, [PI, 5.0], step(TAU)), TAU)]
    {
        let mut net = Rotor::<f64, 1>::new(0);
        Adamax::new(0.2).decay(0.9, 100).epochs(3000).train(&mut net, &data).unwrap();
        assert!(net.loss(&data) < 1e-12 && (net.k() + 0.7).abs() < 1e-6, "{net:?}");
        assert!((net.forward(State::zero()).q[0] - turn).abs() < 1e-5, "{net:?}");
    }
}

#[test]
fn a_tape_too_long_to_keep_gives_the_same_gradient() {
    symplectonet! {
        struct Long = (qSh(1e-5 * F) o pSh(1e-5 * V))^300000 where F: each(|p| p * p / 2), V: each(|x| -k * x * x / 2; k = 1.0);
    }
    let (_turn, mut net, data) = (exclusive(), Long::<f64, 1>::new(0), kicks(5));
    let gradient = net.loss_gradient(&data).1.k();
    let [up, down] = [1e-5, -1e-5].map(|h| {
        net.set_k(1.0 + h);
        net.loss(&data)
    });
    assert!((gradient / ((up - down) / 2e-5) - 1.0).abs() < 1e-6);
}
