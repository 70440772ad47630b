//! Tables in the forms that tracking codes write: lost particles, stations and longitudinal planes.

use symplecto::data::Reader;

use crate::arrays::{bytes, npy};
use crate::{noted, positions, read, read_with, refused};

/// MAD-X's table of two particles at two stations. The second is lost in the third turn.
const MADX: &str = "@ NAME %08s \"TRACKONE\"\n* NUMBER TURN X PX T PT S E\n$ %d %d %le %le %le %le %le %le
#segment 1 4 2 0 start\n 1 0 10 1 0 0 0 2\n 2 0 20 1 0 0 0 2
#segment 2 4 2 3 mid\n 1 1 31 1 0.1 0 2.5 2\n 2 1 41 1 0.2 0 2.5 2
#segment 3 4 2 9 end\n 1 1 11 1 0.3 0 9 2\n 2 1 21 1 0.4 0 9 2
#segment 4 4 2 3 mid\n 1 2 32 1 0.5 0 2.5 2\n 2 2 42 1 0.6 0 2.5 2
#segment 5 4 2 9 end\n 1 2 12 1 0.7 0 9 2\n 2 2 22 1 0.8 0 9 2
#segment 6 4 1 3 mid\n 1 3 33 1 0.9 0 2.5 2
#segment 7 4 1 9 end\n 1 3 13 1 1.0 0 9 2\n";

fn names(reader: &Reader, file: &str) -> String {
    let data = reader.bytes("", file.as_bytes()).unwrap().dataset::<f64>().unwrap();
    data.origin().names().unwrap().join(" ")
}

#[test]
fn stations_are_never_mixed() {
    refused(read::<1>(MADX), &["line 11, column 7 (S)", "`--only S=9`"]);
    let data = read_with::<1, 0>(&Reader::new().only("s", 9), MADX).unwrap();
    assert_eq!((positions(&data), data.origin().lost()), (vec![vec![11, 12, 13], vec![21, 22]], 1));
    noted(&data, "left out: 7.");
    let one = read_with::<1, 0>(&Reader::new().only("S", "2.50").only("NUMBER", 2), MADX).unwrap();
    assert_eq!(positions(&one), [[41, 42]]);
    refused(read_with::<1, 0>(&Reader::new().only("S", 3), MADX), &["no row has S=3", "S=0, S=2.5, S=9"]);

    // The counter has no known name, and the stations are spaced as evenly as a clock's ticks.
    for stations in [2, 4] {
        let rows = (0..24).map(|i| format!("7,{},{i},1,{}\n", i / stations, 5 * (i % stations)));
        refused(
            read::<1>(format!("id,pass,x,px,s\n{}", String::from_iter(rows))),
            &["column 5 (s)", "--only s=5"],
        );
    }

    let monitors = "id,turn,x,px,bpm\n1,0,1,1,a\n1,1,2,1,a\n1,0,5,1,b\n1,1,6,1,b\n";
    refused(read::<1>(monitors), &["line 4, column 5 (bpm)", "--only bpm="]);
    assert_eq!(positions(&read_with::<1, 0>(&Reader::new().only("bpm", "b"), monitors).unwrap()), [[5, 6]]);
}

#[test]
fn each_code_has_its_own_longitudinal_plane() {
    let file = |header: &str| {
        let row =
            |i: usize| Vec::from_iter((0..header.split(',').count()).map(|c| (c + i).to_string())).join(",");
        format!("{header}\n{}\n{}\n", row(1), row(2))
    };
    for (header, state) in [
        ("turn,t,pt,x,px", "x t px pt"),
        ("x,px,zeta,delta", "x zeta px delta"),
        ("at_turn,x,px,zeta,delta,ptau,pzeta", "x zeta px pzeta"),
        ("x,px,delta,ct", "x delta px ct"),
        ("x,px,ct,δ", "x δ px ct"),
    ] {
        assert_eq!(names(&Reader::new(), &file(header)), state);
    }
    refused(read::<1>(file("pass,x,xp,t,p")), &["each of p, xp could be the momentum of x"]);
    // The arrival time runs backward here, and is no clock.
    for header in ["x,xp,t,p", "x,xp,t,pt"] {
        let file = format!("{header}\n1,1,0.3,7\n2,1,0.2,7\n3,1,0.1,7\n");
        assert_eq!(
            positions(&read_with::<1, 0>(&Reader::new().state(["x"], ["xp"]), file).unwrap()),
            [[1, 2, 3]]
        );
    }
}

