//! `Ridge(R)`: s = c R′(y), with y = a·q + b·p; Q = q + s b; P = p − s a.

use super::{Block, Input, Kind, Memos, Phase, Step};
use crate::dim::{Const, Dim, Len};
use crate::engine::Engine;
use crate::flat::flat;
use crate::layout::Room;
use crate::layout::{FieldRef, Group, Role, Tensor, Weights, has_bit};
use crate::maths::{Lane, Real};
use crate::potentials::poly::PolyKernel;
use crate::potentials::{At, Backprop, Numbers, Potential, keep, kept};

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

flat!([const N: usize, const ANGLES: u128] Direction<T, N, ANGLES>);

/// The weights of a [`Direction`], on some number of planes.
#[derive(Clone, Copy)]
struct Axis<'a, E: Engine> {
    a: &'a [E::Real],
    b: &'a [E::Real],
    angles: u128,
}

impl<'a, E: Engine> Axis<'a, E> {
    #[inline(always)]
    fn of<N: Dim>(field: &'a impl FieldRef<E::Real>, step: Step<E, N>) -> Self {
        let (a, b) = field.numbers()[..2 * step.n.get()].split_at(step.n.get());
        Self { a, b, angles: field.angles() }
    }

    /// `sign` a·`x` + b·`y`.
    #[inline(always)]
    fn project<N: Dim>(self, n: N, x: &Numbers<E, N>, y: &Numbers<E, N>, sign: E::Real) -> E::Number {
        let mut sum = y[0].splat(self.b[0]) * y[0];
        for i in 0..n.get() {
            if i > 0 {
                sum = sum.splat(self.b[i]).mul_add(y[i], sum);
            }
            if !has_bit(self.angles, i) {
                sum = sum.splat(sign * self.a[i]).mul_add(x[i], sum);
            }
        }
        sum
    }

    /// Adds `s` b to `x`, and `t` a to `y`.
    #[inline(always)]
    fn push<N: Dim>(self, n: N, s: E::Number, x: &mut Numbers<E, N>, t: E::Number, y: &mut Numbers<E, N>) {
        for i in 0..n.get() {
            x[i] = s.splat(self.b[i]).mul_add(s, x[i]);
            if !has_bit(self.angles, i) {
                y[i] = t.splat(self.a[i]).mul_add(t, y[i]);
            }
        }
    }
}

/// The potential's one input.
#[inline(always)]
fn at<'a, E: Engine, N>(step: Step<'a, E, N>, y: &'a [E::Number; 1]) -> At<'a, E, Const<1>> {
    At { e: step.e, n: Const, x: y, parameters: step.parameters }
}

/// The ridge, which keeps y.
#[derive(Clone, Copy)]
pub struct Ridge<P, W>(pub P, pub W);

impl<T: Real, N: Dim, P: Potential<T, Const<1>>, W: FieldRef<T>> Block<T, N> for Ridge<P, W> {
    const KIND: Kind = Kind::Ridge;

