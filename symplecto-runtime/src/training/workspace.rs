//! The caller's scratch, divided up for pullbacks of many samples.

use crate::blocks::Phase;
use crate::engine::{Engine, Sink, clear, if_large, spare_cells, total};
use crate::lanes::Pick;
use crate::member::{Blocks, Part};
use crate::passes::{Context, Pull, Record, Tape};
use crate::{Network, State, flat};

/// A longer tape, in bytes, is slower than undoing the blocks, and is not kept.
const LONGEST_TAPE: usize = 16 << 20;

/// The lengths of a workspace's arrays.
#[derive(Clone, Copy)]
pub struct Lengths {
    tape: Option<usize>,
    room: usize,
    cells: usize,
}

impl Lengths {
    pub fn of<E: Engine, const N: usize, const K: usize, Net: Network<E::Real, N, K>>(net: &Net) -> Self {
        let mut tape = 0usize;
        super::survey(net, [E::Real::default(); K], &mut |block| {
            tape = tape.saturating_add(crate::passes::entry::<E>(N, block.room));
        });
        let tape = (tape <= LONGEST_TAPE / size_of::<E::Unit>()).then_some(tape);
        Self {
            tape,
            room: const { Net::LAYOUT.room(N).units(E::SPAN) },
            cells: Net::WEIGHTS + spare_cells::<E>(),
        }
    }

    /// The scratch that it takes, with room to align it.
    pub fn numbers<E: Engine>(self) -> usize {
        let units = self.tape.unwrap_or(self.room) + self.room + 1;
        (units * size_of::<E::Unit>() + self.cells * size_of::<E::Cell>()) / size_of::<E::Real>()
    }
}

/// Everything that the forward and the backward pass over one tile of samples share.
pub struct Workspace<'a, E: Engine, const N: usize, const K: usize, Net> {
    net: &'a Net,
    context: Context<E, K>,
    tape: Tape<'a, E>,
    work: &'a mut [E::Unit],
    /// The images, after `forward`.
    pub z: Phase<E::Number, N>,
    /// The gradient in the weights.
    pub cells: &'a mut [E::Cell],
}

impl<'a, E: Engine, const N: usize, const K: usize, Net: Network<E::Real, N, K>> Workspace<'a, E, N, K, Net> {
    #[inline(always)]
    pub fn new(e: E, net: &'a Net, mut scratch: &'a mut [E::Real]) -> Self {
        let lengths = Lengths::of::<E, N, K, Net>(net);
        let units = flat::take(e.zero_unit(), &mut scratch, lengths.tape.unwrap_or(lengths.room));
        Self {
            net,
            context: Context { e, parameters: [e.zero(); K] },
            tape: Tape { units, top: lengths.tape },
            work: flat::take(e.zero_unit(), &mut scratch, lengths.room),
            z: Phase::filled(e.zero()),
            cells: flat::take(e.zero_cell(), &mut scratch, lengths.cells),
        }
    }

    /// Forgets what pullbacks have added.
    #[inline(always)]
    pub fn clear(&mut self) {
        clear(self.context.e, const { if_large(&Net::LAYOUT) }, &mut self.cells[..Net::WEIGHTS]);
    }

    /// Sets `gradient` to the sum of what they added.
    #[inline(always)]
    pub fn total(&self, gradient: &mut [E::Real]) {
        total(self.context.e, const { if_large(&Net::LAYOUT) }, self.cells, gradient);
    }

    /// Maps the picked samples.
    #[inline(always)]
    pub fn forward(&mut self, pick: Pick, inputs: &[State<E::Real, N>], parameters: &[[E::Real; K]]) {
        pick.states(inputs, &mut self.z);
        pick.parameters(parameters, &mut self.context.parameters);
        self.tape.top = self.tape.top.and(Some(0));
        let mut pass = Record { context: &self.context, z: &mut self.z, tape: &mut self.tape };
        Part::<_, 0, 0>::new(self.net, []).first_to_last(&mut pass);
    }

    /// Pulls `w` back, and adds to the cells. It may overwrite `z`, but leaves the tape for another pullback.
    #[inline(always)]
    pub fn pull(&mut self, w: &mut Phase<E::Number, N>) {
        let (tape, sink) = (
            &mut Tape { units: self.tape.units, top: self.tape.top },
            &mut Sink::new(self.net.params(), self.cells),
        );
        let mut pass = Pull { context: &self.context, z: &mut self.z, w, tape, work: self.work, sink };
        Part::<_, 0, 0>::new(self.net, []).last_to_first(&mut pass);
    }
}
