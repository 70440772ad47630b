//! A file as people save it gives the numbers of the clean one, and a broken one an error at the right place.

use symplecto::data::Reader;
use symplecto::{Pairs, State};

use crate::{numbers, read, refused};

const CLEAN: &str = "t,q,p\n0,1.5,-0.25\n0.5,1.25,0.001\n1,0.75,2\n";
const NUMBERS: [f64; 6] = [1.5, -0.25, 1.25, 0.001, 0.75, 2.0];

#[test]
fn every_way_of_saving_gives_the_same_numbers() {
    let spaced = CLEAN.replace(',', " ");
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let quoted = |text: &str, separator: &str| {
        text.lines().map(|line| format!("\"{}\"\n", line.replace(separator, "\",\""))).collect::<String>()
    };
    let forms = [
        CLEAN.into(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', " ,  "),
        CLEAN.replace(',', " \t ").replace('\n', "\n   "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n  \n,,\n"),
        CLEAN.replace('\n', "\n# a remark\n"),
        CLEAN.replace('-', "−"),
        CLEAN.to_uppercase(),
        CLEAN.replace("0.001", "1.0D-03"),
        CLEAN.replace("-0.25", "-0.25 # a remark"),
        spaced.replace("-0.25", "-0.25 # a remark"),
        german.clone(),
        german.replace(';', "\t"),
        german.replace(';', " "),
        format!("sep=;\n{german}"),
        format!("```csv\n{CLEAN}```\n"),
        CLEAN.replace("t,q,p", "t,q,p\n-,-,-"),
        quoted(CLEAN, ","),
        quoted(&german, ";"),
        quoted(CLEAN, ",").replace(',', ", "),
        format!("Run 12 of 2024, second try\nRate,100,200\n\n{CLEAN}"),
        format!("Run 12 of 2024\n{spaced}"),
        format!("# made by track.f90\n% on day 3\n{CLEAN}"),
        format!("# {spaced}"),
        format!("# a pendulum here\n#{spaced}").replace("p\n0", "p\n# x in metres\n0"),
        format!("## columns: {spaced}"),
        format!("# {}", spaced.replace("t q p", "t,q,p")),
        spaced.replace("t q p", "t [s] q [m] p (kg)"),
        CLEAN.replace("t,q,p", "Time (s),Position [m],Momentum [kg m/s]"),
        CLEAN.replace("t,q,p", "clock,state,state\nt,q,p\ns,m,kg m/s"),
        ",t,q,p\n0,0,1.5,-0.25\n1,0.5,1.25,0.001\n2,1,0.75,2\n".into(),
        ",q,p\n0,1.5,-0.25\n1,1.25,0.001\n2,0.75,2\n".into(),
        "p,note,q,t\n-0.25,\"a, \"\"b\"\"\nc\",1.5,0\n0.001,5\" disk,1.25,0.5\n2,,0.75,1\n".into(),
        "1.5 -0.25\n1.25 0.001\n0.75 2\n".into(),
        CLEAN.replace("t,q,p", "Time (s) Run #1,Angle (rad) Run #1,Angular Velocity (rad/s) Run #1"),
        CLEAN.replace("t,q,p", "Latest: Time,Latest: Position,Latest: Velocity"),
        spaced.replace('\n', " 7\n").replacen('7', "(A-B)/B", 1),
        format!(
            "{} {}",
            "a= 1 b= 2 c= 3\n".repeat(4),
            CLEAN.replace("p\n", "p\n*****\nBEGIN\n") + "END\n1 au, or 2, is far\n"
        ),
        CLEAN.replace("p\n", "p\n5,3\n") + "1.5,0.2",
        CLEAN.replace("1,0.75", "t,q,p\n1,0.75"),
        format!("{CLEAN}1.5,0.25,1.5e-"),
        format!("{CLEAN}mean,1.2,0.6\n"),
        "# my data\n1.5 -0.25\n1.25 0.001\n0.75 2\n".into(),
        "@ NAME %08s \"TRACK\"\n* TURN X PX\n$ %d %le %le\n 0 1.5 -0.25\n 1 1.25 0.001\n 2 0.75 2\n".into(),
    ];
    for form in forms {
        let data = read::<1>(&form).unwrap_or_else(|error| panic!("{error} in {form:?}"));
        assert_eq!(numbers(&data), [NUMBERS], "{form:?}");
    }
}

#[test]
fn utf16_and_latin1_give_the_same_numbers() {
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"t [\xb5s]", &CLEAN.as_bytes()[1..]].concat();
    for file in [utf16, latin1] {
        assert_eq!(numbers(&read::<1>(file).unwrap()), [NUMBERS]);
    }
}

#[test]
fn fortran_drops_the_letter_of_a_long_exponent() {
    assert_eq!(
        numbers(&read::<1>("q p\n0.15-100 2.5d+1\n1.0+100 .5\n").unwrap()),
        [[0.15e-100, 25.0, 1e100, 0.5]]
    );
}

#[test]
fn a_broken_row_is_named_by_file_line_and_column() {
    let cases = [
        ("1.25", "", "line 3, column 2 (q): the value is missing"),
        ("1.25", "1.25 m", "line 3, column 2 (q): `1.25 m` is not a number"),
        ("1.25", "\"1,250\"", "line 3, column 2 (q): `1,250` has another decimal mark"),
        ("1.25", "\"1.25", "line 3, column 2 (q): the quotation mark"),
        ("1.25", "1,25", "line 3, column 4: the row has 4 cells, but the header has 3"),
        (",0.001", "", "line 3, column 3 (p): the row has 2 cells, but the header has 3"),
        ("0.5,", "0.5 s,", "line 3, column 1 (t): `0.5 s` is not a number"),
        ("0.5,", "#0.5,", "line 3: the line is marked as a comment, but reads as a row"),
        ("t,q,p", "q,p", "line 2, column 3: the row has 3 cells, but the header has 2"),
    ];
    for (good, bad, message) in cases {
        for end in ["\n", "\r\n", "\r"] {
            refused(read::<1>(CLEAN.replace(good, bad).replace('\n', end)), &["file.csv, ", message]);
        }
    }
    refused(read::<1>("note,q,p\na,about 1,2\nb,3,4\nc,5,6\n"), &["line 2", "`about 1` is not a number"]);
    refused(read::<1>("id,q,p\n#a,1,2\n#a,3,4\nb,5,6\nb,7,8\n"), &["line 2", "reads as a row"]);
    refused(read::<1>("FRAME\n1 0.5\n1 2 3\n4 5 6\n".repeat(6)), &["a record spans several lines"]);
    refused(read::<1>("q,p\n1,2\n3,4\n5,\x1b[2J\n"), &["`\u{fffd}[2J`"]);
}

#[test]
fn a_file_that_is_no_table_says_so() {
    refused(read::<1>(""), &["file.csv: the file is empty"]);
    assert_eq!(format!("{:?}", read::<1>("").unwrap_err()), "file.csv: the file is empty");
    refused(read::<1>("t,q,p\n"), &["no row of data"]);
    refused(read::<1>("t,q,p\n0,1,2\n"), &["no step to learn from"]);
    refused(read::<1>(b"PK\x03\x04"), &["zip archive"]);
    refused(read::<1>(b"q,p\n1\0"), &["line 2", "zero byte"]);
    refused(Pairs::<f64, 1>::read("no/such.csv"), &["no/such.csv: cannot open"]);
}

#[test]
fn column_numbers_from_pandas_are_never_a_row() {
    refused(read::<1>("0,1\n0.5,1.0\n0.25,2.5\n"), &["line 1", "pandas"]);
    assert_eq!(numbers(&read::<1>("0,1\n0.5,2\n").unwrap()), [[0.0, 1.0, 0.5, 2.0]]);
    let indexed =
        crate::read_with::<1, 0>(&Reader::new().columns(["_", "q", "p"]), ",0,1\n0,0.5,1.0\n1,0.25,2.5\n");
    assert_eq!(numbers(&indexed.unwrap()), [[0.5, 1.0, 0.25, 2.5]]);
}

#[test]
fn pairs_are_read_from_a_path_in_either_precision() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pairs.csv");
    std::fs::write(&path, "q1,q2,p1,p2,q1_next,q2_next,p1_next,p2_next\n1,2,3,4,5,6,7,1e300\n").unwrap();
    let pairs = Pairs::<f64, 2>::read(&path).unwrap();
    assert_eq!(pairs.inputs(), [State::new([1.0, 2.0], [3.0, 4.0])]);
    assert_eq!(pairs.targets(), [State::new([5.0, 6.0], [7.0, 1e300])]);
    refused(Pairs::<f32, 2>::read(&path), &["pairs.csv, line 2, column 8 (p2_next)", "too large"]);
    refused(Pairs::<f64, 1>::read(&path), &["N = 2", "N = 1"]);
}