#[test]
fn a_plane_in_which_nothing_happens_is_left_out() {
    let end = Reader::new().only("S", 9);
    noted(&read_with::<1, 0>(&end, MADX).unwrap(), "Nothing happens in the plane (T, PT)");
    assert_eq!(read_with::<2, 0>(&end, MADX).unwrap().states()[0].as_slice(), [11.0, 0.3, 1.0, 0.0]);
    let flat = read_with::<1, 0>(&Reader::new().angles(["y"]), "x,y,px,py\n0,1,0,2\n0,3,0,4\n").unwrap();
    assert_eq!((flat.states()[1].as_slice(), flat.origin().angles()), (&[3.0, 4.0][..], &[0][..]));
    assert_eq!(names(&Reader::new(), "x,y,px,py\n0,1,5,2\n1,3,5,4\n"), "x y px py");

    let chromatic = "id,turn,x,px,t,pt\n1,0,1,1,0,0.5\n1,1,2,1,-1,0.5\n2,0,3,1,0,0.25\n2,1,4,1,-2,0.25\n";
    noted(&read::<2>(chromatic).unwrap(), "Each particle keeps its pt");
    let family = read_with::<1, 1>(&Reader::new().parameters(["pt"]), chromatic).unwrap();
    assert_eq!(family.pairs().parameters(), [[0.5], [0.25]]);
}

#[test]
fn padding_and_frozen_states_are_lost_particles() {
    let by_particle = "0,0,0,0\n0,1,0,0\n0,2,0,0\n0,3,0,0\n1,0,5,1\n1,1,6,1\n0,0,0,0\n0,0,0,0\n";
    let by_turn = "0,0,0,0\n1,0,5,1\n0,1,0,0\n1,1,6,1\n0,2,0,0\n0,0,0,0\n0,3,0,0\n0,0,0,0\n";
    let frozen = by_particle.replace("0,0,0,0\n0,0,0,0\n", "1,1,9,9\n1,1,9,9\n");
    let at_last = by_particle.replace("0,0,0,0\n0,0,0,0\n", "1,1,9,9\n");
    for rows in [by_particle, by_turn, &frozen, &at_last] {
        let data = read::<1>(format!("particle_id,at_turn,x,px\n{rows}")).unwrap();
        assert_eq!((positions(&data), data.origin().lost()), (vec![vec![0; 4], vec![5, 6]], 1), "{rows}");
    }
    let data = read::<1>("turn,x,px\n0,5,1\n1,6,1\n0,0,0\n0,0,0\n1,1,1\n2,2,1\n").unwrap();
    assert_eq!((positions(&data), data.origin().lost()), (vec![vec![5, 6], vec![0, 1, 2]], 1));
}

#[test]
fn pyat_has_its_components_first() {
    // Two particles, two stations and three turns. The second particle is lost in the last turn.
    let file = |stations: i32| {
        let state = |i: i32| {
            let (particle, station, turn) = (i % 2, i / 2 % stations, i / 2 / stations);
            let x = f64::from(100 * station + 10 * particle + turn + 1);
            if (particle, turn) == (1, 2) { [f64::NAN, 0., 0., 0., 0., 0.] } else { [x, 1., x, 1., 0., x] }
        };
        npy("<f8", "True", &format!("6, 2, {stations}, 3"), &bytes((0..6 * stations).flat_map(state)))
    };
    let reader = Reader::new().columns(["x", "px", "y", "py", "delta", "ct"]);
    let data = read_with::<2, 0>(&reader, file(1)).unwrap();
    assert_eq!((positions(&data), data.origin().lost()), (vec![vec![1, 2, 3], vec![11, 12]], 1));
    refused(read_with::<2, 0>(&reader, file(2)), &["--only axis2=0"]);
    let second = read_with::<2, 0>(&reader.only("axis2", 1), file(2)).unwrap();
    assert_eq!(positions(&second), [vec![101, 102, 103], vec![111, 112]]);
}
