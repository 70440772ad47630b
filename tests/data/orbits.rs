//! Rows become the right steps, or an error: ids, lost particles, times and angles.

use std::f64::consts::{PI, TAU};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::data::Reader;

use crate::{noted, numbers, read, read_with, refused};

fn timed(times: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    times.into_iter().fold("t,q,p\n".into(), |file, t| file + &format!("{t},1,2\n"))
}

#[test]
fn trajectories_are_told_apart_in_every_layout() {
    let expected = [vec![1., 2., 3., 4., 5., 6.], vec![7., 8., 9., 10.]];
    let files = [
        "id,q,p\n5,1,2\n5.0,3,4\n5,5,6\n2,7,8\n2,9,10\n",
        "turn,particle,q,p\n0,a,1,2\n0,b,7,8\n1,b,9,10\n1,a,3,4\n2,a,5,6\n",
        "t,q,p\n0,1,2\n1,3,4\n2,5,6\n0,7,8\n1,9,10\n",
        ",q,p\n0,1,2\n1,3,4\n2,5,6\n0,7,8\n1,9,10\n",
    ];
    for file in files {
        assert_eq!(numbers(&read::<1>(file).unwrap()), expected, "{file}");
    }
    let blocks = read_with::<1, 0>(&Reader::new().blocks(), "1 2\n3 4\n5 6\n\n\n7 8\n9 10\n").unwrap();
    assert_eq!(numbers(&blocks), expected);
    let pairs = blocks.pairs();
    assert_eq!(pairs.inputs().iter().map(|z| z[0]).collect::<Vec<_>>(), [1., 3., 7.]);
    assert_eq!(pairs.targets().iter().map(|z| z[0]).collect::<Vec<_>>(), [3., 5., 9.]);
}

#[test]
fn rows_interleaved_at_random_come_back_in_order() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut file, mut expected) = (String::from("id,turn,q,p,mu\n"), vec![Vec::new(); 7]);
    for row in 0..500 {
        let id = if row < 7 { row } else { rng.random_range(0..7) };
        file += &format!("{id},{},{row},{id},{row}\n", expected[id].len() / 2);
        expected[id].extend([row as f64, id as f64]);
    }
    let data = read_with::<1, 1>(&Reader::new(), &file).unwrap();
    assert_eq!(numbers(&data), expected);
    assert!(data.iter().all(|orbit| orbit.states.iter().zip(orbit.parameters).all(|(z, mu)| z[0] == mu[0])));
    let holed = read::<1>(file.replace(",250,", ",nan,")).unwrap();
    assert_eq!(holed.steps(), data.steps() - 2);
    noted(&holed, "touch them: 1, at line 252.");
}

#[test]
fn a_join_between_trajectories_never_becomes_a_pair() {
    let rows =
        |label: &str, from: i32| (from..from + 10).map(|q| format!("{label}{q},0\n")).collect::<String>();
    refused(
        read::<1>(format!("bunch,q,p\n{}{}", rows("a,", 0), rows("b,", 0))),
        &["line 12, column 1 (bunch)", "Reader::id"],
    );
    refused(read::<1>(format!("q,p\n{}\n{}", rows("", 0), rows("", 50))), &["line 13", "Reader::blocks"]);
    refused(read::<1>(timed([0, 0, 1, 1])), &["line 3, column 1 (t)", "not forward", "Reader::id"]);
    refused(read::<1>("id,q,p\nann,1,2\nAnn,3,4\nann,5,6\n"), &["line 3, column 1 (id)", "spelling"]);
    refused(read::<1>(timed([0, 1, 3, 2, 4])), &["line 5", "from 3 to 2"]);
    assert_eq!(read::<1>(",q,p\n0,1,2\n1,1,2\n2,1,2\n5,1,2\n").unwrap().steps(), 2);
}

