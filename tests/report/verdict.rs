use std::cell::Cell;
use std::f64::consts::PI;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::verdict::Conclusion::{CannotTell, Consistent, NotSymplectic};
use symplecto::verdict::{Cause, Shape, examine};

use crate::systems::*;

fn coupled(friction: f64) -> Rows {
    Rows::boxed(&[(-0.5, 0.5); 4], 1000, 1, &|z| henon_heiles(z, 0.5, friction))
}

fn boxes() -> [Rows; 4] {
    [
        Rows::boxed(&[(0.0, 1.0), (0.0, 1.0)], 1000, 1, &polar),
        Rows::boxed(&[(0.5, 1.5), (0.0, 1.5 * PI)], 1000, 1, &polar),
        Rows::boxed(&[(-1.0, 1.0), (-0.5, 0.5)], 1000, 1, &driven_pendulum),
        coupled(0.0),
    ]
}

fn causes(data: &Rows, angles: &[usize]) -> Vec<Cause> {
    let verdict = data.verdict(angles);
    assert_eq!(verdict.conclusion, NotSymplectic, "{verdict}");
    verdict.causes
}

#[track_caller]
fn assert_friction(causes: &[Cause], expected: f64, tolerance: f64) {
    let [Cause::Friction { rate }] = causes else { panic!("{causes:?}") };
    assert!((rate / expected - 1.0).abs() < tolerance, "{rate} for {expected}");
}

#[track_caller]
fn assert_factors(causes: &[Cause], expected: &[f64]) {
    let [Cause::UnequalFactors { factors }] = causes else { panic!("{causes:?}") };
    assert!(factors.iter().zip(expected).all(|(x, y)| (x / y - 1.0).abs() < 0.02), "{factors:?}");
}

#[test]
fn symplectic_maps_on_boxes_are_consistent() {
    for data in boxes() {
        let verdict = data.verdict(&[]);
        assert_eq!((verdict.conclusion, verdict.dimension), (Consistent, Some(data.size)), "{verdict}");
        assert!(verdict.to_string().starts_with("consistent\n") && verdict.determines_jacobians());
        assert_eq!(verdict, data.verdict(&[]));
    }
}

#[test]
fn a_stray_value_is_named_and_does_not_sway_the_verdict() {
    assert_eq!(coupled(0.0).verdict(&[]).stray, None);
    for (column, value) in [(1, -999.0), (6, 1e30)] {
        let mut data = coupled(0.0);
        data.rows[500][column] = value;
        let verdict = data.verdict(&[]);
        assert_eq!((verdict.conclusion, verdict.stray), (Consistent, Some(500)), "{verdict}");
        assert!(verdict.to_string().contains("\nPair 500,"));
    }
}

#[test]
fn noise_of_five_percent_raises_no_alarm() {
    for data in boxes() {
        assert_eq!(data.clone().noisy(0.0, 0.05).verdict(&[]).conclusion, Consistent);
        assert_ne!(data.noisy(0.05, 0.05).verdict(&[]).conclusion, NotSymplectic);
    }
}

#[test]
fn noise_in_the_inputs_is_not_taken_for_friction() {
    let turn = Rows::boxed(&[(-1.0, 1.0); 2], 4000, 1, &|z| vec![z[1], -z[0]]);
    for noise in [0.1, 0.3, 1.0] {
        assert_ne!(turn.clone().noisy(noise, 0.0).verdict(&[]).conclusion, NotSymplectic, "{noise}");
    }
}

#[test]
fn each_fault_is_named_alone() {
    for noise in [0.0, 0.01] {
        let seen = |change: Map| causes(&coupled(0.0).seen_as(change).noisy(0.0, noise), &[]);
        assert_friction(&causes(&coupled(0.2).noisy(0.0, noise), &[]), 0.1, 0.03);
        assert_eq!(seen(&|z| vec![z[0], z[2], z[1], z[3]]), [Cause::Interleaved]);
        assert_factors(&seen(&|z| vec![z[0], z[1], z[2] / 2.0, z[3] / 5.0]), &[1.0, 2.5]);
        assert_factors(&seen(&|z| vec![z[0], z[1] * 1e3, z[2], z[3] * 1e3]), &[1.0, 1e-6]);
    }
    let varying_inertia = coupled(0.0).seen_as(&|z| vec![z[0], z[1], z[2] * (1.0 + z[0]), z[3]]);
    assert_eq!(causes(&varying_inertia, &[]), [Cause::Coordinates]);
}

