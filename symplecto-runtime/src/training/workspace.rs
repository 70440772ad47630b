//! The caller's scratch, divided up for pullbacks of many samples.

use crate::chain::Chain;
use crate::dim::{Dim, Len};
use crate::engine::{Engine, Sink, clear, spare_cells, total};
use crate::flat;
use crate::lanes::{PhaseBuffer, Pick};
use crate::passes::{Pull, Record, Tape};
use crate::survey::Survey;

/// A longer tape, in bytes, is slower than undoing the blocks, and is not kept.
const LONGEST_TAPE: usize = 16 << 20;

/// The lengths of a workspace's arrays.
#[derive(Clone, Copy)]
pub struct Lengths {
    tape: Option<usize>,
    /// The tape or, without one, a memo.
    memos: usize,
    room: usize,
    spare: usize,
    cells: usize,
}

impl Lengths {
    pub fn of<E: Engine, C: Chain<E::Real>>(chain: C) -> Self {
        let (mut tape, n, room) = (0usize, chain.planes(), chain.room().units(E::SPAN));
        let visit = &mut |block: super::Use| {
            tape = tape.saturating_add(crate::passes::entry::<E>(n.get(), block.room))
        };
        chain.first_to_last(&mut Survey { n, weights: chain.weights(), parameters: &[], visit });
        let tape = (tape <= LONGEST_TAPE / size_of::<E::Unit>()).then_some(tape);
        let spare = chain.spare::<E>();
        // Temporaries that are not on the stack come from the end of the memos.
        let memos = tape.map_or(room, |tape| if spare == 0 { tape } else { tape + room });
        Self { tape, memos, room, spare, cells: chain.weights().len() + spare_cells::<E>() }
    }

    /// The scratch that it takes, with room to align it.
    pub fn numbers<E: Engine>(self) -> usize {
        let units = self.memos + self.room + self.spare + 1;
        (units * size_of::<E::Unit>() + self.cells * size_of::<E::Cell>()) / size_of::<E::Real>()
    }
}

/// Everything that the forward and the backward pass over one tile of samples share.
pub struct Workspace<'a, E: Engine, C: Chain<E::Real>> {
    e: E,
    chain: C,
    registers: <C::K as Dim>::Buffer<'a, E::Number>,
    tape: Tape<'a, E>,
    work: &'a mut [E::Unit],
    spare: &'a mut [E::Unit],
    /// The images, after `forward`.
    pub z: PhaseBuffer<'a, E, C::N>,
    /// The gradient in the weights.
    pub cells: &'a mut [E::Cell],
}

impl<'a, E: Engine, C: Chain<E::Real>> Workspace<'a, E, C> {
    #[inline(always)]
    pub fn new(e: E, chain: C, mut scratch: &'a mut [E::Real]) -> Self {
        let lengths = Lengths::of::<E, C>(chain);
        let mut spare = flat::take(e.zero_unit(), &mut scratch, lengths.spare);
        Self {
            e,
            chain,
            registers: e.buffer(chain.registers(), e.zero(), &mut spare),
            z: PhaseBuffer::new(e, chain.planes(), &mut spare),
            spare,
            tape: Tape { units: flat::take(e.zero_unit(), &mut scratch, lengths.memos), top: lengths.tape },
            work: flat::take(e.zero_unit(), &mut scratch, lengths.room),
            cells: flat::take(e.zero_cell(), &mut scratch, lengths.cells),
        }
    }

    /// One more state, of at most three.
    #[inline(always)]
    pub fn state(&mut self) -> PhaseBuffer<'a, E, C::N> {
        PhaseBuffer::new(self.e, self.chain.planes(), &mut self.spare)
    }

    /// Forgets what pullbacks have added.
    #[inline(always)]
    pub fn clear(&mut self) {
        clear(self.e, self.chain.large_layout(), &mut self.cells[..self.chain.weights().len()]);
    }

    /// Sets `gradient` to the sum of what they added.
    #[inline(always)]
    pub fn total(&self, gradient: &mut [E::Real]) {
        total(self.e, self.chain.large_layout(), self.cells, gradient);
    }

    /// Maps the picked samples.
    #[inline(always)]
    pub fn forward(&mut self, pick: Pick, inputs: &[E::Real], parameters: &[E::Real]) {
        pick.states(inputs, &mut self.z);
        pick.parameters(parameters, self.chain.family(), (*self.registers).as_mut());
        self.chain.derive(self.e, (*self.registers).as_mut());
        self.tape.top = self.tape.top.and(Some(0));
        let context = self.chain.context(self.e, self.registers.as_ref());
        self.chain.first_to_last(&mut Record { context, z: self.z.phase(), tape: &mut self.tape });
    }

    /// Pulls `w` back, and adds to the cells. It may overwrite `z`, but leaves the tape for another pullback.
    #[inline(always)]
    pub fn pull(&mut self, w: &mut PhaseBuffer<E, C::N>) {
        let tape = &mut Tape { units: self.tape.units, top: self.tape.top };
        let sink = &mut Sink::new(self.chain.weights(), self.cells);
        let context = self.chain.context(self.e, self.registers.as_ref());
        self.chain.last_to_first(&mut Pull {
            context,
            z: self.z.phase(),
            w: w.phase(),
            tape,
            work: self.work,
            sink,
        });
    }
}
