//! What one more neuron or plane costs, at the sizes where vectors fill up: `cargo bench --bench cliffs`.

mod peer;

use symplecto::prelude::*;

macro_rules! steps {
    ($(($t:ty; $width:literal, $n:literal; $next_width:literal, $next_n:literal)),*) => {
        [$({
            symplectonet! {
                struct Before = pSh(G) o qSh(F) where F, G: mlp($width, $width);
                struct After = pSh(G) o qSh(F) where F, G: mlp($next_width, $next_width);
            }
            let name = format!("width {} → {}, N {} → {},", $width, $next_width, $n, $next_n);
            (cells!(name.as_str(), Before<$t, $n>, ""), cells!("", After<$t, $next_n>, ""))
        }),*]
    };
}

fn main() {
    let steps = steps![
        (f64; 8, 2; 9, 2), (f32; 16, 2; 17, 2), (f32; 32, 2; 33, 2), (f64; 64, 2; 65, 2),
        (f32; 16, 3; 16, 4), (f32; 16, 16; 16, 17)
    ];
    println!("| Step | Cost per multiply-add grows by |\n|---|--:|");
    for (before, after) in steps.iter().flat_map(|(before, after)| before.iter().zip(after)) {
        let [a, b] = [before, after].map(|cell| cell.nanoseconds() / cell.multiply_adds as f64);
        println!("| {} | {:.2} |", before.label(), b / a);
    }
}
