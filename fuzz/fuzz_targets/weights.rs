//! Any bytes as a weight file either give finite weights, or an error and an unchanged network.
//!
//! Start from the fixtures: `cargo fuzz run weights corpus/weights ../tests/weights`.
#![no_main]

use symplecto::prelude::*;

#[path = "../../tests/weights/networks.rs"]
mod networks;

fn load<T: Real>(mut net: impl Network<T, 2, 2>, bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    match net.load_from(&file) {
        Ok(()) => assert!(net.params().iter().all(|w| w.is_finite())),
        Err(_) => assert!(net.params().iter().all(|w| w.is_zero())),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    load(networks::Blocks::<f32, 2>::zeroed(), bytes);
    load(networks::Angles::<f64, 2>::zeroed(), bytes);

    // Few mutations of a whole file leave its header sound, so the bytes also serve as the metadata alone.
    let header =
        serde_json::json!({ "__metadata__": { "symplecto": String::from_utf8_lossy(bytes) } }).to_string();
    load(
        networks::Blocks::<f32, 2>::zeroed(),
        &[&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat(),
    );
});
