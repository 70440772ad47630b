//! `fit` on a `DynNetwork` beside the macro's network: `cargo bench --bench dynamic_fit`.
//!
//! Both get the same data and the same limit of iterations, on one core. Rounding may lead them along other paths,
//! so the time is for each iteration.

mod peer;

use symplecto::fit::Report;
use symplecto::prelude::*;

symplectonet! {
    struct Paper = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)";
    struct Chain = [pSh(G) o qSh(F); 4] where F, G: mlp(16);
    struct Wide = [pSh(G) o qSh(F); 3] where F, G: mlp(32, 32);
    struct Ridges = [Ridge(R); 32] where R: poly(6);
    struct Narrow = [pSh(G) o qSh(F); 2] where F, G: mlp(3, 3);
}

const TRUTH: &str = "(pSh(0.1 * V) o qSh(0.1 * K))^5 where K: each(|p| p^2 / 2), V: each(|x| cos(x))";

/// It `is_dense` if Levenberg–Marquardt trains all its weights.
fn compare<T: Real, const N: usize, Net: Network<T, N>>(name: &str, is_dense: bool) {
    let (truth, inputs) =
        (DynNetwork::<T>::new(TRUTH, N, 0).expect("it is valid"), peer::states::<T, N>(1024));
    let mut targets = inputs.clone();
    truth.with_planes().expect("it has N planes").advance(&mut targets, 1);
    let data = Pairs::new(&inputs, &targets).expect("the data is finite");

    let fit = Fit::new().iterations(12).threads(1).without("few").without("last-pass");
    // The first iteration also gets its memory.
    let each = |Report { history, .. }| 1e3 * (history[9].elapsed - history[1].elapsed).as_secs_f64() / 8.0;
    let (mut typed, mut dynamic) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..3 {
        typed = typed.min(each(fit.run(&mut Net::boxed(0), &data).expect("it fits")));
        let net = &mut DynNetwork::<T>::new(Net::LAYOUT.formula, N, 0).expect("the macro took the formula");
        dynamic = dynamic.min(each(fit.run(net, &data).expect("it fits")));
    }
    // The Gram matrix and one factor. They are in f64, whose peak is half that of f32.
    let (rows, columns) = ((922 * 2 * N) as f64, Net::zeroed().params().len() as f64);
    let share = (rows * columns.powi(2) / 2.0 + columns.powi(3) / 6.0) / (1e6 * typed) / (peer::peak() / 2.0);
    let share = if is_dense { format!("{:.0}%", 100.0 * share) } else { String::new() };
    println!(
        "| {name} {} | {typed:.2} | {dynamic:.2} | {:.2} | {share} |",
        std::any::type_name::<T>(),
        dynamic / typed
    );
}

fn main() {
    println!(
        "| Network | Macro, ms for each iteration | DynNetwork | Over the macro | Of the peak |\n|---|--:|--:|--:|--:|"
    );
    compare::<f64, 1, Paper<_, _>>("paper", true);
    compare::<f32, 2, Chain<_, _>>("chain", true);
    compare::<f64, 2, Chain<_, _>>("chain", true);
    compare::<f64, 6, Wide<_, _>>("wide", false);
    compare::<f64, 2, Ridges<_, _>>("ridges", false);
    compare::<f32, 1, Narrow<_, _>>("width 3", true);
}
