//! No data file panics a reader, and what a reader accepts is sound.
#![no_main]

use symplecto::data::Reader;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let readers = [
        Reader::new(),
        Reader::new().state([0], [1]).time(2).angles([0]).blocks().trajectory_axis(1),
        Reader::new().columns(["x", "px", "s"]).only("s", 1).only("axis2", 0).trajectory_axis(0),
    ];
    for reader in readers {
        let table = || reader.bytes("file", file);
        if let Ok(pairs) = table().and_then(|table| table.pairs::<f32, 1, 1>()) {
            assert!(pairs.parameters().iter().all(|mu| mu[0].is_finite()));
        }
        let Ok(data) = table().and_then(|table| table.dataset::<f64>()) else { continue };
        assert!(data.len() > 0 && data.trajectories().all(|steps| !steps.is_empty()));
        for i in 0..data.len() {
            assert!(data.input(i).iter().chain(data.target(i)).all(|x| x.is_finite()));
            assert!(data.row(i).is_some());
        }
        let _ = (data.stride(2), data.split_at(1));
        assert_eq!(data.clone().into_pairs().len(), data.len());
    }
});
