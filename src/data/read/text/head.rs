//! Finds the separator, the header and the first row among the first lines of a text.

use std::collections::BTreeMap;

use super::cells::{Separator, comment};
use super::lines::Lines;
use super::number;
use crate::data::read::fault::{Fault, refuse};
use crate::data::read::names;

/// The most lines, and bytes, that may come before the first row.
const MAX_HEAD: (usize, usize) = (100_000, 16 << 20);
/// The header is at most this many lines above the first row.
const HEADER_REACH: usize = 1000;
/// So many rows of numbers in a row show the format.
const SAMPLE: usize = 32;

pub(super) struct Head {
    pub separator: Separator,
    pub names: Vec<String>,
    /// The header's line, which files that were joined have again.
    pub header: Vec<u8>,
    pub doubtful_names: bool,
    pub width: usize,
    /// The numbers in a typical row.
    pub numbers: usize,
    /// Lines of title or units, which are neither header, comment nor row.
    pub titles: usize,
    /// Blank and comment lines.
    pub blanks: usize,
}

/// What a separator makes of a line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cut {
    separator: Separator,
    cells: usize,
    pub numbers: usize,
    pub words: usize,
    /// The cells up to the last that is not empty.
    pub filled: usize,
}

impl Cut {
    pub fn new(line: &[u8], separator: Separator) -> Self {
        let mut cells = Vec::new();
        separator.split(line, &mut cells);
        let numbers = cells.iter().filter(|&cell| number::parse(&line[cell.clone()]).is_some()).count();
        let words = cells.iter().filter(|cell| !cell.is_empty()).count() - numbers;
        let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        Self { separator, cells: cells.len(), numbers, words, filled }
    }

    /// The cut that leaves the fewest words, if the line has two numbers under any.
    fn best(line: &[u8]) -> Option<Self> {
        let cuts = Separator::ALL.into_iter().map(|separator| Self::new(line, separator));
        cuts.filter(|cut| cut.numbers >= 2).min_by_key(|cut| cut.words)
    }
}

/// A line that could be the header.
struct Candidate {
    line: usize,
    names: Vec<String>,
    commented: bool,
    fits: bool,
    known: usize,
}

/// Reads ahead, and leaves `lines` after the header.
pub(super) fn read(lines: &mut Lines) -> Result<Head, Fault> {
    let (mut head, row) = read_ahead(lines)?;
    let separator = row.separator;
    let cut = |line: &Vec<u8>| {
        comment(line).is_none().then(|| Cut::new(line, separator)).filter(|cut| cut.filled > 0)
    };
    let typical =
        head.iter().position(|line| cut(line) == Some(row)).expect("the typical row is one of these lines");
    let candidates =
        (typical.saturating_sub(HEADER_REACH)..typical).filter_map(|line| candidate(&head, line, row));
    let header = candidates.max_by_key(|c| (c.known >= 2, c.fits, !c.commented, c.known, c.line));
    let doubtful_names = header.as_ref().is_some_and(|header| header.commented && header.known < 2);
    let (mut names, mut first) =
        header.map_or((Vec::new(), 0), |h| (h.names, if doubtful_names { 0 } else { h.line + 1 }));
    let header = first.checked_sub(1).map(|line| head[line].clone()).unwrap_or_default();
    let above = &head[..first.saturating_sub(1)];
    let titles = above.iter().filter_map(cut).count();
    let blanks = above.len() - titles;

    // A line of words under the header has its units.
    if first > 0
        && cut(&head[first])
            .is_some_and(|cut| cut.numbers < cut.words && cut != row && cut.cells == row.cells)
    {
        let units = texts(&head[first], separator)
            .into_iter()
            .map(|unit| unit.trim_matches(['[', ']', '(', ')']).to_owned());
        names
            .iter_mut()
            .zip(units)
            .filter(|(_, unit)| unit.starts_with(|c: char| c.is_alphabetic() || c == '°'))
            .for_each(|(name, unit)| *name += &format!(" [{unit}]"));
    } else if names.is_empty() {
        let line = head.iter().position(|line| cut(line).is_some_and(|cut| cut.numbers >= 2)).unwrap_or(0);
        first = if numbered_columns(&head[line..], separator).map_err(|fault| fault.at(line + 1))? {
            line + 1
        } else {
            0
        };
    }
    let width = if names.is_empty() { row.filled } else { names.len() };
    lines.put_back(head.split_off(first));
    Ok(Head { separator, names, header, doubtful_names, width, numbers: row.numbers, titles, blanks })
}

