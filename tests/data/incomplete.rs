//! Positions alone, gaps, and uneven times.

use symplecto::Dataset;

use super::*;

fn dataset(file: &str) -> Result<Dataset, DataError> {
    Reader::new().bytes("file.csv", file.as_bytes())?.dataset()
}

#[test]
fn positions_alone_get_their_velocities() {
    let rows =
        String::from_iter((0..6).map(|i| f64::from(i) / 2.0).map(|t| format!("{t},{},{}\n", -t, t * t)));
    let data = dataset(&format!("t,y,x\n{rows}")).unwrap();
    assert_eq!(
        (data.origin().unmeasured(), data.origin().names().unwrap().join(" ").as_str()),
        (&[0, 1][..], "x y p_x p_y")
    );
    for (found, expected) in
        [(data.input(0), [0.0, 0.0, 0.0, -1.0]), (data.target(4), [6.25, -2.5, 5.0, -1.0])]
    {
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?}");
    }
    // Any other column might be the momentum.
    refused(dataset(&format!("t,speed,x\n{rows}")), &["pair up"]);
    let named = read_with::<1, 0>(&Reader::new().positions(["bob"]), format!("t,speed,bob\n{rows}")).unwrap();
    noted(&named, "not measured");
    refused(named.map(|z| z), &["not measured"]);
    refused(
        Reader::new().positions(["x"]).bytes("file.csv", b"t,x\n0,1\n1,2\n").unwrap().pairs::<f64, 1, 0>(),
        &["no pairs"],
    );
    refused(Reader::new().bytes("file.csv", b"t,x\n0,1\n1,2\n").unwrap().states(), &["positions alone"]);
}

#[test]
fn a_split_counts_the_steps_of_a_gap() {
    let rows = (0..20).filter(|t| !(5..9).contains(t)).map(|t| format!("{t},{t},1\n"));
    let data = read::<1>(format!("t,q,p\n{}", String::from_iter(rows))).unwrap();
    noted(&data, "read as one trajectory, which gaps cut into 2.");
    let (first, rest) = data.split_at(12).unwrap();
    assert_eq!(positions(&first), [vec![0, 1, 2, 3, 4], vec![9, 10, 11, 12]]);
    assert_eq!(positions(&rest), [Vec::from_iter(12..20)]);
}

#[test]
fn uneven_times_make_a_family_unless_the_parameters_are_given() {
    let file = "t,q,p\n0,0,1\n0.25,1,1\n0.75,2,1\n1.125,3,1\n1.25,4,1\n";
    let data = dataset(file).unwrap();
    assert_eq!((data.origin().parameter_names(), data.parameters(2)), (&["h".to_owned()][..], &[0.375][..]));
    refused(
        Reader::new().parameters([""; 0]).bytes("file.csv", file.as_bytes()).unwrap().dataset::<f64>(),
        &["--parameters h"],
    );
}
