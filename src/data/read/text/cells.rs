//! Cuts a line into cells. Unlike a CSV library's, these may be padded, or parted by runs of spaces.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Separator {
    Byte(u8),
    Spaces,
}

impl Separator {
    /// In the order of preference, where two cut a line equally well.
    pub const ALL: [Self; 5] =
        [Self::Byte(b';'), Self::Byte(b','), Self::Byte(b'\t'), Self::Byte(b'|'), Self::Spaces];

    fn find(self, text: &[u8]) -> Option<usize> {
        // A cell is too short for a call of the vector search to pay, so this compares eight bytes at a time.
        const ONES: u64 = u64::MAX / 255;
        let [a, b] = if let Self::Byte(separator) = self { [separator; 2] } else { *b" \t" };
        let (words, rest) = text.as_chunks();
        for (i, &word) in words.iter().enumerate() {
            let [x, y] = [a, b].map(|byte| u64::from_le_bytes(word) ^ (ONES * u64::from(byte)));
            let zero_bytes = (x.wrapping_sub(ONES) & !x | y.wrapping_sub(ONES) & !y) & (ONES << 7);
            if zero_bytes != 0 {
                return Some(8 * i + zero_bytes.trailing_zeros() as usize / 8);
            }
        }
        rest.iter().position(|&byte| byte == a || byte == b).map(|i| 8 * words.len() + i)
    }

    /// Finds the cells of `line` without their padding and quotes, up to a comment.
    /// Gives false if the line ends within quotes.
    pub fn split(self, line: &[u8], cells: &mut Vec<Range<usize>>) -> bool {
        cells.clear();
        let is_padding = |byte: u8| byte.is_ascii_whitespace() && self != Self::Byte(byte);
        let mut start = 0;
        loop {
            start += line[start..].iter().take_while(|&&byte| is_padding(byte)).count();
            let rest = &line[start..];
            if self == Self::Spaces && (rest.is_empty() || starts_comment(rest)) {
                return true;
            }
            let mut quoted = 0;
            if rest.first() == Some(&b'"') {
                let Some(length) = quoted_length(rest) else {
                    cells.push(start..line.len());
                    return false;
                };
                quoted = length;
            }
            let end = self.find(&rest[quoted..]).map(|end| quoted + end);
            let mut cell = rest[..end.unwrap_or(rest.len())].trim_ascii_end();
            if end.is_none()
                && let Some(comment) = cell[quoted..].windows(3).position(|three| three == b" # ")
            {
                cell = cell[..quoted + comment].trim_ascii_end();
            }
            let quote = usize::from(quoted > 0 && quoted == cell.len());
            cells.push(start + quote..start + cell.len() - quote);
            match end {
                Some(end) => start += end + 1,
                None => return true,
            }
        }
    }
}

/// The length of the quotation that `text` starts with. A doubled quote does not close it.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += memchr::memchr(b'"', &text[length..])? + 1;
        if text.get(length) != Some(&b'"') {
            return Some(length);
        }
        length += 1;
    }
}

/// A spreadsheet's errors begin with `#` too, and a row that starts with one must not pass for a comment.
fn starts_comment(text: &[u8]) -> bool {
    const ERRORS: [&[u8]; 8] =
        [b"N/A", b"DIV/0!", b"VALUE!", b"REF!", b"NUM!", b"NAME?", b"NULL!", b"ERROR!"];
    let Some(rest) = text.strip_prefix(b"#") else { return false };
    let too_narrow =
        rest.starts_with(b"##") && matches!(rest.iter().find(|&&b| b != b'#'), Some(b',' | b';' | b'\t'));
    !too_narrow && !ERRORS.iter().any(|error| rest.starts_with(error))
}

/// The text after the marker, if the line is a comment. `@`, `*` and `$` open the head lines of MAD-X's tables.
pub(super) fn comment(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    match line {
        [b'#', rest @ ..] if starts_comment(line) => Some(rest),
        [b'%' | b'!', rest @ ..] | [b'/', b'/', rest @ ..] | [b'@' | b'*' | b'$', b' ', rest @ ..] => {
            Some(rest)
        }
        // The fence around a table that was copied from a Markdown page.
        [b'`', b'`', b'`', ..] => Some(b""),
        _ => None,
    }
}
