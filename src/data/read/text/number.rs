//! Numbers as programs print them and spreadsheets save them.

/// Reads a number with a decimal point or comma, and with Fortran's exponents.
pub(super) fn parse(cell: &[u8]) -> Option<f64> {
    parse_plain(cell).or_else(|| parse_unusual(cell))
}

/// Reads a number as Rust and Python print it.
#[inline]
pub(super) fn parse_plain(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell).ok()
}

fn parse_unusual(cell: &[u8]) -> Option<f64> {
    const LONGEST: usize = 64;
    let cell = str::from_utf8(cell).ok()?.trim();
    if cell.len() > LONGEST || cell.ends_with(',') {
        return None;
    }
    // The C library of Windows prints this for 0/0.
    if cell.trim_start_matches('-') == "nan(ind)" {
        return Some(f64::NAN);
    }
    let (mut plain, mut length) = ([0; LONGEST + 1], 0);
    for c in cell.chars() {
        plain[length] = match c {
            ',' => b'.',
            'D' | 'd' => b'e',
            '−' => b'-',
            _ => u8::try_from(c).ok()?,
        };
        length += 1;
    }
    // Fortran makes room for an exponent of three digits by dropping its letter: 1.5-100.
    if let [mantissa @ .., b'0'..=b'9', b'+' | b'-', b'1'..=b'3', _, _] = &plain[..length]
        && mantissa.contains(&b'.')
    {
        plain.copy_within(length - 4..length, length - 3);
        plain[length - 4] = b'e';
        length += 1;
    }
    parse_plain(&plain[..length])
}
