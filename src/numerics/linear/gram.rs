//! The Gram matrix of a Jacobian, which is most of a fit's work.
//!
//! faer's product reads one operand in place, with a stride of a whole row. Here both come from one packed copy, which is
//! about 1.4 times as fast.

use faer::MatRef;
use rayon::prelude::*;
use symplecto_runtime::simd::{Target, Task, dispatch, reals};

use super::{Cholesky, RowMajor, resize};

/// The side of a tile of the result. Three vectors of any width divide it.
const SIDE: usize = 24;
/// The terms that a tile sums in registers.
const DEPTH: usize = 256;
/// The numbers that are packed at a time, which stay in the last cache.
const PACKED: usize = 1 << 20;

/// One term's factors for a side of a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f64; SIDE]);

/// The lower triangle of JᵀJ, or in the dual form of J Jᵀ.
#[derive(Default)]
pub struct Gram {
    size: usize,
    /// Column after column, padded to whole tiles. Both are kept because fresh pages cost as much as the product.
    entries: Vec<f64>,
    packed: Vec<Line>,
}

impl Gram {
    pub fn form(&mut self, jacobian: &RowMajor, dual: bool) {
        let j = jacobian.view(&jacobian.numbers);
        self.of_rows(if dual { j } else { j.transpose() });
    }

    /// A Aᵀ
    pub(super) fn of_rows(&mut self, a: MatRef<f64>) {
        let (tiles, padded) = (a.nrows().div_ceil(SIDE), a.nrows().next_multiple_of(SIDE));
        self.size = a.nrows();
        resize(&mut self.entries, padded * padded);
        let round = (PACKED / padded).next_multiple_of(2 * DEPTH);
        for first in (0..a.ncols().max(1)).step_by(round) {
            let terms = a.get(.., first..a.ncols().min(first + round));
            let room = self.packed.len().max(tiles * terms.ncols());
            resize(&mut self.packed, room);
            let packed = &mut self.packed[..tiles * terms.ncols()];
            packed.par_chunks_mut(tiles * DEPTH).enumerate().for_each(|(part, lines)| {
                pack(terms.subcols(part * DEPTH, lines.len() / tiles), lines);
            });
            let (packed, size) = (&*packed, self.size);
            self.entries.par_chunks_mut(SIDE * padded).with_max_len(1).enumerate().for_each(
                |(tile, columns)| {
                    if first == 0 {
                        columns.chunks_exact_mut(padded).for_each(|column| column[tile * SIDE..].fill(0.0));
                    }
                    dispatch(Strip { packed, size, tile, columns });
                },
            );
        }
    }

    /// Column `j`, from its diagonal down.
    pub(super) fn column(&self, j: usize) -> &[f64] {
        &self.entries[j * self.size.next_multiple_of(SIDE)..][j..self.size]
    }

    pub fn diagonal(&self) -> impl Iterator<Item = f64> + '_ {
        (0..self.size).map(|j| self.column(j)[0])
    }

    /// The least shift of the diagonal at which rounding leaves the matrix definite, as a rule.
    pub fn least_shift(&self) -> f64 {
        3e-16 * self.diagonal().fold(f64::MIN_POSITIVE, f64::max)
    }

    /// The factor of this matrix plus diag(`shift`), unless rounding leaves that indefinite.
    pub fn factor(&self, shift: impl Fn(usize) -> f64 + Sync) -> Option<Cholesky> {
        let mut factor = Cholesky::default();
        self.refactor(shift, &mut factor).then_some(factor)
    }

    /// The same in the memory of an earlier factor.
    pub fn refactor(&self, shift: impl Fn(usize) -> f64 + Sync, factor: &mut Cholesky) -> bool {
        factor.renew(self.size, |j, column| {
            column.copy_from_slice(self.column(j));
            column[0] += shift(j);
        })
    }
}

/// Lays out the rows of `terms` in groups of `SIDE`, each group column after column.
fn pack(terms: MatRef<f64>, lines: &mut [Line]) {
    let (size, depth) = terms.shape();
    for (k, term) in terms.col_iter().enumerate() {
        for (first, Line(line)) in (0..size).step_by(SIDE).zip(lines[k..].iter_mut().step_by(depth)) {
            match term.try_as_col_major().and_then(|term| term.as_slice()[first..].first_chunk()) {
                Some(whole) => *line = *whole,
                None => *line = std::array::from_fn(|i| if first + i < size { term[first + i] } else { 0.0 }),
            }
        }
    }
}

/// Adds the packed terms to one column of tiles, from the diagonal down.
struct Strip<'a> {
    packed: &'a [Line],
    size: usize,
    tile: usize,
    columns: &'a mut [f64],
}

impl Task<f64> for Strip<'_> {
    type Output = ();

    fn run<W: Target<Real = f64>>(self, zero: W) {
        // As many sums as the registers hold, beside three factors.
        if const { W::REGISTERS >= 32 } { self.add::<W, 8>(zero) } else { self.add::<W, 4>(zero) }
    }
}

impl Strip<'_> {
    fn add<W: Target<Real = f64>, const BREADTH: usize>(self, zero: W) {
        let Self { packed, size, tile, columns } = self;
        let (padded, left) = (columns.len() / SIDE, tile * SIDE);
        for part in packed.chunks(padded / SIDE * DEPTH) {
            let lines = |first: usize| {
                &part[first / SIDE * (part.len() * SIDE / padded)..][..part.len() * SIDE / padded]
            };
            for row in (left..size).step_by(3 * W::WIDTH) {
                for column in (0..SIDE.min(size - left)).step_by(BREADTH) {
                    let (a, b) = ((lines(row), row % SIDE), (lines(left), column));
                    let out = &mut columns[column * padded + row..];
                    zero.outline(
                        #[inline(always)]
                        || add_block::<W, BREADTH>(zero, a, b, out, padded),
                    );
                }
            }
        }
    }
}

/// Adds Σ a bᵀ to a block of three vectors by `BREADTH` columns. Each factor is its lines, and its place in them.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "iterators would not inline into vector code")]
fn add_block<W: Target<Real = f64>, const BREADTH: usize>(
    zero: W,
    (a, row): (&[Line], usize),
    (b, column): (&[Line], usize),
    out: &mut [f64],
    stride: usize,
) {
    let (row, column) = (row.min(SIDE - 3 * W::WIDTH), column.min(SIDE - BREADTH));
    let mut sums = [[zero; 3]; BREADTH];
    for k in 0..a.len().min(b.len()) {
        let mut x = [zero; 3];
        for i in 0..3 {
            x[i] = zero.load(&a[k].0[row + i * W::WIDTH..][..W::WIDTH]);
        }
        for j in 0..BREADTH {
            let y = zero.splat(b[k].0[column + j]);
            for i in 0..3 {
                sums[j][i] = x[i].mul_add(y, sums[j][i]);
            }
        }
    }
    for j in 0..BREADTH {
        let (out, mut total) = (&mut out[j * stride..][..3 * W::WIDTH], sums[j]);
        for i in 0..3 {
            total[i] += zero.load(&out[i * W::WIDTH..][..W::WIDTH]);
        }
        out.copy_from_slice(reals(&total));
    }
}
