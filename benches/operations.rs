//! What each call on a map costs, for a small and a large network: `cargo bench --bench operations`.

mod peer;

use std::hint::black_box;

use symplecto::prelude::*;

symplectonet! {
    struct Paper = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)";
    struct Large = [pSh(G) o qSh(F); 2] where F, G: mlp(128, 128);
}

/// Microseconds for each state and step.
fn times<const N: usize, Net: Network<f32, N> + SymplecticMap<f32, N>>() -> Vec<(&'static str, f64)> {
    let (net, start) = (Net::boxed(0), peer::states::<f32, N>(1000));
    let (z, mut gradient, mut frames, mut lost) =
        (start[0], Net::boxed_zeroed(), start.repeat(10), [None; 1000]);
    let each = |count: f64, call: &mut dyn FnMut()| {
        peer::seconds(|times| (0..times).for_each(|_| call())) * 1e6 / count
    };
    vec![
        ("forward", each(1.0, &mut || _ = black_box(net.forward(black_box(z))))),
        ("inverse", each(1.0, &mut || _ = black_box(net.inverse(black_box(z))))),
        ("tangent", each(1.0, &mut || _ = black_box(net.tangent(black_box(z), z)))),
        ("pullback", each(1.0, &mut || _ = black_box(net.pullback(black_box(z), z, &mut gradient)))),
        ("advance", each(1e4, &mut || net.advance(black_box(&mut start.clone()), 10))),
        ("record", each(1e4, &mut || _ = net.record(&mut start.clone(), 1, black_box(&mut frames)))),
        ("track", each(1e4, &mut || _ = net.track(black_box(&mut start.clone()), 10, |_| true, &mut lost))),
    ]
}

fn main() {
    println!("| µs | paper, N = 1 | width 128, N = 12 |\n|---|--:|--:|");
    for ((name, small), (_, large)) in times::<1, Paper<_, _>>().into_iter().zip(times::<12, Large<_, _>>()) {
        println!("| `{name}` | {small:.3} | {large:.1} |");
    }
}
