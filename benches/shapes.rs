//! A spread of shapes beside JAX: `cargo bench --bench shapes -- [WORDS]`. Words pick cells by label.

mod peer;

use peer::Job::{Batch, Inverse, Jacobian, Train};
use symplecto::prelude::*;

symplectonet! {
    struct Width3 = [pSh(G) o qSh(F); 2] where F, G: mlp(3, 3);
    struct Width17 = [pSh(G) o qSh(F); 2] where F, G: mlp(17, 17);
    struct Width50 = [pSh(G) o qSh(F); 2] where F, G: mlp(50, 50);
    struct Width128 = [pSh(G) o qSh(F); 2] where F, G: mlp(128, 128);
    struct Shallow = pSh(G) o qSh(F) where F, G: mlp(24);
    struct Deep = [pSh(G) o qSh(F); 32] where F, G: mlp(24);
    struct Sigmoid = [pSh(G) o qSh(F); 2] where F, G: mlp(12, 12; sigmoid);
    struct Softplus = [pSh(G) o qSh(F); 2] where F, G: mlp(12, 12; softplus);
    struct Sin = [pSh(G) o qSh(F); 2] where F, G: mlp(12, 12; sin);
}

fn main() {
    let shears = |potential: &str, pairs: usize| format!("qSh:{potential} pSh:{potential} ").repeat(pairs);
    let (shallow, medium) = (shears("tanh:24", 1), shears("tanh:17,17", 2));
    let cells = [
        cells!("width 3, N 1", Width3<f32, 1>, shears("tanh:3,3", 2)),
        cells!("width 17, N 3", Width17<f32, 3>, medium),
        cells!("width 50, N 3", Width50<f64, 3>, shears("tanh:50,50", 2)),
        cells!("width 128, N 12", Width128<f32, 12>, shears("tanh:128,128", 2)),
        cells!("2 blocks, N 3", Shallow<f64, 3>, shallow),
        cells!("2 blocks, N 12", Shallow<f64, 12>, shallow),
        cells!("2 blocks, N 50", Shallow<f32, 50>, shallow),
        cells!("64 blocks, N 3", Deep<f64, 3>, shears("tanh:24", 32)),
        cells!("sigmoid, N 2", Sigmoid<f32, 2>, shears("sigmoid:12,12", 2)),
        cells!("softplus, N 2", Softplus<f64, 2>, shears("softplus:12,12", 2)),
        cells!("sin, N 2", Sin<f32, 2>, shears("sin:12,12", 2)),
        cells!("width 17, N 3", Width17<f32, 3>, medium;
            batch Batch(1), batch Batch(7), batch Batch(100), batch Batch(1_000_000),
            train Train(1), train Train(7), train Train(100), train Train(1_000_000),
            inverse Inverse(4096), jacobian Jacobian),
        cells!("width 3, N 1", Width3<f32, 1>, shears("tanh:3,3", 2); jacobian Jacobian),
        cells!("width 50, N 3", Width50<f64, 3>, shears("tanh:50,50", 2); batch Batch(7), jacobian Jacobian),
        cells!("width 128, N 12", Width128<f32, 12>, shears("tanh:128,128", 2); jacobian Jacobian),
        cells!("2 blocks, N 50", Shallow<f32, 50>, shallow; jacobian Jacobian),
    ];
    let times = peer::compare(&peer::select(cells, &peer::words()));
    println!("\nworst {:.2}", times.into_iter().map(|(ours, theirs)| theirs / ours).fold(f64::NAN, f64::min));
}