#[test]
fn nan_to_the_end_is_a_lost_particle() {
    let file = "id,t,q,p\n1,0,1,2\n2,0,7,8\n3,0,0,0\n1,1,3,4\n2,1,9,10\n3,1,NaN,NaN\n1,2,5,6\n2,2,-nan,1\n2,nan,nan,nan\n";
    let data = read::<1>(file).unwrap();
    assert_eq!(numbers(&data), [vec![1., 2., 3., 4., 5., 6.], vec![7., 8., 9., 10.]]);
    assert_eq!(data.origin().lost(), 2);
    assert!(
        data.origin()
            .to_string()
            .contains("lost particles: 2.\nTrajectories left out because they have no complete step: 1.")
    );
}

#[test]
fn times_rounded_in_print_are_even() {
    let prints: [fn(f64) -> String; 6] = [
        |t| format!("{t}"),
        |t| format!("{t:.2}"),
        |t| format!("{t:.4}"),
        |t| format!("{t:.4e}"),
        |t| format!("{}", t as f32),
        |t| format!("{:.18e}", f64::from(t as f32)),
    ];
    for (form, print) in prints.iter().enumerate() {
        for (start, h) in [
            (0.0, 1.0 / 30.0),
            (0.0, 1.0 / 60.0),
            (0.0, 0.01),
            (-7.3, TAU / 100.0),
            (12.345, 1.0 / 3.0),
            (0.0, 0.125),
        ] {
            let time = |i: i32| print(start + f64::from(i) * h);
            let data =
                read::<1>(timed((0..900).map(time))).unwrap_or_else(|error| panic!("{form}, {h}: {error}"));
            assert!((data.origin().time_step().unwrap() / h - 1.0).abs() < 1e-3);
            assert_eq!(data.steps(), 899);
            let data = read::<1>(timed((0..900).filter(|&i| i != 500).map(time))).unwrap();
            assert_eq!(
                data.iter().map(|orbit| orbit.states.len()).collect::<Vec<_>>(),
                [500, 399],
                "{form}, {h}"
            );
        }
    }
    let summed = (0..5000).scan(0.0_f32, |t, _| Some(std::mem::replace(t, *t + 0.01)));
    assert_eq!(read::<1>(timed(summed)).unwrap().steps(), 4999);
    assert_eq!(read::<1>(timed((0..900).map(|i| 1.7e9 + f64::from(i) * 0.01))).unwrap().steps(), 899);
}

#[test]
fn uneven_steps_need_a_family() {
    refused(read::<1>(timed([0.0, 0.12, 0.22, 0.32])), &["line 3", "takes 0.12 where others take 0.1"]);
    refused(read::<1>(timed([0.0, 0.5, 1.0, 1.6, 2.1])), &["line 5"]);
    refused(read::<1>(timed([0.0, 0.1, 0.2003, 0.3, 0.4])), &["line 4"]);
    refused(read::<1>("id,t,q,p\n1,0,0,0\n1,1,0,0\n1,2,0,0\n2,0,1,0\n2,2,1,0\n2,4,1,0\n"), &["line 6"]);
    let data = read_with::<1, 1>(&Reader::new(), timed([0.0, 0.5, 0.75, 2.0])).unwrap();
    assert_eq!(data.get(0).unwrap().parameters, [[0.5], [0.25], [1.25]]);
    let strided: Vec<_> = data.stride(2).unwrap().iter().map(|orbit| orbit.parameters.to_vec()).collect();
    assert_eq!(strided, [[[0.75]], [[1.5]]]);

    for file in
        ["dt,q,p,Q,P\n0.5,1,2,3,4\n0.75,1,2,3,4\n", "t,t_next,q,p,Q,P\n1,1.5,1,2,3,4\n0,0.75,1,2,3,4\n"]
    {
        let table = || Reader::new().bytes("", file.as_bytes()).unwrap();
        refused(table().pairs::<f64, 1, 0>(), &["line 3", "takes 0.75"]);
        assert_eq!(table().pairs::<f64, 1, 1>().unwrap().parameters(), [[0.5], [0.75]]);
    }
}

