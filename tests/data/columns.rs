//! Which column is read as what.

use symplecto::data::{Kind, Reader};
use symplecto::{DataError, Pairs};

use crate::{numbers, read, read_with, refused};

/// Two rows under the header. Column `c` holds c and then c + ½, except that an id stays the same.
fn file(header: &str) -> String {
    let row = |extra: f64| {
        let cell =
            |(c, name): (usize, &str)| (c as f64 + if name == "number" { 0.0 } else { extra }).to_string();
        header.split(',').enumerate().map(cell).collect::<Vec<_>>().join(",")
    };
    format!("{header}\n{}\n{}\n", row(0.0), row(0.5))
}

fn pairs<const N: usize>(reader: &Reader, header: &str) -> Result<Pairs<f64, N>, DataError> {
    reader.bytes("file.csv", file(header).as_bytes())?.pairs()
}

/// The columns that the first input and target came from.
fn columns<const N: usize>(reader: &Reader, header: &str) -> Vec<f64> {
    let pairs = pairs::<N>(reader, header).unwrap_or_else(|error| panic!("{header}: {error}"));
    pairs.inputs()[0].iter().chain(pairs.targets()[0].iter().filter(|x| x.fract() == 0.0)).collect()
}

#[test]
fn a_header_that_gives_the_pairing_is_honoured() {
    let one: [(&str, &[f64]); 13] = [
        ("theta,omega", &[0., 1.]),
        ("ω,θ", &[1., 0.]),
        ("t,x,v,T,V", &[1., 2.]),
        ("t,q,p,H", &[1., 2.]),
        ("x,x'", &[0., 1.]),
        ("x_dot,x", &[1., 0.]),
        ("t,x,vx,px", &[1., 3.]),
        ("angle,angular velocity", &[0., 1.]),
        ("q,p,Q,P", &[0., 1., 2., 3.]),
        ("p_out,q_out,p_in,q_in", &[3., 2., 1., 0.]),
        ("x_i,px_i,x_f,px_f", &[0., 1., 2., 3.]),
        ("q_n,p_n,q_n+1,p_n+1", &[0., 1., 2., 3.]),
        ("id,q,next_q,p,next_p", &[1., 3., 2., 4.]),
    ];
    for (header, expected) in one {
        assert_eq!(columns::<1>(&Reader::new(), header), expected, "{header}");
    }
    let two = [
        ("q1,q2,p1,p2", [0., 1., 2., 3.]),
        ("q0,q1,p0,p1", [0., 1., 2., 3.]),
        ("q1,p1,q2,p2", [0., 2., 1., 3.]),
        ("p_10,p_2,q_10,q_2", [3., 2., 1., 0.]),
        ("q[0],q[1],p[0],p[1]", [0., 1., 2., 3.]),
        ("t,q0,p0,q1,p1", [1., 3., 2., 4.]),
        ("x,px,y,py", [0., 2., 1., 3.]),
        ("PY,Y,PX,X", [3., 1., 2., 0.]),
        ("x [mm],xp [mrad],y [mm],yp [mrad]", [0., 2., 1., 3.]),
        ("r,theta,p_r,p_theta", [0., 1., 2., 3.]),
        ("t,theta1,theta2,omega1,omega2", [1., 2., 3., 4.]),
        ("pos_x,pos_y,vel_x,vel_y", [0., 1., 2., 3.]),
        ("jd_tdb,x_au,y_au,vx_au_per_day,vy_au_per_day", [1., 2., 3., 4.]),
        ("number,turn,x,px,t,pt,s,e", [2., 4., 3., 5.]),
    ];
    for (header, expected) in two {
        assert_eq!(columns::<2>(&Reader::new(), header), expected, "{header}");
    }
}

#[test]
fn an_unclear_pairing_is_asked_for() {
    let cases = [
        ("a,b,c,d", "no position and momentum pair up among a, b, c, d"),
        ("x,y,px", "y is a position without a momentum"),
        ("q1,p1,p2", "p2 is a momentum without a position"),
        ("x,px,z,delta", "z is a position without a momentum"),
        ("q,p,q", "the columns q, q have the same meaning"),
        ("q,x,p", "p could belong to two planes"),
        ("q0,p0,q1,p1", "q1, p1 could be further planes, or the image of q0, p0"),
        ("x,px,x2,px2", "x2, px2 could be further planes"),
        ("q,p,u,w2", "u, w2 could be unused, or hold the image"),
        ("q,p,q',p'", "q', p' could be unused, or hold the image"),
        ("q,p,q_next", "there are the images q_next, but p has none"),
    ];
    for (header, cause) in cases {
        refused(pairs::<1>(&Reader::new(), header), &[cause, "Reader::columns"]);
    }
    refused(read::<1>("# theta vs omega\n0 1 2\n1 3 4\n"), &["its 3 columns have no names"]);
    refused(read::<2>("1 2 3 4\n5 6 7 8\n"), &["its 4 columns have no names", "Reader::columns"]);
}