#[test]
fn faults_together_are_all_named() {
    let found = causes(&coupled(0.2).seen_as(&|z| vec![z[0], z[2], z[1], z[3] / 3.0]), &[]);
    assert_eq!(found[0], Cause::Interleaved);
    assert_factors(&found[1..2], &[1.0, 3.0]);
    assert_friction(&found[2..], 0.1, 0.01);
}

#[test]
fn an_uncoupled_plane_neither_hides_a_fault_nor_takes_the_blame() {
    let beside = |friction: f64| {
        Rows::boxed(&[(-0.5, 0.5); 6], 1000, 1, &|z| {
            let a = henon_heiles(&[z[0], z[1], z[3], z[4]], 0.5, 0.0);
            let b = pendulum(&[z[2], z[5]], 0.7, friction);
            vec![a[0], a[1], b[0], a[2], a[3], b[1]]
        })
    };
    assert!(matches!(causes(&beside(0.2), &[])[..], [Cause::Friction { .. }]));
    assert_factors(
        &causes(&beside(0.0).seen_as(&|z| vec![z[0], z[1], z[2], z[3], z[4] / 2.0, z[5]]), &[]),
        &[1.0, 2.0],
    );
}

#[test]
fn units_and_offsets_change_nothing() {
    let change: Map = &|z| vec![1e11 * (z[0] + 300.0), 1e-3 * z[1], 1e-7 * z[2], 1e7 * (z[3] - 50.0)];
    assert_eq!(coupled(0.0).seen_as(change).verdict(&[]).conclusion, Consistent);
    assert_friction(&causes(&coupled(0.2).seen_as(change), &[]), 0.1, 0.01);
}

#[test]
fn weak_friction_adds_up_along_a_noisy_orbit() {
    let orbit = Rows::orbits(&[vec![1.5, 0.0]], 4000, &|z| pendulum(z, 0.06, 0.008)).noisy(0.005, 0.005);
    assert_friction(&causes(&orbit, &[]), 0.06 * 0.008, 0.25);
}

#[test]
fn friction_is_named_on_a_surface_too() {
    let slice = [(-0.5, 0.5), (-0.5, 0.5), (-0.5, 0.5), (0.2, 0.2)];
    assert_friction(&causes(&Rows::boxed(&slice, 1000, 1, &|z| henon_heiles(z, 0.5, 0.2)), &[]), 0.1, 0.01);
}

#[test]
fn ten_short_orbits_are_enough_to_judge() {
    let starts: Vec<_> =
        coupled(0.0).rows[..10].iter().map(|row| row[..4].iter().map(|x| x / 2.0).collect()).collect();
    let orbits = Rows::orbits(&starts, 100, &|z| henon_heiles(z, 0.1, 0.0));
    assert_eq!(orbits.verdict(&[]).conclusion, Consistent);
    assert_factors(&causes(&orbits.seen_as(&|z| vec![z[0], z[1], z[2], z[3] / 2.0]), &[]), &[1.0, 2.0]);
}

#[test]
fn a_defect_that_varies_over_nested_orbits_is_found() {
    // Field lines keep an area whose density varies, here by 3% over the data.
    let starts: Vec<_> = (1..=40).map(|i| vec![0.05 * f64::from(i), 0.0]).collect();
    let lines = Rows::orbits(&starts, 50, &|z| pendulum(z, 2.0, 0.0));
    assert_eq!(
        causes(&lines.seen_as(&|z| vec![z[0], z[1] * (1.0 + 0.015 * z[0])]), &[]),
        [Cause::Coordinates]
    );
}

#[test]
fn thin_data_give_no_factors() {
    let slice = [(-0.5, 0.5), (-0.5, 0.5), (-0.5, 0.5), (0.2, 0.2)];
    let data = Rows::boxed(&slice, 1000, 1, &|z| henon_heiles(z, 0.5, 0.0));
    let found = causes(&data.seen_as(&|z| vec![z[0], z[1], z[2], z[3] / 5.0]), &[]);
    assert!(
        found == [Cause::UnequalFactors { factors: Vec::new() }] && found[0].cure().contains("too thin"),
        "{found:?}"
    );
}

