//! What `fit` reads, and what it says.

use crate::{Place, kick, pairs};

#[test]
fn the_readme_fits_its_file_without_options() {
    let place = Place::new();
    place.write("pendulum.csv", include_str!("../../../examples/data/pendulum.csv"));
    let run =
        place.run("fit pendulum.csv --first 30 --out map").ok().says("\n\nmap: holds\n").says("\nverdict: ");
    assert!(run.number("test mse:") < 1e-9 && run.number("validation mse:") < 1e-9, "{}", run.out);
    // Small swings turn by a quarter of a radian in each step.
    let shown = place.run("show map").ok().says("time step: 0.25");
    assert!((shown.number("tunes:") * std::f64::consts::TAU - 0.25).abs() < 1e-3, "{}", shown.out);
}

#[test]
fn a_map_that_does_not_hold_exits_with_3_and_is_saved() {
    let place = Place::new();
    let run = place.run_with_network("fit pairs.csv --out map", "qSh(F) where F: quad");
    assert_eq!(run.says("map: does not hold").code, Some(3));
    place.run("show map").ok().says("map: does not hold");
}

#[test]
fn a_test_file_keeps_its_own_header() {
    let place = Place::new();
    let backward = |z, _| [z, kick(z, 0.5)].concat().into_iter().rev().collect();
    place.write("letters.csv", &place.read("pairs.csv").replace("x,px,x_next,px_next", "a,b,c,d"));
    place.write("bare.csv", &place.read("pairs.csv").replace("x,px,x_next,px_next\n", ""));
    place.write("own.csv", &pairs("p_next,q_next,p,q", backward));
    place.write("reordered.csv", &pairs("d,c,b,a", backward));
    for (training, test) in
        [("bare", "own"), ("letters", "own"), ("letters", "reordered"), ("letters", "bare")]
    {
        let run = place.run(&format!(
            "fit {training}.csv --test {test}.csv --columns x,px,x_next,px_next --network NETWORK"
        ));
        assert!(run.ok().number("test mse:") < 1e-16, "{training}, {test}");
    }
    place.write("wide.csv", "y,z,py,pz\n1,2,3,4\n5,6,7,8\n");
    place.run("fit pairs.csv --test wide.csv").fails("N = 2");
}

#[test]
fn only_picks_a_station_and_stride_a_longer_step() {
    let place = Place::new();
    let mut file = String::from("id,turn,x,px,s\n");
    for id in 1..9 {
        let mut z = [0.1 * f64::from(id), 0.0];
        for turn in 0..40 {
            file +=
                &format!("{id},{turn},{},{},0\n{id},{turn},{},{},7\n", z[0], z[1], 2.0 * z[0], z[1] / 2.0);
            z = kick(z, 0.5);
        }
    }
    place.write("ring.csv", &file);
    place.run("fit ring.csv").fails("--only s=7");
    assert!(place.run("fit ring.csv --only s=7 --network NETWORK").ok().number("validation mse:") < 1e-16);
    let twice = "A^2 where A = qSh(F) o pSh(G), F: quad, G: poly(4)";
    assert!(
        place
            .run_with_network("fit ring.csv --only s=0 --stride 2 --first 30", twice)
            .ok()
            .number("test mse:")
            < 1e-16
    );
    place.run("fit pairs.csv --stride 2").fails("pairs, not trajectories");
}

#[test]
fn a_family_takes_its_parameters_from_columns() {
    let place = Place::new();
    let row = |z: [f64; 2], i: usize| {
        let k = 0.3 + 0.1 * (i % 4) as f64;
        [&[k][..], &z, &kick(z, k)].concat()
    };
    place.write("family.csv", &pairs("strength,x,px,x_next,px_next", row));
    let family = "(k) = qSh(F) o pSh(G) where F: quad, G: poly(4; given = [k])";
    place.run_with_network("fit family.csv", family).fails("no column is named k");
    place.run_with_network("fit family.csv --parameters strength --out map", family).ok();

    place.write("starts.csv", "x,px,strength\n0.5,0,0.45\n0.5,0,0.9\n");
    let rows = crate::track::rows(
        &place.run("track map starts.csv --steps 1").ok().says("particle 1 at step 0").out,
    );
    let given = crate::track::rows(&place.run("track map starts.csv --steps 1 --at k=0.35").ok().out);
    for (row, k) in [(&rows[2], 0.45), (&rows[3], 0.9), (&given[3], 0.35)] {
        assert!(row[3] == k && (row[5] - kick([0.5, 0.0], k)[1]).abs() < 1e-7, "{row:?}");
    }
    place.run("track map pairs.csv --steps 1").fails("--at k=VALUE");
    place.run("show map").ok().says("--at k=");
    assert!(
        (place.run("show map --at k=0.4").ok().number("tunes:") * std::f64::consts::TAU - 0.8_f64.acos())
            .abs()
            < 1e-5
    );

    place.run("fit family.csv --parameters strength --out chosen").ok();
    place.run("show chosen").says("given = [strength]");
}