    #[inline(always)]
    fn room(self, _: N) -> Room {
        self.0.room().plus(Room::arrays(1, 1))
    }

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, memo: &mut [E::Unit]) {
        let (axis, (kept, memo), mut slope) = (Axis::of(&self.1, step), keep::<E>(1, memo), [-step.e.zero()]);
        let y = [axis.project(step.n, z.q, z.p, T::one())];
        self.0.gradient(at(step, &y), step.c.constant(1.0), &mut slope, memo);
        kept[0] = slope[0];
        let s = step.c * slope[0];
        axis.push(step.n, s, z.q, -s, z.p);
    }

    /// ṡ = c R″ (a·q̇ + b·ṗ);  Q̇ = q̇ + ṡ b;  Ṗ = ṗ − ṡ a.
    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (q, p): Input<E, N>,
        v: Phase<E, N>,
        back: Backprop<E>,
    ) {
        let (axis, mut ds) = (Axis::of(&self.1, step), [-step.e.zero()]);
        let (y, dy) =
            (axis.project(step.n, q, p, T::one()), step.c * axis.project(step.n, v.q, v.p, T::one()));
        self.0.pullback(at(step, &[y]), &[dy], &mut ds, kept(1, back).1);
        axis.push(step.n, ds[0], v.q, -ds[0], v.p);
    }

    /// ȳ = c R″ (b·Q̄ − a·P̄);  ā = ȳ q − s P̄;  b̄ = ȳ p + s Q̄;  q̄ = Q̄ + ȳ a;  p̄ = P̄ + ȳ b.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (q, p): Input<E, N>,
        w: Phase<E, N>,
        back: Backprop<E>,
    ) {
        let (axis, (slope, mut back), mut dy) = (Axis::of(&self.1, step), kept(1, back), [-step.e.zero()]);
        let (s, ds) = (step.c * slope[0], step.c * axis.project(step.n, w.p, w.q, -T::one()));
        self.0.pullback(at(step, &[axis.project(step.n, q, p, T::one())]), &[ds], &mut dy, back.after(0));
        if let Some(cells) = back.sink.cells(&self.1.numbers()[..2 * step.n.get()]) {
            let (a, b) = cells.split_at_mut(step.n.get());
            for i in 0..step.n.get() {
                E::add_product(&mut b[i], dy[0], p[i]);
                E::add_product(&mut b[i], s, w.q[i]);
                if !has_bit(axis.angles, i) {
                    E::add_product(&mut a[i], dy[0], q[i]);
                    E::add_product(&mut a[i], -s, w.p[i]);
                }
            }
        }
        axis.push(step.n, dy[0], w.p, dy[0], w.q);
    }

    /// c̄ = R′ (b·q̄ − a·p̄).
    #[inline(always)]
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        _: Input<E, N>,
        (wq, wp): Input<E, N>,
        (memo, _): Memos<E>,
    ) -> E::Number {
        E::numbers(memo)[0] * Axis::of(&self.1, step).project(step.n, wp, wq, -T::one())
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
        visit(self.1.numbers());
    }
}

/// A ridge whose potential is a lone polynomial.
pub type PolyRidge<W, D, A> = Ridge<PolyKernel<W, D>, A>;

/// Applies `count` ridges to one point on a fixed number of planes, where each would wait for the one before.
///
/// A ridge moves z by a number t times a vector v that is known early. So the next one's y is (a, b)·z + t (a, b)·v,
/// and only that last multiply-add waits for t.
#[inline(always)]
pub fn apply_overlapped<E: Engine, N: Dim, W: FieldRef<E::Real>, D: Len, A: FieldRef<E::Real>>(
    count: usize,
    ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
    step: Step<E, N>,
    z: Phase<E, N>,
) {
    let (e, n, one) = (step.e, step.n, E::Real::of(1.0));
    let (mut t, mut vq, mut vp) = (e.zero(), n.buffer(e.zero(), &mut []), n.buffer(e.zero(), &mut []));
    for k in 0..count {
        let Ridge(poly, direction) = ridge(k);
        let (axis, (weight, offset)) = (Axis::of(&direction, step), poly.line(e));
        let early = weight.mul_add(axis.project(n, z.q, z.p, one), offset);
        let argument = (weight * axis.project(n, &vq, &vp, one)).mul_add(t, early);
        for i in 0..n.get() {
            (z.q[i], z.p[i]) = (t.mul_add(vq[i], z.q[i]), t.mul_add(vp[i], z.p[i]));
            (vq[i], vp[i]) = (-e.zero(), -e.zero());
        }
        axis.push(n, step.c * weight, &mut vq, -(step.c * weight), &mut vp);
        t = poly.slope_by_fours(at(step, &[argument]));
    }
    for i in 0..n.get() {
        (z.q[i], z.p[i]) = (t.mul_add(vq[i], z.q[i]), t.mul_add(vp[i], z.p[i]));
    }
}