#[test]
fn a_declared_step_serves_as_the_parameter_and_must_agree_with_times() {
    let reader = Reader::new().time_step(0.25);
    assert_eq!(read_with::<1, 1>(&reader, "1 2\n3 4\n").unwrap().get(0).unwrap().parameters, [[0.25]]);
    refused(read_with::<1, 0>(&reader, timed([0, 1, 2])), &["the time step is 1, but 0.25 was declared"]);
    refused(read_with::<1, 1>(&Reader::new().parameters(["h"]), "1 2\n3 4\n"), &["there are no times"]);
}

#[test]
fn an_angle_that_wraps_must_be_declared() {
    let file = |theta: &dyn Fn(f64) -> f64| {
        (0..400).fold(String::from("theta,omega\n"), |file, i| file + &format!("{:.4},1\n", theta(i.into())))
    };
    let (slow, fast) = (file(&|i| (0.1 * i + PI) % TAU - PI), file(&|i| 2.5 * i % TAU));
    refused(read::<1>(&slow), &["line 34, column 1 (theta)", "Reader::angles([\"theta\"])", "#[angles(q1)]"]);
    refused(read::<1>(&fast), &["line 5", "Reader::angles"]);
    refused(read::<1>(file(&|i| 7.0 * i % 360.0)), &["period 360", "radians"]);
    let declared = read_with::<1, 0>(&Reader::new().angles(["theta"]), &fast).unwrap();
    assert_eq!((declared.origin().angles(), declared.states()[3][0]), (&[0][..], 1.2168));
    assert!(read_with::<1, 0>(&Reader::new().continuous(["theta"]), &fast).is_ok());
    refused(read_with::<1, 0>(&Reader::new().angles(["omega"]), &fast), &["only a position"]);

    let degrees = "theta [deg],omega\n10,1\n20,1\n";
    refused(
        read_with::<1, 0>(&Reader::new().angles([0]), degrees),
        &["column 1 (theta [deg])", "in degrees"],
    );

    for header in ["theta_mrad,omega", "theta (rev),omega", "theta/°,omega", "theta,omega\ngrad,1/s"] {
        refused(
            read_with::<1, 0>(&Reader::new().angles([0]), format!("{header}\n1,1\n2,1\n")),
            &["to radians"],
        );
    }
    for header in ["theta_rad,omega", "Angle (Radians),omega", "q[0],p[0]", "theta,omega\n[rad],1/s"] {
        assert!(
            read_with::<1, 0>(&Reader::new().angles([0]), format!("{header}\n1,1\n2,1\n")).is_ok(),
            "{header}"
        );
    }

    for amplitude in [1.0, 2.5, 2.9, 3.5, 100.0, 150.0] {
        for tune in [0.01, 0.21, 0.31, 0.47, 0.499] {
            let swings = read::<1>(file(&|i| amplitude * (TAU * tune * i).cos()));
            assert!(swings.is_ok(), "{amplitude}, {tune}: {swings:?}");
        }
    }
    assert!(read::<1>(file(&|i| 4.0 * i)).is_ok());
}

#[test]
fn wrapped_pairs_of_the_standard_map_must_be_declared() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut file = String::from("q,p,Q,P\n");
    for _ in 0..300 {
        let (q, p): (f64, f64) = (rng.random_range(0.0..TAU), rng.random_range(-PI..PI));
        file += &format!("{q},{p},{},{}\n", (q + p + q.sin()).rem_euclid(TAU), p + q.sin());
    }
    let pairs = |reader: Reader| reader.bytes("", file.as_bytes()).unwrap().pairs::<f64, 1, 0>();
    refused(pairs(Reader::new()), &["column 3 (Q)", "Reader::angles([\"q\"])"]);
    assert_eq!(pairs(Reader::new().angles(["q"])).unwrap().len(), 300);
}
