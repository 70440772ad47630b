//! `Rot(H)`: turns each plane by φ = c ∂H/∂J, clockwise, as the flow of H does.
//!
//! In a plane with centre (q₀, p₀) and aspect r, u = (q − q₀)/r, v = (p − p₀) r and J = (u² + v²)/2. Then
//! U = u cos φ + v sin φ and V = v cos φ − u sin φ.

use super::{Block, Input, Kind, Memos, Phase, Step};
use crate::dim::Dim;
use crate::engine::{Engine, outline};
use crate::flat::flat;
use crate::layout::Room;
use crate::layout::{FieldRef, Group, Role, Tensor, Weights};
use crate::maths::{Lane, Real, Scalar};
use crate::potentials::{Backprop, Potential, keep, kept};

/// Each plane's trained centre, and the logarithm of its aspect r, which keeps r positive.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Ellipses<T, const N: usize> {
    q: [T; N],
    p: [T; N],
    log_aspect: [T; N],
}

impl<T, const N: usize> Weights for Ellipses<T, N> {
    const GROUP: &'static Group<'static> = &Group::of(&[
        Tensor { name: "centre", shape: &[2, N], role: Role::Centre },
        Tensor { name: "log_aspect", shape: &[N], role: Role::LogAspect },
    ]);
}

flat!([const N: usize] Ellipses<T, N>);

/// A state in the coordinates in which the ellipses are circles.
struct Circles<B> {
    u: B,
    v: B,
    action: B,
    r: B,
    /// 1/r.
    inverse: B,
}

/// The tensors of [`Ellipses`] on `n` planes: q₀, p₀ and ln r.
#[inline(always)]
fn ellipses<T>(field: &impl FieldRef<T>, n: usize) -> [&[T]; 3] {
    let all = field.numbers();
    [&all[..n], &all[n..][..n], &all[2 * n..][..n]]
}

#[inline(always)]
fn circles<'a, E: Engine, N: Dim>(
    field: impl FieldRef<E::Real>,
    step: Step<E, N>,
    (q, p): Input<E, N>,
    spare: &mut &'a mut [E::Unit],
) -> Circles<N::Buffer<'a, E::Number>> {
    let (e, [q0, p0, log_aspect]) = (step.e, ellipses(&field, step.n.get()));
    let (u, v, action) = (step.empty(spare), step.empty(spare), step.empty(spare));
    let mut c = Circles { u, v, action, r: step.empty(spare), inverse: step.empty(spare) };
    for i in 0..step.n.get() {
        let r = Scalar(log_aspect[i]).exp();
        (c.r[i], c.inverse[i]) = (e.splat(r.0), e.splat((r.constant(1.0) / r).0));
        c.u[i] = (q[i] - e.splat(q0[i])) * c.inverse[i];
        c.v[i] = (p[i] - e.splat(p0[i])) * c.r[i];
        c.action[i] = c.u[i].mul_add(c.u[i], c.v[i] * c.v[i]) * step.c.constant(0.5);
    }
    c
}

#[inline(always)]
fn turn<L: Lane>((sin, cos): (L, L), u: L, v: L) -> (L, L) {
    (u.mul_add(cos, v * sin), v.mul_add(cos, -(u * sin)))
}

/// The rotation, which keeps every action J.
#[derive(Clone, Copy)]
pub struct Rotation<P, W>(pub P, pub W);

impl<T: Real, N: Dim, P: Potential<T, N>, W: FieldRef<T>> Block<T, N> for Rotation<P, W> {
    const KIND: Kind = Kind::Rotation;

