//! Lines of bounded length, with any of the three line ends.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use crate::data::read::MAX_LINE;
use crate::data::read::fault::{Fault, refuse};

pub(super) struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    /// Lines that were read ahead, and are given again first.
    ahead: VecDeque<Vec<u8>>,
    after_return: bool,
    /// The number of the last line given, from 1.
    pub number: usize,
    cut_off: bool,
}

impl<'a> Lines<'a> {
    /// A byte-order mark is dropped, and UTF-16 behind one becomes UTF-8.
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        let decoded =
            encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let input = BufReader::with_capacity(1 << 16, Box::new(decoded) as Box<dyn Read>);
        Self { input, ahead: VecDeque::new(), after_return: false, number: 0, cut_off: false }
    }

    /// Whether the input ended within the last line given.
    pub fn is_cut_off(&self) -> bool {
        self.cut_off && self.ahead.is_empty()
    }

    /// Takes back the last lines that were given.
    pub fn put_back(&mut self, lines: Vec<Vec<u8>>) {
        self.number -= lines.len();
        self.ahead = lines.into();
    }

    /// Appends the next line without its end, if there is one.
    pub fn append_to(&mut self, line: &mut Vec<u8>) -> Result<bool, Fault> {
        if let Some(ahead) = self.ahead.pop_front() {
            line.extend(ahead);
            self.number += 1;
            return Ok(true);
        }
        let start = line.len();
        loop {
            let buffer = self.input.fill_buf()?;
            if std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n') {
                self.input.consume(1);
                continue;
            }
            let end = memchr::memchr3(b'\n', b'\r', 0, buffer);
            let (length, terminator) = (end.unwrap_or(buffer.len()), end.map(|end| buffer[end]));
            let exhausted = buffer.is_empty();
            line.extend_from_slice(&buffer[..length]);
            self.input.consume(length + usize::from(end.is_some()));

            if terminator == Some(0) {
                refuse!(
                    at(self.number + 1),
                    "it has a zero byte, so it is neither text nor .npy: save CSV in UTF-8"
                );
            }
            if line.len() > MAX_LINE {
                refuse!(
                    at(self.number + 1),
                    "the line is longer than {MAX_LINE} bytes: a row holds one state or pair"
                );
            }
            if exhausted && line.len() == start {
                return Ok(false);
            }
            if exhausted || terminator.is_some() {
                self.cut_off = exhausted;
                self.after_return = terminator == Some(b'\r');
                self.number += 1;
                return Ok(true);
            }
        }
    }
}
