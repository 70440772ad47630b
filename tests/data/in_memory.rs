//! `Pairs` and `Trajectories` built from states.

use std::iter::repeat;

use symplecto::data::Reader;
use symplecto::{Dataset, Pairs, State, Trajectories};

use crate::{positions, refused};

fn states(positions: impl IntoIterator<Item = impl Into<f64>>) -> Vec<State<f64, 1>> {
    positions.into_iter().map(|q| State::new([q.into()], [0.0])).collect()
}

#[test]
fn empty_unequal_or_non_finite_pairs_are_refused() {
    let good = states(0..3);
    refused(Pairs::new(&good[..0], &good[..0]), &["no samples"]);
    refused(Pairs::new(&good, &good[..2]), &["3 inputs but 2 targets"]);
    refused(Pairs::new(&states([0.0, 1.0, f64::NAN]), &good), &["input of sample 2"]);
    refused(Pairs::new(&good, &states([0.0, f64::INFINITY, 1.0])), &["target of sample 1"]);
    refused(Pairs::with_parameters(&good, &good, &[[1.0]]), &["3 inputs but 1 sets of parameters"]);
    refused(Pairs::with_parameters(&good, &good, &[[f64::NAN], [1.0], [1.0]]), &["parameter of sample 0"]);
}

#[test]
fn pairs_can_be_sliced_and_mapped() {
    let pairs = Pairs::collect(states(0..4).into_iter().zip(states(1..5))).unwrap();
    let part = pairs.slice(1..3).unwrap().map(|z| z * 2.0).unwrap();
    assert_eq!((part.inputs(), part.targets()), (&states([2, 4])[..], &states([4, 6])[..]));
    refused(pairs.slice(2..5), &["there are 4 pairs"]);
    refused(pairs.slice(4..), &["empty"]);
    refused(pairs.map(|z| z * (1.0 / (z[0] - 4.0))), &["target of sample 3"]);
}

#[test]
fn a_stride_keeps_every_state_and_a_split_every_step() {
    let data = Trajectories::new([states(0..6), states(10..13)]).unwrap();
    assert_eq!(positions(&data.stride(2).unwrap()), [vec![0, 2, 4], vec![1, 3, 5], vec![10, 12]]);
    let (first, rest) = data.split_at(3).unwrap();
    assert_eq!(positions(&first), [vec![0, 1, 2, 3], vec![10, 11, 12]]);
    assert_eq!(positions(&rest), [[3, 4, 5]]);
    refused(data.stride(0), &["at least 1"]);
    refused(data.stride(6), &["the longest trajectory has 5 steps"]);
    refused(data.split_at(5), &["one side empty"]);
    assert_eq!(positions(&data.clone().map(|z| -z).unwrap())[1], [-10, -11, -12]);
    refused(data.map(|z| z * (1.0 / (z[0] - 11.0))), &["step 1 of trajectory 1"]);
}

#[test]
fn a_stride_adds_up_only_the_time_step() {
    let data = Trajectories::with_parameters([(states(0..3), [[0.5, 7.0], [0.25, 7.0]])]).unwrap();
    refused(data.stride(2), &["step 0 of trajectory 0", "step_is_parameter"]);
    assert_eq!(data.step_is_parameter(0).unwrap().stride(2).unwrap().pairs().parameters(), [[0.75, 7.0]]);
}

#[test]
fn a_lost_particle_ends_its_trajectory() {
    let nan = f64::NAN;
    let data = Trajectories::with_parameters([
        (states([1.0, 2.0, nan, nan]), repeat([1.0])),
        (states(5..8), repeat([2.0])),
    ])
    .unwrap();
    assert_eq!((positions(&data), data.origin().lost()), (vec![vec![1, 2], vec![5, 6, 7]], 1));
    assert_eq!(data.pairs().parameters(), [[1.0], [2.0], [2.0]]);
    let orbits =
        [states([1, 2, 0, 0]), states([3, 4, 5, 5]), states([6, 6, 6]), states([7.0, 8.0, nan, 9.0, 1.0])];
    let data = Trajectories::new(orbits).unwrap();
    assert_eq!(positions(&data), [vec![1, 2], vec![3, 4], vec![6, 6, 6], vec![7, 8], vec![9, 1]]);
    assert_eq!(data.origin().lost(), 2);
    refused(Trajectories::with_parameters([(states(0..3), [[1.0], [nan]])]), &["parameter at step 1"]);
    refused(Trajectories::new([states(0..1)]), &["empty"]);
}

#[test]
fn a_dataset_finds_its_sizes_in_flat_numbers() {
    let states = Vec::from_iter((0..10_u8).map(f32::from));
    let data = Dataset::from_trajectories(1, states, &[3, 2], vec![0.5, 1.5, 2.5]).unwrap();
    let data = data.to_f64();
    assert_eq!(
        (data.len(), data.parameter_count(), Vec::from_iter(data.trajectories())),
        (3, 1, vec![0..2, 2..3])
    );
    assert_eq!([data.input(2), data.target(2), data.parameters(2)].concat(), [6.0, 7.0, 8.0, 9.0, 2.5]);
    assert!(std::ptr::eq(&*data.to_f64(), &*data));
    refused(Dataset::from_pairs(2, vec![0.0; 6], vec![0.0; 6], vec![]), &["6 numbers", "N = 2"]);
    refused(Dataset::from_pairs(0, vec![0.0; 6], vec![0.0; 6], vec![]), &["N = 0"]);
    refused(Dataset::from_pairs(1, vec![0.0; 6], vec![0.0; 6], vec![0.0; 4]), &["4 parameters", "3 steps"]);
    refused(Dataset::from_trajectories(1, vec![0.0; 6], &[2, 2], vec![]), &["do not add up"]);
}

#[test]
fn each_pair_remembers_the_line_of_its_target() {
    // Each position is the number of its line.
    let file = "id,q,p\n1,2,0\n2,3,0\n\n1,5,0\n2,6,0\n1,7,0\n2,8,0\n# remark\n1,10,0\n1,11,0\n";
    let data: Dataset = Reader::new().bytes("file", file.as_bytes()).unwrap().dataset().unwrap();
    let (first, rest) = data.split_at(1).unwrap();
    let parts =
        [data.stride(2).unwrap(), data.slice(2..5).unwrap(), first, rest, data.clone().into_pairs(), data];
    for part in parts {
        for i in 0..part.len() {
            assert_eq!(part.row(i), Some(part.target(i)[0] as usize));
        }
    }
}