/// The first lines, and the cut that finds the most numbers, and the fewest words, among them.
fn read_ahead(lines: &mut Lines) -> Result<(Vec<Vec<u8>>, Cut), Fault> {
    let (mut head, mut cuts, mut bytes, mut run) = (Vec::new(), Vec::new(), 0, 0);
    while run < SAMPLE && head.len() < MAX_HEAD.0 && bytes < MAX_HEAD.1 {
        let mut line = Vec::new();
        if !lines.append_to(&mut line)? {
            break;
        }
        if comment(&line).is_none() && !line.trim_ascii().is_empty() {
            let cut = Cut::best(&line);
            run = if cut.is_some() { run + 1 } else { 0 };
            cuts.extend(cut);
        }
        bytes += line.len();
        head.push(line);
    }
    let (mut votes, recent) = (BTreeMap::new(), &cuts[cuts.len().saturating_sub(SAMPLE)..]);
    for (index, cut) in recent.iter().enumerate() {
        votes.entry(*cut).or_insert((0, std::cmp::Reverse(index))).0 +=
            100 * cut.numbers.pow(2) / (cut.numbers + cut.words);
    }
    let Some((row, _)) = votes.into_iter().max_by_key(|&(_, vote)| vote) else {
        if head.is_empty() {
            refuse!("the file is empty");
        }
        refuse!(
            "no row of data was found up to line {}: a row has at least a position and a momentum, parted by commas, \
             semicolons, tabs or spaces",
            head.len()
        );
    };
    let alike = |cut: &Cut| cut.cells == row.cells || cut.filled == row.filled;
    if recent.windows(2).filter(|two| alike(&two[0]) && !alike(&two[1])).count() >= 4 {
        refuse!(
            "lines of different lengths take turns, so a record spans several lines: save one state on each line"
        );
    }
    Ok((head, row))
}

fn texts(line: &[u8], separator: Separator) -> Vec<String> {
    let mut cells = Vec::new();
    separator.split(line, &mut cells);
    cells.into_iter().map(|cell| String::from_utf8_lossy(&line[cell]).trim().replace("\"\"", "\"")).collect()
}

fn candidate(head: &[Vec<u8>], line: usize, row: Cut) -> Option<Candidate> {
    let commented = comment(&head[line]);
    let text =
        commented.map_or(&head[line][..], |text| &text[text.iter().take_while(|&&b| b == b'#').count()..]);
    // `numpy.savetxt` writes the header as it is given, whatever separates the numbers.
    let ways = Separator::ALL
        .into_iter()
        .chain([row.separator])
        .flat_map(|separator| [(separator, false), (separator, true)]);
    let cuts = ways.filter_map(|(separator, with_units)| {
        let mut names = texts(text, separator);
        if separator == Separator::Spaces && with_units {
            names = join_units(names);
        }
        if commented.is_some() {
            drop_caption(&mut names);
        }
        names.truncate(names.iter().rposition(|name| !name.is_empty())? + 1);
        if names.len() < 2 || names.iter().any(|name| number::parse(name.as_bytes()).is_some()) {
            return None;
        }
        if separator == Separator::Spaces && names.iter().any(|name| names::is_prose(name)) {
            return None;
        }
        let fits = (row.filled..=row.cells).contains(&names.len());
        let known = names::of_header(&names).iter().filter(|name| names::is_known(&name.key)).count();
        let own = separator == row.separator && commented.is_none();
        let plausible = fits && (separator == row.separator || known >= 2) || own && 2 * known > names.len();
        plausible.then_some(Candidate { line, names, commented: commented.is_some(), fits, known })
    });
    cuts.max_by_key(|c| (c.fits, c.known))
}

/// In `t [s] x [m]` the units are no columns.
fn join_units(words: Vec<String>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for word in words {
        match names.last_mut() {
            Some(name) if word.starts_with(['[', '(']) => *name = format!("{name} {word}"),
            _ => names.push(word),
        }
    }
    names
}

/// In `# columns: t q p` the first word is no column.
fn drop_caption(names: &mut Vec<String>) {
    match names.first().and_then(|first| first.split_once(':')).map(|(_, name)| name.trim().to_owned()) {
        Some(name) if name.is_empty() => drop(names.remove(0)),
        Some(name) => names[0] = name,
        None => {}
    }
}

/// Whether the first line is the `,0,1,2` that pandas writes for columns without names.
fn numbered_columns(rows: &[Vec<u8>], separator: Separator) -> Result<bool, Fault> {
    let cells = texts(&rows[0], separator);
    let indexed = cells.first().is_some_and(String::is_empty);
    let counts = cells.iter().skip(usize::from(indexed)).enumerate().all(|(i, cell)| *cell == i.to_string());
    if !counts || indexed || separator == Separator::Spaces {
        return Ok(counts && indexed);
    }
    // pandas writes a point in every float, so a whole number without one shows that another program wrote this.
    if rows[1..].iter().flat_map(|row| texts(row, separator)).any(|cell| cell.parse::<i64>().is_ok()) {
        return Ok(false);
    }
    refuse!(
        "the line could be a row or the columns' numbers, as pandas writes them: if it is a row, put a header above \
         it, and otherwise put names in its place"
    )
}
