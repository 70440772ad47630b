//! Units, offsets, noise, and planes that are unlike the others.

use super::*;

/// The root mean square error of each plane over that of its targets.
fn relative_errors(net: &Net, data: &Pairs<f64, 2>) -> [f64; 2] {
    [0, 1].map(|i| {
        let square = |z: Z| z.q[i].powi(2) + z.p[i].powi(2);
        let errors = data.inputs().iter().zip(data.targets()).map(|(&z, &w)| square(net.forward(z) - w));
        (errors.sum::<f64>() / data.targets().iter().map(|&w| square(w)).sum::<f64>()).sqrt()
    })
}

/// Uncoupled pendulums, of which the second's pairs are changed by `second`.
fn with_second_plane(seed: u64, mut second: impl FnMut(f64) -> f64) -> Pairs<f64, 2> {
    let changed = |z: Z| State::new([z.q[0], second(z.q[1])], [z.p[0], second(z.p[1])]);
    pairs(400, seed, |z| pendulums(z, 0.0)).map(changed).unwrap()
}

#[test]
fn units_and_offsets_do_not_matter() {
    let (train, test) = (coupled(300, 0), coupled(300, 1));
    let plain = fitted(&train, 80).loss(&test);
    assert!(plain < 1e-10, "{plain:e}");
    for (size, shift) in
        [([1e11, 1e11, 3e4, 3e4], [4e11, 0.0, 0.0, -1e6]), ([1e-3, 1.0, 1e-6, 1e-9], [0.1, 30.0, 0.0, 0.0])]
    {
        let moved = |z: Z| Z::from_fn(|i| size[i] * z[i] + shift[i]);
        let net = fitted(&train.clone().map(moved).unwrap(), 80);
        let image = |z| {
            let w = net.forward(moved(z));
            Z::from_fn(|i| (w[i] - shift[i]) / size[i])
        };
        let errors = test.inputs().iter().zip(test.targets()).map(|(&z, &w)| (image(z) - w).norm().powi(2));
        let error = errors.sum::<f64>() / 1200.0;
        assert!(error < 10.0 * plain, "{error:e} beside {plain:e}");
    }
}

#[test]
fn odd_planes_do_not_harm_the_others() {
    let ordinary =
        relative_errors(&fitted(&with_second_plane(0, |x| x), 120), &with_second_plane(1, |x| x))[0];
    let mut rng = rng(2);
    let cases: [(&str, &mut dyn FnMut(f64) -> f64); 3] =
        [("zeros", &mut |_| 0.0), ("noise", &mut |_| noise(&mut rng)), ("small", &mut |x| 1e-4 * x)];
    for (name, second) in cases {
        let net = fitted(&with_second_plane(0, &mut *second), 120);
        let [first, second] = relative_errors(&net, &with_second_plane(1, second));
        println!("{name}: {first:.1e} and {second:.1e}, beside {ordinary:.1e}");
        assert!(first < 10.0 * ordinary, "{name}: {first:e} beside {ordinary:e}");
        assert!(name != "small" || second < 1e-3, "the small plane is off by {second:e}");
    }
}

#[test]
fn noise_on_the_targets_averages_out() {
    let (mut rng, sigma) = (rng(3), 0.01 * 0.6);
    let noisy = pairs(1000, 0, |z| pendulums(z, 0.3) + Z::from_fn(|_| sigma * noise(&mut rng)));
    let mut net = Net::new(0);
    let report = net.fit(&noisy).unwrap();
    let error = net.loss(&coupled(1000, 1));
    println!("{report}\n{:.3} of the noise", error / sigma / sigma);
    assert!(error < 0.1 * sigma * sigma, "{error:e}");
    assert_eq!(report.stop, symplecto::fit::Stop::Converged);
}

#[test]
fn the_least_data_gives_finite_weights() {
    let z = Z::new([1.0, 2.0], [3.0, 0.0]);
    for pairs in
        [vec![(z, z * 1.5)], vec![(z, z); 30], vec![(Z::zero(), Z::zero()); 12], vec![(z, -z), (z, z)]]
    {
        let (data, mut net) = (Pairs::collect(pairs).unwrap(), Net::new(0));
        let before = net.loss(&data);
        net.fit(&data).unwrap();
        assert!(net.params().iter().all(|w| w.is_finite()) && net.loss(&data) < before);
    }
}

symplectonet! {
    #[angles(q1)]
    struct Standard(k) = qSh(F) o pSh(G) where F: quad, G: mlp(8; given = [k]);
}

#[test]
fn a_family_fits_wrapped_angles_in_single_precision() {
    use std::f32::consts::{PI, TAU};
    let mut rng = rng(4);
    let (mut inputs, mut targets, mut kicks) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..600 {
        let (q, p, k) =
            (rng.random_range(0.0..TAU), rng.random_range(-PI..PI), rng.random_range(0.2..1.2f32));
        inputs.push(State::new([q], [p]));
        targets.push(State::new([(q + p + k * q.sin()).rem_euclid(TAU)], [p + k * q.sin()]));
        kicks.push([k]);
    }
    let data = Pairs::from_vecs(inputs, targets, kicks).unwrap();
    let mut net = Standard::<f32, 1>::new(0);
    Fit::new().iterations(100).run(&mut net, &data.slice(..400).unwrap()).unwrap();
    let error = net.loss(&data.slice(400..).unwrap());
    assert!(error < 1e-9, "{error:e}");
}

symplectonet! {
    struct FiveBlocks = pSh(G2) o qSh(F2) o St(Phi) o pSh(G1) o qSh(F1) where F1, G1, F2, G2: mlp(8, 4), Phi: mlp(10);
}

#[test]
fn a_network_too_small_to_hold_gives_up_no_part_of_clean_data() {
    let wound = |z: State<f64, 1>| {
        State::new([(2.3 * z[1]).cos()], [(2.3 * z[1]).sin()]) * ((z[0] + 2.0) / 2.3 * 2.0).sqrt()
    };
    let (data, fresh) = (pairs(600, 0, wound), pairs(2000, 1, wound));
    for seed in 0..4 {
        let mut net = FiveBlocks::new(seed);
        let report = Fit::new().effort(0.5).run(&mut net, &data).unwrap();
        let misses =
            fresh.inputs().iter().zip(fresh.targets()).filter(|&(&z, &w)| (net.forward(z) - w).norm() > 0.2);
        let count = misses.count();
        assert!(count < 20 && report.set_aside.is_empty(), "{count} of 2,000 are far off\n{report}");
    }
}
