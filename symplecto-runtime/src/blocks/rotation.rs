//! `Rot(H)`: turns each plane by φ = c ∂H/∂J, clockwise, as the flow of H does.
//!
//! In a plane with centre (q₀, p₀) and aspect r, u = (q − q₀)/r, v = (p − p₀) r and J = (u² + v²)/2. Then
//! U = u cos φ + v sin φ and V = v cos φ − u sin φ.

use super::{Block, Input, Kind, Phase, Step, keep, kept};
use crate::engine::{Engine, outline};
use crate::layout::Room;
use crate::layout::{Group, Role, Tensor, Weights};
use crate::maths::{Lane, Real, Scalar};
use crate::potentials::{Back, Potential};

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

/// A state in the coordinates in which the ellipses are circles.
struct Circles<L, const N: usize> {
    u: [L; N],
    v: [L; N],
    action: [L; N],
    /// r and 1/r.
    aspect: [(L, L); N],
}

impl<T: Real, const N: usize> Ellipses<T, N> {
    #[inline(always)]
    fn circles<L: Lane<Real = T>>(&self, q: &[L; N], p: &[L; N]) -> Circles<L, N> {
        let (mut c, any) = (Circles { u: *q, v: *p, action: *q, aspect: [(q[0], q[0]); N] }, q[0]);
        for i in 0..N {
            let r = Scalar(self.log_aspect[i]).exp().0;
            c.aspect[i] = (any.splat(r), any.splat(T::one() / r));
            c.u[i] = (q[i] - any.splat(self.q[i])) * c.aspect[i].1;
            c.v[i] = (p[i] - any.splat(self.p[i])) * c.aspect[i].0;
            c.action[i] = c.u[i].mul_add(c.u[i], c.v[i] * c.v[i]) * any.constant(0.5);
        }
        c
    }
}

#[inline(always)]
fn turn<L: Lane>((sin, cos): (L, L), u: L, v: L) -> (L, L) {
    (u.mul_add(cos, v * sin), v.mul_add(cos, -(u * sin)))
}

/// The rotation, which keeps every action J.
#[derive(Clone, Copy)]
pub struct Rotation<'a, P, T, const N: usize>(pub P, pub &'a Ellipses<T, N>);

impl<T: Real, const N: usize, P: Potential<T, N>> Block<T, N> for Rotation<'_, P, T, N> {
    const KIND: Kind = Kind::Rotation;
    const ROOM: Room = P::ROOM.plus(Room::arrays(1, N));

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E>, z: &mut Phase<E::Number, N>, memo: &mut [E::Unit]) {
        outline!(step.e, {
            let Circles { u, v, action, aspect } = self.1.circles(&z.q, &z.p);
            let ((kept, memo), mut frequency) = (keep::<E, N>(memo), step.empty());
            self.0.gradient(step.at(&action), step.c.constant(1.0), &mut frequency, memo);
            for i in 0..N {
                // Adding the change makes φ = 0 the identity exactly.
                let turned = turn((step.c * frequency[i]).sin_cos(), u[i], v[i]);
                z.q[i] = (turned.0 - u[i]).mul_add(aspect[i].0, z.q[i]);
                z.p[i] = (turned.1 - v[i]).mul_add(aspect[i].1, z.p[i]);
                kept[i] = frequency[i];
            }
        })
    }

    /// φ̇ = c ∇²H (u u̇ + v v̇), and (U̇, V̇) is (u̇ + v φ̇, v̇ − u φ̇) turned by φ.
    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        (q, p): Input<E, N>,
        d: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        outline!(step.e, {
            let Circles { u, v, action, aspect } = self.1.circles(q, p);
            let ((frequency, back), mut dj, mut dphi) = (kept::<E, N>(back), step.empty(), step.empty());
            for i in 0..N {
                (d.q[i], d.p[i]) = (d.q[i] * aspect[i].1, d.p[i] * aspect[i].0);
                dj[i] = step.c * (u[i] * d.q[i] + v[i] * d.p[i]);
            }
            self.0.pullback(step.at(&action), &dj, &mut dphi, back);
            for i in 0..N {
                let (du, dv) = (d.q[i] + v[i] * dphi[i], d.p[i] - u[i] * dphi[i]);
                let turned = turn((step.c * frequency[i]).sin_cos(), du, dv);
                (d.q[i], d.p[i]) = (turned.0 * aspect[i].0, turned.1 * aspect[i].1);
            }
        })
    }

    /// With (a, b) = (Ū, V̄) turned back by φ:  φ̄ = a v − b u;  J̄ = c ∇²H φ̄;  ū = a + u J̄;  v̄ = b + v J̄.
    ///
    /// The centre and the aspect act once on the way in, and once, inversely, on the way out.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        (q, p): Input<E, N>,
        w: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        outline!(step.e, {
            let (Circles { u, v, action, aspect }, one) = (self.1.circles(q, p), step.c.constant(1.0));
            let ((frequency, mut back), mut dphi, mut dj) = (kept::<E, N>(back), step.empty(), step.empty());
            for i in 0..N {
                let (sin, cos) = (step.c * frequency[i]).sin_cos();
                let (turned, du, dv) =
                    (turn((sin, cos), u[i], v[i]), w.q[i] * aspect[i].0, w.p[i] * aspect[i].1);
                back.sink.add(&self.1.q[i], one, w.q[i]);
                back.sink.add(&self.1.p[i], one, w.p[i]);
                back.sink.add(&self.1.log_aspect[i], one, du * turned.0 - dv * turned.1);
                (w.q[i], w.p[i]) = turn((-sin, cos), du, dv);
                dphi[i] = step.c * (w.q[i] * v[i] - w.p[i] * u[i]);
            }
            self.0.pullback(step.at(&action), &dphi, &mut dj, back.after(0));
            for i in 0..N {
                let (du, dv) = (u[i].mul_add(dj[i], w.q[i]), v[i].mul_add(dj[i], w.p[i]));
                (w.q[i], w.p[i]) = (du * aspect[i].1, dv * aspect[i].0);
                back.sink.add(&self.1.q[i], -one, w.q[i]);
                back.sink.add(&self.1.p[i], -one, w.p[i]);
                back.sink.add(&self.1.log_aspect[i], -one, du * u[i] - dv * v[i]);
            }
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
        visit(&self.1.q);
    }
}
