//! The lines of a file that data came from.

/// A line's number for each of many items, held as runs of evenly spaced lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LineNumbers {
    /// The first item of a run, its line, and the lines from one item to the next.
    runs: Vec<(usize, usize, isize)>,
    len: usize,
}

impl LineNumbers {
    pub fn push(&mut self, line: usize) {
        if let Some((_, start, spacing)) = self.runs.last_mut().filter(|run| run.0 + 1 == self.len) {
            *spacing = line.wrapping_sub(*start).cast_signed();
        } else if self.runs.last().is_none_or(|run| follow(run, self.len) != line) {
            self.runs.push((self.len, line, 0));
        }
        self.len += 1;
    }

    pub fn get(&self, item: usize) -> Option<usize> {
        let run = self.runs[..self.runs.partition_point(|run| run.0 <= item)].last()?;
        (item < self.len).then(|| follow(run, item))
    }

    /// The lines of these items alone.
    pub fn select(&self, items: impl Iterator<Item = usize>) -> Self {
        let mut selected = Self::default();
        items.map_while(|item| self.get(item)).for_each(|line| selected.push(line));
        selected
    }
}

fn follow(&(first, start, spacing): &(usize, usize, isize), item: usize) -> usize {
    start.wrapping_add_signed((item - first).cast_signed().wrapping_mul(spacing))
}