#[test]
fn families_with_wrapped_angles_are_judged() {
    let family = |retained| {
        Rows::boxed(&[(-PI, PI), (-PI, PI), (0.2, 1.2)], 1000, 1, &|z| standard(z, z[2], retained))
    };
    assert_eq!(family(1.0).verdict(&[0]).conclusion, Consistent);
    assert_friction(&causes(&family(0.95), &[0]), -(0.95_f64.ln()), 0.02);
}

#[test]
fn one_orbit_is_reported() {
    let planet = Rows::orbits(&[vec![1.0, 0.0, 0.1, 0.0, 1.1, 0.2]], 500, &kepler).verdict(&[]);
    assert_eq!((planet.conclusion, planet.dimension, planet.one_orbit), (CannotTell, Some(1), true));
    assert!(planet.to_string().contains("one orbit, and fill 1 of 6 dimensions: Jacobians and neighbouring"));

    let arc = Rows::orbits(&[vec![1.0, 0.0]], 40, &|z| pendulum(z, 0.1, 0.0));
    let near_separatrix = Rows::orbits(&[vec![3.1, 0.0]], 1000, &|z| pendulum(z, 0.3, 0.0));
    let chaotic = Rows::orbits(&[vec![0.0, -0.2, 0.5, 0.0]], 1000, &|z| henon_heiles(z, 2.0, 0.0));
    for (mut shuffled, filled) in [(arc, "1 of 2"), (near_separatrix, "1 of 2"), (chaotic, "3 of 4")] {
        shuffled.rows.reverse();
        let verdict = shuffled.verdict(&[]).to_string();
        assert!(verdict.contains(&format!("fill only {filled} dimensions")), "{verdict}");
    }

    let start = (0..24).map(|i| 0.5 * f64::from(i * i).sin()).collect();
    let long = Rows::orbits(&[start], 2000, &|z| lattice(z, 0.5, 0.0)).verdict(&[]);
    assert!(long.conclusion == CannotTell && long.to_string().contains("not determined"), "{long}");
}

#[test]
fn degenerate_data_cannot_be_told() {
    let with_zeros = |z: &[f64]| pendulum(&[z[0], z[2]], 0.5, 0.0).iter().flat_map(|&x| [x, 0.0]).collect();
    let flat =
        Rows::boxed(&[(-1.0, 1.0), (0.0, 0.0), (-1.0, 1.0), (0.0, 0.0)], 500, 1, &with_zeros).verdict(&[]);
    assert_eq!((flat.conclusion, flat.dimension), (CannotTell, Some(2)));
    for count in [0, 1, 2, 5, 29] {
        let mut few = coupled(0.2);
        few.rows.truncate(count);
        few.rows = few.rows.iter().cycle().take(50 * count).cloned().collect();
        assert_eq!(few.verdict(&[]).conclusion, CannotTell);
    }
    for scale in [0.0, 1e-300, 1e300, f64::NAN] {
        let extreme = coupled(0.0).seen_as(&|z| z.iter().map(|x| x * scale).collect());
        assert_eq!(extreme.verdict(&[]).conclusion, CannotTell);
    }
}

#[test]
fn fifty_planes_are_judged() {
    let chain = |friction| Rows::boxed(&[(-0.3, 0.3); 100], 2000, 1, &|z| lattice(z, 0.5, friction));
    assert_eq!(chain(0.0).verdict(&[]).conclusion, Consistent);
    assert_friction(&causes(&chain(0.1), &[]), 0.05, 0.05);
}

#[test]
fn of_a_billion_pairs_only_a_few_are_read() {
    let reads = Cell::new(0);
    let shape = Shape { pairs: 1 << 30, planes: 1, parameters: 0, angles: &[] };
    let verdict = examine(shape, &|i, row| {
        reads.set(reads.get() + 1);
        let z = [(i >> 15) as f64 / 32768.0, (i % 32768) as f64 / 32768.0];
        row.copy_from_slice(&[&z[..], &pendulum(&z, 1.0, 0.0)].concat());
    });
    assert!(verdict.conclusion == Consistent && reads.get() < 20_000, "{verdict} after {reads:?}");
}