#[test]
fn options_pick_columns_by_name_or_index() {
    let header = "a,b,c,D,e";
    assert_eq!(columns::<1>(&Reader::new().state(["d"], [0]), header), [3., 0.]);
    assert_eq!(columns::<1>(&Reader::new().state([1], [2]).target(["e"], ["a"]), header), [1., 2., 4., 0.]);
    assert_eq!(columns::<2>(&Reader::new().columns(["x", "px", "_", "y", "py"]), header), [0., 3., 1., 4.]);
    assert_eq!(columns::<1>(&Reader::new().ignore(["y"]), "x,y,px"), [0., 2.]);
    refused(pairs::<1>(&Reader::new().state(["z"], [0]), header), &["no column is named z", "a, b, c, D, e"]);
    refused(pairs::<1>(&Reader::new().state([5], [0]), header), &["no column of index 5"]);
    refused(pairs::<1>(&Reader::new().state([0], [0]), header), &["column 1 (a)", "two meanings"]);
    refused(pairs::<1>(&Reader::new().state([0, 1], [2]), header), &["2 positions and 1 momenta"]);
    refused(pairs::<1>(&Reader::new().columns(["q", "p"]), header), &["2 names were given for 5 columns"]);
}

#[test]
fn the_shape_is_known_before_a_type_is_chosen() {
    let shape = |header| {
        Reader::new().bytes("", file(header).as_bytes()).unwrap().shape().map(|s| (s.kind, s.n)).unwrap()
    };
    assert_eq!(shape("t,x,y,z,vx,vy,vz"), (Kind::Trajectories, 3));
    assert_eq!(shape("q,p,q_next,p_next"), (Kind::Pairs, 1));
    refused(read::<1>(file("q,p,q_next,p_next")), &["read it as `Pairs`"]);
}

#[test]
fn the_account_says_what_each_column_became() {
    let data = read::<2>(file("t,x,y,px,vy,energy")).unwrap();
    assert_eq!(data.origin().names().unwrap(), ["x", "y", "px", "vy"]);
    assert_eq!(data.origin().velocities(), [1]);
    let account = "file.csv has 2 rows, read as one trajectory.\n\
                   The state is q = (x, y) and p = (px, vy).\n\
                   Velocities taken as momenta: vy.\n\
                   Unused columns: energy.\n\
                   The time step is 0.5, from t.";
    assert_eq!(data.origin().to_string(), account);
    assert!(!data.map(|z| z).unwrap().origin().to_string().contains("Velocities"));
}

#[test]
fn a_network_declares_its_own_angles_and_parameters() {
    symplecto::symplectonet! {
        #[angles(q1)]
        struct Rotor(mu, h) = qSh(h * F) o pSh(mu * G) where F, G: mlp(2);
    }
    let reader = Reader::for_network(&<Rotor<f64, 1> as symplecto::Network<f64, 1, 2>>::zeroed());
    let data = read_with::<1, 2>(&reader, "t,q,p,mu\n0,6.1,1,7\n0.5,6.2,1,7\n2,0.1,1,7\n").unwrap();
    assert_eq!(data.get(0).unwrap().parameters, [[7.0, 0.5], [7.0, 1.5]]);
    assert_eq!(data.origin().angles(), [0]);
}

#[test]
fn parameters_come_in_the_order_given() {
    let text = "t,q,p,mu,K\n0,1,2,10,20\n1,3,4,11,21\n3,5,6,12,22\n";
    let data = read_with::<1, 3>(&Reader::new().parameters(["k", "h", "mu"]), text).unwrap();
    assert_eq!(data.get(0).unwrap().parameters, [[20., 1., 10.], [21., 2., 11.]]);
    assert_eq!(numbers(&data), [[1., 2., 3., 4., 5., 6.]]);
    refused(read_with::<1, 3>(&Reader::new(), text), &["Reader::parameters", "[mu, K, h]"]);

    let one = Reader::new().bytes("", b"K,q,p,Q,P\n0.7,1,2,3,4\n").unwrap().pairs::<f64, 1, 1>();
    assert_eq!(one.unwrap().parameters(), [[0.7]]);
}

#[test]
fn a_column_that_was_named_must_have_a_use() {
    let named = |names: [&str; 3]| read_with::<1, 0>(&Reader::new().columns(names), "1 2 5\n3 4 6\n5 7 7\n");
    refused(
        read_with::<1, 0>(&Reader::new().columns(["q", "p", "mu"]), "1 2 5\n3 4 5\n"),
        &["(mu)", "nothing uses it"],
    );
    assert_eq!(named(["q", "p", "millis"]).unwrap().steps(), 2);
    assert_eq!(named(["q", "p", "_"]).unwrap().steps(), 2);
    refused(pairs::<1>(&Reader::new().id("a"), "a,q,p,Q,P"), &["column 1 (a)", "nothing uses it"]);
}

#[test]
fn a_radius_or_displacement_is_the_position_where_there_is_no_other() {
    for header in ["t,r,p", "t,r,v", "t,displacement,velocity", "t [s], r [m], p [kg m/s]", "t,x,v,r"] {
        assert_eq!(columns::<1>(&Reader::new(), header), [1., 2.], "{header}");
    }
    assert_eq!(columns::<2>(&Reader::new(), "t,r2,r1,p1,p2"), [2., 1., 3., 4.]);
    refused(read::<1>(file("t,r,height,v")), &["v could belong to two planes"]);
    refused(read::<1>(file("t,r1,r2,v1")), &["r2 is a position without a momentum"]);
    let alone = read::<1>("run, t [s], r [m]\n1,0,1\n1,1,2\n1,2,4\n").unwrap();
    assert_eq!(alone.origin().names().unwrap(), ["r [m]", "p_r"]);
}
