use symplecto::prelude::*;
use symplecto::{Dataset, fit::Grade, fit::Record};

use crate::{assert_close, random};

const DEFINITION: &str = "#[angles(q1)] (h) = qSh(h * K) o pSh(h * V) where K: quad, V: mlp(4)";

symplectonet! {
    #[angles(q1)]
    struct Net(h) = qSh(h * K) o pSh(h * V) where K: quad, V: mlp(4);
}

/// Steps of the standard map with a kick that depends on h, with the angle wrapped.
fn pairs() -> Pairs<f64, 1, 1> {
    let truth = DynNetwork::new(
        "#[angles(q1)] (h) = qSh(h * K) o pSh(h * V) where K: each(|p| p^2 / 2), V: each(|x| cos(x))",
        1,
        0,
    )
    .unwrap();
    let (mut inputs, mut targets, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for row in random(3 * 300, 1.0, 1).chunks(3) {
        let (mut z, h) = (State::new([3.1 * row[0]], [row[1]]), [0.3 + 0.1 * row[2]]);
        inputs.push(z);
        truth.at(&h).advance(z.as_mut_slice(), 1);
        targets.push(z);
        steps.push(h);
    }
    Pairs::from_vecs(inputs, targets, steps).unwrap()
}

#[test]
fn adamax_takes_the_macros_steps() {
    let (data, adamax) = (pairs(), Adamax::new(0.01).epochs(5).minibatches(70, 3).freeze(&["V.0.bias"]));
    let (mut net, mut twin) = (DynNetwork::new(DEFINITION, 1, 2).unwrap(), Net::new(2));
    let (ours, theirs) =
        (adamax.train(&mut net, data.dataset()).unwrap(), adamax.train(&mut twin, &data).unwrap());
    assert!(ours.loss < ours.losses[0]);
    assert_close("the losses", &theirs.losses, &ours.losses);
    assert!(net.params().iter().zip(twin.params()).all(|(a, b)| (a - b).abs() < 1e-8));
}

#[test]
fn trajectories_count_as_their_pairs_and_other_sizes_are_refused() {
    let mut net = crate::scrambled("qSh(F)", 1, 0);
    let data = Dataset::from_trajectories(1, random(20, 1.0, 1), &[4, 6], Vec::new()).unwrap();
    assert_eq!(net.loss_gradient(&data), net.loss_gradient(&data.clone().into_pairs()));
    let error = Adamax::new(0.1).train(&mut net, pairs().dataset()).unwrap_err();
    assert_eq!(error.to_string(), "the data's set of parameters has 1 elements, but needs 0");
}

#[test]
fn a_fitted_maps_file_tells_when_a_particle_leaves_its_region() {
    let (mut net, file) =
        (DynNetwork::new(DEFINITION, 1, 0).unwrap(), tempfile::NamedTempFile::new().unwrap());
    let report = net.fit(pairs().dataset()).unwrap();
    net.save_with_record(&file, &report.record()).unwrap();

    let (loaded, record) = DynNetwork::<f64>::load_with_record(&file).unwrap();
    let record: Record = serde_json::from_value(record.unwrap()).unwrap();
    assert!(record == report.record() && record.grade == Grade::Holds && loaded == net);
    // The second particle falls from the top, and gains twice the momentum that the data have.
    let (mut states, mut lost) = ([0.1, 0.0, 3.0, 0.0, 0.0, 9.0], [None; 3]);
    loaded.at(&[0.3]).track(&mut states, 100, |z| record.region.contains_slice(z), &mut lost);
    assert!(matches!(lost, [None, Some(2..), Some(0)]), "{lost:?}");
}
