//! From any bytes to a running map: as a weight file, as a file's formula, and as a definition. A network that results
//! answers every call, and its own file loads as the same network.
//!
//! `cargo fuzz run dynamic corpus/dynamic ../tests/weights -- -dict=fuzz/formula.dict`
#![no_main]

use symplecto::prelude::*;

fn run<T: Real>(net: &DynNetwork<T>) {
    let bytes = net.to_bytes(None);
    if let Ok(bytes) = bytes {
        assert_eq!(&DynNetwork::from_bytes(&bytes).unwrap().0, net);
    }
    net.to_rust("Net");
    // A power may apply a billion blocks, which is right but slow.
    let mut powers = net.formula().split(['^', ';']).skip(1).map(|rest| {
        let digits = rest.trim_start_matches([' ', '-']).split(|c: char| !c.is_ascii_digit()).next();
        digits.and_then(|digits| digits.parse().ok()).unwrap_or(1u64).max(1)
    });
    if powers.try_fold(1u64, u64::checked_mul).is_none_or(|steps| steps > 200) {
        return;
    }
    let (parameters, width) = (vec![T::of(0.3); net.parameters().len()], 2 * net.planes());
    let (map, mut states) = (net.at(&parameters), vec![T::of(0.1); 75 * width]);
    let z = &states[..width].to_vec();
    map.inverse(&map.forward(z));
    map.advance(&mut states, 1);
    map.jacobian(z);
    map.pullback(z, z, &mut net.zeroed());
    if let Ok(twice) = net.then(net) {
        assert_eq!(twice.params().len(), 2 * net.params().len());
        twice.at(&parameters).forward(z);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok((net, _)) = DynNetwork::<f64>::from_bytes(bytes) {
        run(&net);
    }
    // Few mutations of a whole file leave its header sound, so the bytes also serve as the formula alone.
    let (text, planes) = (String::from_utf8_lossy(bytes), 1 + bytes.len() % 3);
    let lines = format!("version: 1\nN: {planes}\nformula: {text}");
    let header = serde_json::json!({ "__metadata__": { "symplecto": lines } }).to_string();
    let file = [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
    if let Ok((net, _)) = DynNetwork::<f64>::from_bytes(&file) {
        run(&net);
    }
    // Seeding very many weights is right but slow.
    if text.split(|c: char| !c.is_ascii_digit() && !"e_*".contains(c)).all(|number| number.len() < 3)
        && let Ok(net) = DynNetwork::<f32>::new(&text, planes, 0)
    {
        run(&net);
    }
});
