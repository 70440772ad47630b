//! `Ridge(R)`: s = c R′(y), with y = a·q + b·p; Q = q + s b; P = p − s a.

use super::{Block, Input, Kind, Phase, Step, keep, kept};
use crate::engine::Engine;
use crate::layout::Room;
use crate::layout::{Group, Role, Tensor, Weights, has_bit};
use crate::maths::{Lane, Real};
use crate::potentials::{Back, Potential};

/// The trained direction (a, b). For an angle, aᵢ counts as 0.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Direction<T, const N: usize, const ANGLES: u128 = 0> {
    a: [T; N],
    b: [T; N],
}

impl<T, const N: usize, const ANGLES: u128> Weights for Direction<T, N, ANGLES> {
    const GROUP: &'static Group<'static> =
        &Group::of(&[Tensor { name: "direction", shape: &[2, N], role: Role::Direction }]);
    const ANGLES: u128 = ANGLES;
}

impl<T: Real, const N: usize, const ANGLES: u128> Direction<T, N, ANGLES> {
    /// `sign` a·`x` + b·`y`.
    #[inline(always)]
    fn project<L: Lane<Real = T>>(&self, x: &[L; N], y: &[L; N], sign: T) -> L {
        let mut sum = y[0].splat(self.b[0]) * y[0];
        for i in 0..N {
            if i > 0 {
                sum = sum.splat(self.b[i]).mul_add(y[i], sum);
            }
            if !has_bit(ANGLES, i) {
                sum = sum.splat(sign * self.a[i]).mul_add(x[i], sum);
            }
        }
        sum
    }

    /// Adds `s` b to `x`, and `t` a to `y`.
    #[inline(always)]
    fn push<L: Lane<Real = T>>(&self, s: L, x: &mut [L; N], t: L, y: &mut [L; N]) {
        for i in 0..N {
            x[i] = s.splat(self.b[i]).mul_add(s, x[i]);
            if !has_bit(ANGLES, i) {
                y[i] = t.splat(self.a[i]).mul_add(t, y[i]);
            }
        }
    }
}

/// The ridge, which keeps y.
#[derive(Clone, Copy)]
pub struct Ridge<'a, P, T, const N: usize, const ANGLES: u128>(pub P, pub &'a Direction<T, N, ANGLES>);

impl<T: Real, const N: usize, P: Potential<T, 1>, const ANGLES: u128> Block<T, N>
    for Ridge<'_, P, T, N, ANGLES>
{
    const KIND: Kind = Kind::Ridge;
    const ROOM: Room = P::ROOM.plus(Room::arrays(1, 1));

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E>, z: &mut Phase<E::Number, N>, memo: &mut [E::Unit]) {
        let ((kept, memo), mut slope) = (keep::<E, 1>(memo), step.empty());
        self.0.gradient(
            step.at(&[self.1.project(&z.q, &z.p, T::one())]),
            step.c.constant(1.0),
            &mut slope,
            memo,
        );
        kept[0] = slope[0];
        let s = step.c * slope[0];
        self.1.push(s, &mut z.q, -s, &mut z.p);
    }

    /// ṡ = c R″ (a·q̇ + b·ṗ);  Q̇ = q̇ + ṡ b;  Ṗ = ṗ − ṡ a.
    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        (q, p): Input<E, N>,
        v: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        let (dy, mut ds) = (step.c * self.1.project(&v.q, &v.p, T::one()), step.empty());
        self.0.pullback(step.at(&[self.1.project(q, p, T::one())]), &[dy], &mut ds, kept::<E, 1>(back).1);
        self.1.push(ds[0], &mut v.q, -ds[0], &mut v.p);
    }

    /// ȳ = c R″ (b·Q̄ − a·P̄);  ā = ȳ q − s P̄;  b̄ = ȳ p + s Q̄;  q̄ = Q̄ + ȳ a;  p̄ = P̄ + ȳ b.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        (q, p): Input<E, N>,
        w: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        let ((slope, mut back), mut dy) = (kept::<E, 1>(back), step.empty());
        let (s, ds) = (step.c * slope[0], step.c * self.1.project(&w.p, &w.q, -T::one()));
        self.0.pullback(step.at(&[self.1.project(q, p, T::one())]), &[ds], &mut dy, back.after(0));
        for i in 0..N {
            back.sink.add(&self.1.b[i], dy[0], p[i]);
            back.sink.add(&self.1.b[i], s, w.q[i]);
            if !has_bit(ANGLES, i) {
                back.sink.add(&self.1.a[i], dy[0], q[i]);
                back.sink.add(&self.1.a[i], -s, w.p[i]);
            }
        }
        self.1.push(dy[0], &mut w.p, dy[0], &mut w.q);
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
        visit(&self.1.a);
    }
}
