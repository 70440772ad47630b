//! The two walks over a network's blocks, as lists of instructions.

use std::vec::Vec;

use super::PADDING;
use super::field::{Plain, Slot};
use super::potential::{Shape, Term, Terms};
use super::program::{Leaves, Program};
use crate::blocks::{
    Damp, Flip, Flow, Kind, Mix, PScale, PShear, QScale, QShear, Ridge, Rotation, Stretch, TEMPORARIES,
};
use crate::chain::Chain;
use crate::dim::Dyn;
use crate::engine::{Engine, if_large};
use crate::layout::{Layout, Room};
use crate::maths::Real;
use crate::potentials::poly::PolyKernel;
use crate::walk::Pass;

/// The language nests no deeper.
const DEEPEST: usize = 64;

/// One block of a formula.
#[derive(Clone, Debug)]
pub struct Application {
    pub kind: Kind,
    /// An index into the schedule's potentials, if the block has one.
    pub potential: usize,
    /// The block's own weights, if it has any.
    pub own: Slot,
    pub factor: Factor,
    /// The index of each weight that the factor reads, and the derivative in it of the factor's register.
    pub slopes: Vec<(usize, Factor)>,
}

/// A number times, perhaps, a register.
#[derive(Clone, Copy, Debug)]
pub struct Factor {
    pub scale: f64,
    /// A parameter or, counting on after those, one of the schedule's factors.
    pub register: Option<usize>,
}

impl Factor {
    #[inline(always)]
    fn value<T: Real, P: Pass<T, Dyn>>(self, pass: &P) -> P::Number {
        let scale = pass.constant(self.scale);
        if let Some(register) = self.register { scale * pass.parameter(register) } else { scale }
    }
}

#[derive(Clone, Debug)]
pub enum Instruction {
    Block(Application),
    /// Starts a loop over the next `len` instructions. With a `step` of ±1, it runs through an array's copies.
    Loop {
        count: u32,
        step: isize,
        len: usize,
    },
    /// Ends it.
    End {
        count: u32,
        step: isize,
        len: usize,
    },
}

/// What all walks of a network share.
#[derive(Clone, Debug)]
pub struct Schedule {
    planes: usize,
    family: usize,
    potentials: Vec<(Vec<Term>, Room)>,
    factors: Vec<Program>,
    registers: usize,
    room: Room,
    dense: bool,
    large: bool,
}

impl Schedule {
    /// `None` if a potential has more neurons than the macro's networks may.
    pub fn new(
        layout: &Layout,
        planes: usize,
        potentials: Vec<Vec<Term>>,
        factors: Vec<Program>,
    ) -> Option<Self> {
        let spare = potentials.iter().flatten().fold(Room::NONE, |most, term| most.max(term.spare));
        let with_room = |terms: Vec<Term>| {
            let room = terms.iter().fold(Room::NONE, |room, term| room.plus(term.room));
            (terms, room)
        };
        let (family, longest) =
            (layout.parameters.len(), factors.iter().map(|factor| factor.ops.len()).max());
        layout.room(planes).fits_the_stack().then(|| Self {
            planes,
            family,
            potentials: potentials.into_iter().map(with_room).collect(),
            registers: family + factors.len() + longest.unwrap_or(0),
            factors,
            room: layout.room(planes).plus(spare).plus(Room::arrays(TEMPORARIES, planes)),
            dense: layout.largest_matrix() > 0,
            large: if_large(layout).is_some(),
        })
    }
}

impl Instruction {
    /// The same blocks, with the same factors, in the opposite order.
    pub fn reversed(instructions: &[Self]) -> Vec<Self> {
        let turn = |instruction: &Self| match *instruction {
            Self::Block(ref block) => Self::Block(block.clone()),
            Self::Loop { count, step, len } => Self::End { count, step: -step, len },
            Self::End { count, step, len } => Self::Loop { count, step: -step, len },
        };
        instructions.iter().rev().map(turn).collect()
    }
}