/// Boxes, a few orbits or tight bunches, of smooth, chaotic and kinked maps, with noise on either side. Each is
/// judged as it is, with friction, and in coordinates that are not canonical.
#[test]
fn data_of_any_shape_raise_an_alarm_only_if_faulty() {
    let cases = std::env::var("VERDICT_CASES").map_or(400, |cases| cases.parse().unwrap());
    let (mut consistent, mut alarms, mut detected) = (0, Vec::new(), [[0; 2]; 2]);
    for seed in 0..cases {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut between = |low: f64, high: f64| low * (high / low).powf(rng.random());
        let (time, reach, bunch) = (between(0.01, 15.0), between(0.03, 3.0), between(1e-4, 0.3));
        let (pairs, groups) = (between(10.0, 2000.0) as usize, between(1.0, 30.0) as usize);
        let kinked = |z: &[f64]| {
            let p = z[1] - time * z[0].clamp(-0.3, 0.3);
            vec![z[0] + 0.3 * p, p]
        };
        let maps: [(Map, usize, &[usize]); 6] = [
            (&|z| pendulum(z, time, 0.0), 2, &[]),
            (&|z| standard(z, time.sqrt(), 1.0), 2, &[0]),
            (&driven_pendulum, 2, &[]),
            (&kinked, 2, &[]),
            (&|z| lattice(z, time, 0.0), 4, &[]),
            (&|z| lattice(z, time, 0.0), 6, &[]),
        ];
        let (map, size, angles) = maps[rng.random_range(0..maps.len())];
        let (shape, sides) = (rng.random_range(0..3), rng.random_range(0..3));
        let noise = [0.0, 0.0, 1e-4, 0.01, 0.05, 0.2][rng.random_range(0..6)];
        let mut near = |centre: &[f64], radius: f64| -> Vec<f64> {
            centre.iter().map(|x| x + radius * rng.random_range(-1.0..1.0)).collect()
        };
        let centres: Vec<_> = (0..groups).map(|_| near(&vec![0.0; size], reach)).collect();
        let data = match shape {
            0 => Rows::boxed(&vec![(-reach, reach); size], pairs, seed, map),
            1 => Rows::orbits(&centres, pairs / groups + 1, map),
            _ => Rows::orbits(
                &(0..pairs).map(|i| near(&centres[i % groups], bunch * reach)).collect::<Vec<_>>(),
                1,
                map,
            ),
        };
        let (inputs, targets) = [(0.0, noise), (noise, noise), (noise, 0.0)][sides];
        let verdict = data.clone().noisy(inputs, targets).verdict(angles);
        let mut damped = data.clone();
        damped.rows.iter_mut().for_each(|row| row[size + size / 2..].iter_mut().for_each(|p| *p *= 0.9));
        let inertia =
            |z: &[f64], i: usize| if i == size / 2 { 1.0 + 0.3 * (z[0] / reach.min(1.0)).sin() } else { 1.0 };
        let velocities = data.seen_as(&|z| (0..size).map(|i| z[i] / inertia(z, i)).collect());
        for (count, faulty) in detected.iter_mut().zip([damped, velocities]) {
            let is_found = faulty.noisy(inputs, targets).verdict(angles).conclusion == NotSymplectic;
            count[usize::from(verdict.conclusion == Consistent)] += u64::from(is_found);
        }
        match verdict.conclusion {
            Consistent => consistent += 1,
            NotSymplectic => alarms.push(format!("seed {seed}, {pairs} pairs in {groups} groups of shape {shape}, noise {inputs} and {targets}: {verdict:?}")),
            CannotTell => {}
        }
    }
    println!("{consistent} consistent and {} alarms in {cases} cases", alarms.len());
    let [friction, coordinates] = detected;
    println!(
        "found where sound data are not, and are, consistent: friction {friction:?}, coordinates {coordinates:?}"
    );
    assert!(100 * friction[1] > 80 * consistent && 100 * coordinates[1] > 50 * consistent);
    assert!(alarms.is_empty(), "{alarms:#?}");
    assert!(4 * consistent > cases, "only {consistent} are consistent");
}
