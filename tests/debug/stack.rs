//! Large networks on a small stack, in a user's debug build.

use symplecto::prelude::*;

symplectonet! {
    struct Broad = pSh(G) o qSh(F) where F, G: mlp(512, 512);
    struct Polar = "pSh(G) ∘ St(Φ) ∘ qSh(F)" where F, G: mlp(126), Phi: mlp(4; sin);
}

fn runs_on_two_megabytes<const N: usize, Net: Network<f64, N> + SymplecticMap<f64, N>>() {
    assert!(size_of::<Net>() >= 4_000_000);
    let work = || {
        let mut net = Net::boxed(0);
        let mut states = Vec::from_iter((0..3).map(|s| State::from_fn(|i| ((i + s) as f64).sin())));
        let data = Pairs::new(&states, &Vec::from_iter(states.iter().map(|&z| z * 1.1))).unwrap();
        let (before, gradient) = net.loss_gradient(&data);
        assert!(gradient.params().iter().any(|&g| g != 0.0));
        assert!(Adamax::new(1e-5).epochs(1).train(&mut net, &data).unwrap().loss < before);

        let (z, image) = (states[0], net.forward(states[0]));
        net.par_advance(&mut states, 1);
        assert!((states[0] - image).norm() < 1e-10 && (net.inverse(image) - z).norm() < 1e-10);
        let pulled = net.pullback(z, image, &mut Net::boxed_zeroed());
        let dot = |a: State<f64, N>, b: State<f64, N>| a.q.dot(&b.q) + a.p.dot(&b.p);
        assert!((dot(pulled, z) / dot(image, net.tangent(z, z).1) - 1.0).abs() < 1e-10);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn wide_layers() {
    runs_on_two_megabytes::<2, Broad<f64, 2>>();
}

#[test]
fn many_planes() {
    runs_on_two_megabytes::<2000, Polar<f64, 2000>>();
}