    #[inline(always)]
    fn room(self, n: N) -> Room {
        self.0.room().plus(Room::arrays(1, n.get()))
    }

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, memo: &mut [E::Unit]) {
        outline!(step.e, N, {
            let (kept, mut memo) = keep::<E>(step.n.get(), memo);
            let Circles { u, v, action, r, inverse } = circles(self.1, step, (z.q, z.p), &mut memo);
            let mut frequency = step.empty(&mut memo);
            self.0.gradient(step.at(&action), step.c.constant(1.0), &mut frequency, memo);
            for i in 0..step.n.get() {
                // Adding the change makes φ = 0 the identity exactly.
                let turned = turn((step.c * frequency[i]).sin_cos(), u[i], v[i]);
                z.q[i] = (turned.0 - u[i]).mul_add(r[i], z.q[i]);
                z.p[i] = (turned.1 - v[i]).mul_add(inverse[i], z.p[i]);
                kept[i] = frequency[i];
            }
        })
    }

    /// φ̇ = c ∇²H (u u̇ + v v̇), and (U̇, V̇) is (u̇ + v φ̇, v̇ − u φ̇) turned by φ.
    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (q, p): Input<E, N>,
        d: Phase<E, N>,
        back: Backprop<E>,
    ) {
        outline!(step.e, N, {
            let (frequency, mut back) = kept(step.n.get(), back);
            let Circles { u, v, action, r, inverse } = circles(self.1, step, (q, p), &mut back.work);
            let (mut dj, mut dphi) = (step.empty(&mut back.work), step.empty(&mut back.work));
            for i in 0..step.n.get() {
                (d.q[i], d.p[i]) = (d.q[i] * inverse[i], d.p[i] * r[i]);
                dj[i] = step.c * (u[i] * d.q[i] + v[i] * d.p[i]);
            }
            self.0.pullback(step.at(&action), &dj, &mut dphi, back);
            for i in 0..step.n.get() {
                let (du, dv) = (d.q[i] + v[i] * dphi[i], d.p[i] - u[i] * dphi[i]);
                let turned = turn((step.c * frequency[i]).sin_cos(), du, dv);
                (d.q[i], d.p[i]) = (turned.0 * r[i], turned.1 * inverse[i]);
            }
        })
    }

    /// With (a, b) = (Ū, V̄) turned back by φ:  φ̄ = a v − b u;  J̄ = c ∇²H φ̄;  ū = a + u J̄;  v̄ = b + v J̄.
    ///
    /// The centre and the aspect act once on the way in, and once, inversely, on the way out.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (q, p): Input<E, N>,
        w: Phase<E, N>,
        back: Backprop<E>,
    ) {
        outline!(step.e, N, {
            let ((frequency, mut back), one) = (kept(step.n.get(), back), step.c.constant(1.0));
            let Circles { u, v, action, r, inverse } = circles(self.1, step, (q, p), &mut back.work);
            let (mut dphi, mut dj) = (step.empty(&mut back.work), step.empty(&mut back.work));
            let [q0, p0, log_aspect] = ellipses(&self.1, step.n.get());
            for i in 0..step.n.get() {
                let (sin, cos) = (step.c * frequency[i]).sin_cos();
                let (turned, du, dv) = (turn((sin, cos), u[i], v[i]), w.q[i] * r[i], w.p[i] * inverse[i]);
                back.sink.add(&q0[i], one, w.q[i]);
                back.sink.add(&p0[i], one, w.p[i]);
                back.sink.add(&log_aspect[i], one, du * turned.0 - dv * turned.1);
                (w.q[i], w.p[i]) = turn((-sin, cos), du, dv);
                dphi[i] = step.c * (w.q[i] * v[i] - w.p[i] * u[i]);
            }
            self.0.pullback(step.at(&action), &dphi, &mut dj, back.after(0));
            for i in 0..step.n.get() {
                let (du, dv) = (u[i].mul_add(dj[i], w.q[i]), v[i].mul_add(dj[i], w.p[i]));
                (w.q[i], w.p[i]) = (du * inverse[i], dv * r[i]);
                back.sink.add(&q0[i], -one, w.q[i]);
                back.sink.add(&p0[i], -one, w.p[i]);
                back.sink.add(&log_aspect[i], -one, du * u[i] - dv * v[i]);
            }
        })
    }

    /// c̄ = ∇H · (ū v − v̄ u).
    #[inline(always)]
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        z: Input<E, N>,
        (wq, wp): Input<E, N>,
        (memo, mut work): Memos<E>,
    ) -> E::Number {
        outline!(step.e, N, {
            let Circles { u, v, r, inverse, .. } = circles(self.1, step, z, &mut work);
            let (frequency, mut sum) = (E::numbers(memo), step.e.zero());
            for i in 0..step.n.get() {
                sum = frequency[i].mul_add(wq[i] * r[i] * v[i] - wp[i] * inverse[i] * u[i], sum);
            }
            sum
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
        visit(self.1.numbers());
    }
}