#[test]
fn angles_are_declared_by_the_option_or_by_the_network() {
    let place = Place::new();
    let standard = |[q, p]: [f64; 2], _| {
        let (q, next) = (3.1 * q, p - 0.5 * (3.1 * q).sin());
        vec![q, p, (q + next).sin().atan2((q + next).cos()), next]
    };
    place.write("rotor.csv", &pairs("q,p,q_next,p_next", standard));
    let network = "qSh(F) o pSh(G) where F: quad, G: each(|x| a * cos(x); a = 0.1)";
    place.run_with_network("fit rotor.csv", network).fails("--angles q");
    for (option, attribute) in [("--angles q", ""), ("", "#[angles(q1)]"), ("--angles 0", "#[angles(q1)]")] {
        let run = place.run_with_network(
            &format!("fit rotor.csv --test rotor.csv {option}"),
            &format!("{attribute} {network}"),
        );
        assert!(run.ok().number("test mse:") < 1e-16);
    }
}

#[test]
fn a_mistake_in_the_network_has_its_caret() {
    Place::new().run_with_network("fit pairs.csv", "qSh(F) o pSh(G) where F: quad, G: pol(4)").fails("^^^");
}

#[test]
fn a_glitch_in_the_test_data_is_named_and_left_out_of_a_second_figure() {
    let place = Place::new();
    for (glitch, mse) in [(30.0, 1e3..1e6), (1e200, f64::MAX..f64::INFINITY)] {
        let row = |z: [f64; 2], i| [if i == 100 { [glitch, 0.0] } else { z }, kick(z, 0.5)].concat();
        place.write("test.csv", &pairs("x,px,x_next,px_next", row));
        let run = place.run("fit pairs.csv --network NETWORK --test test.csv").ok();
        let run = run.says("test outliers: 1 of 225 pairs").says("in rows 102\n");
        assert!((mse.start..=mse.end).contains(&run.number("test mse:")), "{}", run.out);
        assert!(run.number("test mse without them:") < 1e-16 && !run.out.contains("NaN"), "{}", run.out);
    }
}

#[test]
fn friction_that_the_map_has_needs_no_cure() {
    let place = Place::new();
    let damped =
        |z, _| [z, kick(z, 0.5)].concat().iter().zip([1.0, 1.0, 1.0, 0.9]).map(|(x, c)| x * c).collect();
    place.write("damped.csv", &pairs("x,px,x_next,px_next", damped));
    place.run("fit damped.csv --network NETWORK").says("Cure: add a block");
    let network = format!("Damp(gamma) o {}", crate::NETWORK);
    place
        .run_with_network("fit damped.csv", &network)
        .ok()
        .says("Cure: none is needed, since the map has friction");
}

#[test]
fn rollouts_say_when_noise_limits_them() {
    let place = Place::new();
    for size in [0.0, 0.02] {
        let (mut file, mut z) = (String::from("turn,x,px\n"), [0.8, 0.0]);
        for turn in 0..300 {
            let noise = |k: f64| size * (k * f64::from(turn * turn)).sin();
            file += &format!("{turn},{},{}\n", z[0] + noise(1.0), z[1] + noise(1.7));
            z = kick(z, 0.5);
        }
        place.write("orbit.csv", &file);
        let run = place.run("fit orbit.csv --network NETWORK").says("rollouts: ");
        assert_eq!(run.out.contains("they start from noisy rows"), size > 0.0, "{}", run.out);
    }
}
