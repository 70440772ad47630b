//! Clocks, known by their names or their values, and what gaps and missing values cost.

use symplecto::data::Reader;

use crate::{noted, positions, read, read_with, refused};

/// A table whose position is the number of the tick, with these ticks in this order.
fn table(name: &str, clock: impl Fn(i32) -> String, ticks: impl IntoIterator<Item = i32>) -> String {
    ticks.into_iter().fold(format!("{name};q;p\n"), |file, i| file + &format!("{};{i};0.5\n", clock(i)))
}

#[test]
fn any_clock_shows_its_gaps_and_its_direction() {
    type Print = fn(i32) -> String;
    let clocks: [(Print, f64); 12] = [
        (|i| format!("{}", 250 * i), 250.0),
        (|i| format!("{:.1}", 2_460_000.5 + 4.0 * f64::from(i)), 4.0),
        (|i| format!("2031-{:02}-{:02}", 2 + (i + 24) / 28, 1 + (i + 24) % 28), 86_400.0),
        (|i| format!("{i}.3.2031"), 86_400.0),
        (|i| format!("03/{:02}/2031", i + 8), 86_400.0),
        (|i| format!("{:02}/03/2031", i + 8), 86_400.0),
        (|i| format!("{i:02}/03/2031"), 86_400.0),
        (|i| format!("A.D. 2031-Mar-{i:02} 00:00:00.0000"), 86_400.0),
        (|i| format!("2031-03-09 11:59:{:02}.5", 2 * i), 2.0),
        (|i| format!("2031-03-09T{:02}:00:00+0{}:00", i + i / 3, i / 3), 3600.0),
        (|i| format!("{:02}:30", (20 + i) % 24), 3600.0),
        (|i| format!("11:00:00,{i}"), 0.1),
    ];
    let ticks = [1, 2, 3, 4, 7, 8, 9];
    for ((clock, step), name) in clocks.into_iter().flat_map(|clock| [(clock, "time"), (clock, "stamp")]) {
        let forward = read::<1>(table(name, clock, ticks)).unwrap();
        let backward = read::<1>(table(name, clock, ticks.into_iter().rev())).unwrap();
        for data in [&forward, &backward] {
            assert_eq!(positions(data), [vec![1, 2, 3, 4], vec![7, 8, 9]], "{name} {}", clock(1));
            assert_eq!(data.origin().time_step(), Some(step), "{name} {}", clock(1));
        }
        noted(&forward, "Gaps in time, which no step spans: 1, at line 6.");
        noted(&backward, "backward");
    }
}

#[test]
fn a_clock_without_a_name_may_jitter_and_outranks_an_index() {
    let data =
        read::<1>(table("millis", |i| (100 * i + i * i % 3).to_string(), [1, 2, 3, 4, 6, 7, 8])).unwrap();
    assert_eq!(positions(&data), [vec![1, 2, 3, 4], vec![6, 7, 8]]);
    let data = read::<1>(",stamp,q,p\n0,30,3,1\n1,20,2,1\n2,10,1,1\n").unwrap();
    assert_eq!(positions(&data), [[1, 2, 3]]);
    let data = read::<1>("id,stamp,q,p\na,3,3,1\nb,3,6,1\na,2,2,1\nb,2,5,1\na,1,1,1\nb,1,4,1\n").unwrap();
    assert_eq!(positions(&data), [[1, 2, 3], [4, 5, 6]]);
}

#[test]
fn dates_are_never_passed_over() {
    refused(
        read::<1>(table("month", |i| format!("2031-{i:02}"), (1..9).rev())),
        &["(month)", "unknown form"],
    );
    refused(read::<1>(table("seen", |i| format!("2031-03-{:02}", i * i), 1..6)), &["(seen)", "family"]);
    let counted = table("frame;date", |i| format!("{};{i:02}-03-2031", 9 - i), (1..5).rev());
    assert_eq!(positions(&read::<1>(counted).unwrap()), [[1, 2, 3, 4]]);
    // A whole day is missing, which the time of day alone does not show.
    let both =
        table("date;time", |i| format!("{:02}/03/2031;{}:00", 1 + i / 24, i % 24), [22, 23, 24, 49, 50, 51]);
    assert_eq!(positions(&read::<1>(both).unwrap()), [[22, 23, 24], [49, 50, 51]]);
}

#[test]
fn a_quantity_that_decays_does_not_turn_the_rows_around() {
    let file = table("energy", |i| (-0.001 * f64::from(i)).exp().to_string(), 1..9);
    refused(read::<1>(&file), &["column 1 (energy)", "falls steadily"]);
    assert_eq!(
        positions(&read_with::<1, 0>(&Reader::new().ignore([0]), &file).unwrap()),
        [Vec::from_iter(1..9)]
    );
    let noise = table("energy", |i| f64::from(i * i).sin().to_string(), 1..9);
    assert_eq!(positions(&read::<1>(noise).unwrap()), [Vec::from_iter(1..9)]);
}

#[test]
fn a_clock_is_still_read_after_the_trial_of_unused_columns() {
    let file = table("millis", |i| (5 * i).to_string(), (1..300_000).filter(|&i| i != 290_000));
    assert_eq!(Vec::from_iter(positions(&read::<1>(file).unwrap()).iter().map(Vec::len)), [289_999, 9_999]);
}

#[test]
fn a_missing_value_costs_only_the_steps_that_touch_it() {
    for missing in ["", "nan", "inf", "NA", "#DIV/0!", "*****"] {
        for row in ["M;3;0.5", "3;M;0.5", "3;3;M"] {
            let file = table("t", |i| i.to_string(), 1..6).replace("3;3;0.5", &row.replace('M', missing));
            let data = read::<1>(&file).unwrap();
            assert_eq!(positions(&data), [[1, 2], [4, 5]], "{file}");
            noted(&data, "touch them: 1, at line 4.");
        }
    }
    let family = read_with::<1, 1>(&Reader::new(), "q,p,mu\n1,0,7\n2,0,\n3,0,8\n4,0,\n").unwrap();
    assert_eq!(
        (positions(&family), family.pairs().parameters()),
        (vec![vec![1, 2], vec![3, 4]], &[[7.], [8.]][..])
    );

    let file = b"q,p,Q,P\n1,2,3,4\n1,2,nan,4\n5,6,7,8\n";
    let pairs = Reader::new().bytes("", file).unwrap().dataset::<f64>().unwrap();
    assert_eq!(
        (pairs.len(), pairs.input(1), pairs.target(1), pairs.row(1)),
        (2, &[5., 6.][..], &[7., 8.][..], Some(4))
    );
    assert!(pairs.origin().to_string().contains("missing value: 1, at line 3."));
}

#[test]
fn what_is_no_row_is_counted() {
    let data = read::<1>("# by hand\nA title\nt,q,p\n0.5,1\n1,1,0\n# remark\n2,2,0\n3,3\nThe end\n").unwrap();
    assert_eq!(positions(&data), [[1, 2]]);
    noted(&data, "no rows: 2.\nBlank or comment lines: 2.\nLeft out as cut short: line 4 and 8.");
}