/// A network or a named part of it, with its weights.
#[derive(Clone, Copy)]
pub struct Interpreter<'a, T> {
    pub schedule: &'a Schedule,
    pub layout: &'a Layout<'a>,
    /// First to last, and last to first.
    pub walks: &'a [Vec<Instruction>; 2],
    /// [`PADDING`] more numbers follow the last weight.
    pub weights: &'a [T],
    /// Which copy of a part, counted through all the arrays around it.
    pub copy: usize,
    /// Whether all lanes have the same state.
    pub uniform: bool,
}

/// Evaluates `$body` with `$kernel` bound to the block of an application. See [`Terms`] for `$hot`.
macro_rules! with_block {
    ($net:ident, $block:ident, $copy:ident, $hot:literal, |$kernel:ident| $body:expr) => {{
        let (potential, weights) = ($net.potential($block.potential, $copy), $net.weights);
        with_block!(@match $block.kind, $kernel, $body,
            QShear => QShear(potential.with::<$hot>()),
            PShear => PShear(potential.with::<$hot>()),
            Stretch => Stretch(potential.with::<$hot>()),
            Ridge => Ridge(potential.with::<$hot>(), $block.own.of(weights, $copy)),
            Rotation => Rotation(potential, $block.own.of(weights, $copy)),
            Damp => Damp(&weights[$block.own.offset]),
            Flip => Flip,
            Flow => Flow(potential, Dyn(2 * $net.schedule.planes)),
            QScale => QScale(potential),
            PScale => PScale(potential),
            Mix => Mix(potential, $block.own.of(weights, $copy)),
        )
    }};
    (@match $kind:expr, $kernel:ident, $body:expr, $($name:ident => $value:expr,)*) => {
        match $kind {
            $(Kind::$name => {
                let $kernel = $value;
                $body
            })*
        }
    };
}

impl<'a, T: Real> Interpreter<'a, T> {
    #[inline(always)]
    pub(super) fn potential(self, index: usize, copy: usize) -> Terms<'a, T> {
        let (terms, room) = &self.schedule.potentials[index];
        Terms { terms, room: *room, weights: self.weights, copy, uniform: self.uniform }
    }

    /// Compiled once for each pass, whichever way it goes and whoever drives it.
    #[inline(always)]
    fn walk<P: Pass<T, Dyn>>(self, instructions: &[Instruction], pass: &mut P) {
        pass.outline(
            #[inline(always)]
            |pass| self.run(instructions, pass),
        );
    }

    #[inline(always)]
    fn run<P: Pass<T, Dyn>>(self, instructions: &[Instruction], pass: &mut P) {
        // The rounds that are left of the innermost loop, and of those around it.
        let (mut left, mut outer, mut depth) = (0, [0; DEEPEST], 0);
        let (mut next, mut copy) = (0, self.copy);
        while let Some(instruction) = instructions.get(next) {
            next += 1;
            // A loop over one ridge needs no dispatch for each round.
            let ridges = match *instruction {
                Instruction::Block(ref block) => Some((block, 1, 0, 0)),
                Instruction::Loop { count, step, len: 1 } => match &instructions[next] {
                    Instruction::Block(block) => Some((block, count, step, 2)),
                    Instruction::Loop { .. } | Instruction::End { .. } => None,
                },
                Instruction::Loop { .. } | Instruction::End { .. } => None,
            };
            if let Some((block, count, step, skipped)) = ridges
                && let Some((slot, degree)) = self.polynomial_ridge(block)
            {
                let (first, weights) = (entered(copy, count, step), self.weights);
                pass.ridges(
                    count as usize,
                    #[inline(always)]
                    |k| {
                        let copy = first.wrapping_add_signed(step * k as isize);
                        Ridge(
                            PolyKernel(Plain(slot.of(weights, copy)), Dyn(degree)),
                            block.own.of(weights, copy),
                        )
                    },
                    block.factor.value(pass),
                );
                next += skipped;
                continue;
            }
            match *instruction {
                Instruction::Block(ref block) => self.block(block, copy, pass),
                Instruction::Loop { count, step, .. } => {
                    (outer[depth], left, depth, copy) = (left, count, depth + 1, entered(copy, count, step));
                }
                Instruction::End { step, len, .. } if left > 1 => {
                    (left, next, copy) = (left - 1, next - 1 - len, copy.wrapping_add_signed(step));
                }
                Instruction::End { count, step, .. } => {
                    (left, depth) = (outer[depth - 1], depth - 1);
                    if step != 0 {
                        copy /= count as usize;
                    }
                }
            }
        }
    }

    /// The polynomial and its degree, if `block` is a ridge of just that: so little work that a call would double it.
    #[inline(always)]
    fn polynomial_ridge(self, block: &Application) -> Option<(&'a Slot, usize)> {
        if block.kind == Kind::Ridge
            && block.slopes.is_empty()
            && let [Term { shape: Shape::Poly { degree }, slot, .. }] =
                self.potential(block.potential, 0).terms
        {
            return (slot.given == 0).then_some((slot, *degree));
        }
        None
    }

    #[inline(always)]
    fn block<P: Pass<T, Dyn>>(self, block: &Application, copy: usize, pass: &mut P) {
        let factor = block.factor.value(pass);
        with_block!(self, block, copy, true, |kernel| pass.block(kernel, factor));
        if const { P::HAS_GRADIENT } && !block.slopes.is_empty() {
            pass.outline(
                #[inline(always)]
                |pass| self.train_factor(block, copy, pass),
            );
        }
    }

    /// Adds to the gradient of the constants in the factor of the block that was just visited.
    #[inline(always)]
    fn train_factor<P: Pass<T, Dyn>>(self, block: &Application, copy: usize, pass: &mut P) {
        let factor = block.factor.value(pass);
        let bar = with_block!(self, block, copy, false, |kernel| pass.by_factor(kernel, factor));
        for i in 0..block.slopes.len() {
            let (weight, slope) = block.slopes[i];
            pass.add_gradient(
                &self.weights[weight],
                bar * pass.constant(block.factor.scale),
                slope.value(pass),
            );
        }
    }
}

