//! The orbits that `track` writes.

use symplecto::DynNetwork;

use crate::{NETWORK, Place, kick};

pub fn rows(csv: &str) -> Vec<Vec<f64>> {
    csv.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn orbits_are_the_maps_and_say_when_they_leave_the_region() {
    let place = Place::fitted();
    let starts = [[0.3, 0.0], [0.5, 0.9], [30.0, 0.0]];
    // The columns go by their names, not by their order.
    place.write(
        "starts.csv",
        &starts.iter().fold("px,x\n".into(), |file: String, [q, p]| format!("{file}{p},{q}\n")),
    );
    let run = place.run("track map starts.csv --steps 700 --every 300 --out orbits.csv").ok();
    run.says("holds: 2 of 3\n  particle 1 at step 1\n  particle 2 at step 0")
        .says("rows: 1 of 3")
        .says("tracked: 600 steps, in 7 rows");
    let table = place.read("orbits.csv");
    assert!(
        table.starts_with("id,step,inside,x,px\n0,0,1,0.3,0.0\n1,0,1,0.5,0.9\n2,0,0,30.0,0.0\n0,300,1,"),
        "{table}"
    );
    let rows = rows(&table);
    let exact = (0..600).fold(starts[0], |z, _| kick(z, 0.5));
    assert!((rows[5][3] - exact[0]).abs() < 1e-6 && (rows[5][4] - exact[1]).abs() < 1e-6);
    assert_eq!(rows[6][..3], [1.0, 600.0, 0.0]);
    place.run("track map starts.csv --steps 1 --out orbits.csv").fails("--force");
}

#[test]
fn every_format_reads_back_into_fit() {
    let place = Place::fitted();
    // Without a header the columns are the map's own. So many particles take several threads.
    place.write(
        "starts.txt",
        &String::from_iter((0..600).map(|i| format!("{} 0.1\n", f64::from(i) / 1000.0))),
    );
    for name in ["a.csv", "a.tsv", "a.txt", "a.npy"] {
        place.run(&format!("track map starts.txt --steps 3 --out {name}")).ok();
        let run = place.run(&format!("fit pairs.csv --network NETWORK --test {name}")).ok();
        assert!(run.number("test mse:") < 1e-20, "{name}");
        let data = symplecto::Trajectories::<f64, 1>::read(place.path(name)).unwrap();
        assert_eq!((data.len(), data.steps()), (600, 1800));
    }
}

#[test]
fn names_that_would_not_read_back_are_replaced() {
    let place = Place::new();
    place.write("odd.csv", &place.read("pairs.csv").replace("x,px,x_next,px_next", "=bob,spin,c,d"));
    place.run("fit odd.csv --q 0 --p 1 --next-q 2 --next-p 3 --network NETWORK --out map").ok();
    assert!(place.run("track map odd.csv --steps 1").ok().out.starts_with("id,step,inside,q1,p1\n"));
}

#[test]
fn a_map_without_a_record_has_no_region_and_bad_starts_are_refused() {
    let place = Place::new();
    DynNetwork::<f64>::new(NETWORK, 1, 0).unwrap().save(place.path("plain")).unwrap();
    assert!(
        place
            .run("track plain pairs.csv --steps 1")
            .ok()
            .says("region: unknown")
            .out
            .starts_with("id,step,q1,p1\n")
    );
    place.write("starts.csv", "x,y,px,py\n1,2,3,4\n");
    place.run("track plain starts.csv --steps 1").fails("N = 2, but the map has N = 1");
    place.write("starts.csv", "x,px\n1,2\n3,\n");
    place.run("track plain starts.csv --steps 1").fails("line 3, column 2 (px)");
}

#[test]
fn states_in_other_units_are_refused() {
    let (place, header) = (Place::new(), "x,px,x_next,px_next");
    let pairs = place.read("pairs.csv");
    place.write("mm.csv", &pairs.replace(header, "x [mm],v [mm/s],x_next [mm],v_next [mm/s]"));
    place.write("si.csv", &pairs.replace(header, "x [mm],v [m/s],x_next [mm],v_next [m/s]"));
    place.run("fit mm.csv --network NETWORK --out map").ok();
    for command in ["track map si.csv --steps 1", "fit mm.csv --network NETWORK --test si.csv"] {
        place.run(command).fails("column 2 (v [m/s]): it is in m/s, but the map's v [mm/s] is in mm/s");
    }
    for (header, agrees) in
        [("x,v", true), ("X (MM),v_mm_per_s", true), ("q(t),p [mm s^-1]", true), ("x_m,v", false)]
    {
        place.write("starts.csv", &format!("{header}\n0.1,0\n"));
        assert_eq!(place.run("track map starts.csv --steps 1").code == Some(0), agrees, "{header}");
    }
}

#[test]
fn negative_steps_run_backward() {
    let place = Place::fitted();
    let [q, p] = kick(kick([0.3, 0.1], 0.5), 0.5);
    place.write("ends.csv", &format!("x,px\n{q},{p}\n"));
    let rows = rows(&place.run("track map ends.csv --steps -2").ok().out);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[1])), [0.0, -1.0, -2.0]);
    assert!((rows[2][3] - 0.3).abs() < 1e-8 && (rows[2][4] - 0.1).abs() < 1e-8, "{rows:?}");
    place.write("wide.csv", "1,2,3\n");
    place
        .run("track map wide.csv --steps 1")
        .fails("has no header, and its columns are not just the map's x, px");
}
