//! Weight files: what is saved, what loads, and what is refused.

mod fixture;
mod networks;
mod refusals;
mod saving;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use symplecto::prelude::*;

symplectonet! {
    struct Small = "[pSh(0.5 * G) ∘ qSh(F₁); 2] ∘ St(Φ)" where F1: mlp(3, 2; tanh), G, Phi: mlp(4);
}

/// A network with no two weights alike.
fn scrambled<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>() -> Net {
    let (mut net, mut rng) = (Net::zeroed(), Xoshiro256PlusPlus::seed_from_u64(5));
    net.params_mut().fill_with(|| T::of(rng.random_range(-0.6..0.6)));
    net
}

/// A file as another program sees it, for editing.
struct Contents {
    tensors: BTreeMap<String, (Dtype, Vec<usize>, Vec<u8>)>,
    metadata: Option<HashMap<String, String>>,
}

impl Contents {
    fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors().into_iter();
        Self {
            tensors: tensors
                .map(|(name, t)| (name, (t.dtype(), t.shape().to_vec(), t.data().to_vec())))
                .collect(),
            metadata: SafeTensors::read_metadata(&bytes).unwrap().1.metadata().clone(),
        }
    }

    fn write(&self, path: &Path) {
        let views = (self.tensors.iter()).map(|(name, (dtype, shape, bytes))| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap())
        });
        std::fs::write(path, safetensors::serialize(views, self.metadata.clone()).unwrap()).unwrap();
    }
}

/// A folder that holds `Small` with N = 2 in f64, and that file's path.
fn saved() -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("small.safetensors");
    scrambled::<_, _, _, Small<f64, 2>>().save(&path).unwrap();
    (folder, path)
}