/// The first copy in a loop, counted through the arrays around it too.
#[inline(always)]
fn entered(copy: usize, count: u32, step: isize) -> usize {
    if step == 0 { copy } else { copy * count as usize + if step < 0 { count as usize - 1 } else { 0 } }
}

impl<T: Real> Chain<T> for Interpreter<'_, T> {
    type N = Dyn;
    type K = Dyn;
    const ROOM: Room = Room::NONE;
    const ANGLES: bool = true;
    const DEBUG: bool = cfg!(debug_assertions);
    const DENSE: bool = true;
    const SMALL: bool = false;

    #[inline(always)]
    fn planes(self) -> Dyn {
        Dyn(self.schedule.planes)
    }
    #[inline(always)]
    fn family(self) -> Dyn {
        Dyn(self.schedule.family)
    }
    #[inline(always)]
    fn angles(self) -> u128 {
        self.layout.angles
    }
    #[inline(always)]
    fn weights(&self) -> &[T] {
        &self.weights[..self.weights.len() - PADDING]
    }
    #[inline(always)]
    fn large_layout(&self) -> Option<&Layout<'_>> {
        self.schedule.large.then_some(self.layout)
    }
    #[inline(always)]
    fn first_to_last<P: Pass<T, Dyn>>(self, pass: &mut P) {
        self.walk(&self.walks[0], pass);
    }
    #[inline(always)]
    fn last_to_first<P: Pass<T, Dyn>>(self, pass: &mut P) {
        self.walk(&self.walks[1], pass);
    }
    #[inline(always)]
    fn room(self) -> Room {
        self.schedule.room
    }
    #[inline(always)]
    fn is_dense(self) -> bool {
        self.schedule.dense
    }
    #[inline(always)]
    fn registers(self) -> Dyn {
        Dyn(self.schedule.registers)
    }

    #[inline(always)]
    fn derive<E: Engine<Real = T>>(self, e: E, registers: &mut [E::Number]) {
        let (parameters, rest) = registers.split_at_mut(self.schedule.family);
        let (factors, v) = rest.split_at_mut(self.schedule.factors.len());
        for i in 0..factors.len() {
            let program = &self.schedule.factors[i];
            program.run(e, Leaves { x: &[], vectors: [&[]; 3], weights: self.weights, parameters }, v);
            factors[i] = v[program.outputs[0]];
        }
    }
}
