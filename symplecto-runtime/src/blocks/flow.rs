//! `Flow(H)`: the implicit midpoint step Z = z + c Ω ∇H(m), with m = (z + Z)/2.
//!
//! With S = ∇²H(m) and A = ½ c Ω S, its Jacobian is (I − A)⁻¹(I + A). The step back from Z has the same m.

use super::{Block, Input, Kind, Memos, Phase, Step};
use crate::dim::Dim;
use crate::engine::{Engine, Sink, outline};
use crate::layout::Room;
use crate::maths::{Lane, Real, Vector};
use crate::potentials::{At, Backprop, Hamiltonian, Numbers, keep, kept};

/// Newton's method needs about four steps. After this many it has failed.
const MOST_STEPS: usize = 20;
/// The steps of an engine that cannot stop early.
const FIXED_STEPS: usize = 10;
/// From this step on, a residual may be the rounding error of terms of ∇H that cancel.
const LATE: usize = 4;
/// A residual within this many ε of its terms is rounding.
const ROUNDING: f64 = 16.0;

/// The step for a Hamiltonian of `M` = 2N inputs, q and then p.
#[derive(Clone, Copy)]
pub struct Flow<P, M>(pub P, pub M);

/// What a flow of `m` inputs needs beside twice its Hamiltonian's memo: m, S, a linear system, and temporaries.
pub const fn flow_room(m: usize) -> Room {
    Room::arrays(2, m * m).plus(Room::arrays(7, m))
}

/// Component `i` of `factor` Ω v is the second result times the component of v that the first names.
#[inline(always)]
fn conjugate<L: Lane>(m: usize, i: usize, factor: L) -> (usize, L) {
    if i < m / 2 { (i + m / 2, factor) } else { (i - m / 2, -factor) }
}

/// Component `i` of the state (`q`, `p`), which has `m`.
#[inline(always)]
fn component<L: Copy>(m: usize, i: usize, q: &[L], p: &[L]) -> L {
    if i < m / 2 { q[i] } else { p[i - m / 2] }
}

/// Component `i` of `half` Ω S `v`, and the sum of its terms' sizes.
#[inline(always)]
fn product<L: Lane>(m: usize, i: usize, half: L, hessian: &[L], v: &[L]) -> (L, L) {
    let ((row, factor), mut sum, mut size) = (conjugate(m, i, half), half.constant(0.0), half.constant(0.0));
    for j in 0..m {
        let term = hessian[row * m + j] * v[j];
        (sum, size) = (sum + term, size + term.abs());
    }
    (factor * sum, factor.abs() * size)
}

/// Replaces `v` by (I − `half` Ω S)⁻¹ `v`. A step that resolves the motion keeps the pivots near 1, in any units.
#[inline(always)]
fn eliminate<L: Lane>(m: usize, half: L, hessian: &[L], system: &mut [L], v: &mut [L]) {
    let one = half.constant(1.0);
    for i in 0..m {
        let (row, factor) = conjugate(m, i, -half);
        for j in 0..m {
            system[i * m + j] = factor * hessian[row * m + j];
        }
        system[i * m + i] += one;
    }
    for k in 0..m {
        let inverse = one / system[k * m + k];
        v[k] = v[k] * inverse;
        for j in k + 1..m {
            system[k * m + j] = system[k * m + j] * inverse;
        }
        for i in k + 1..m {
            let share = -system[i * m + k];
            v[i] = share.mul_add(v[k], v[i]);
            for j in k + 1..m {
                system[i * m + j] = share.mul_add(system[k * m + j], system[i * m + j]);
            }
        }
    }
    for above in 1..m {
        let k = m - above;
        for i in 0..k {
            v[i] = (-system[i * m + k]).mul_add(v[k], v[i]);
        }
    }
}

/// [`eliminate`], which for a number of inputs that is not fixed is compiled only once.
#[inline(always)]
fn solve<L: Lane, M: Dim>(m: M, half: L, hessian: &[L], system: &mut [L], v: &mut [L]) {
    if const { M::FIXED.is_some() } {
        eliminate(m.get(), half, hessian, system, v);
    } else {
        eliminate_outlined(m.get(), half, hessian, system, v);
    }
}

#[inline(never)]
fn eliminate_outlined<L: Lane>(m: usize, half: L, hessian: &[L], system: &mut [L], v: &mut [L]) {
    outline!(half.fold(), eliminate(m, half, hessian, system, v));
}

/// What `apply` left of a step.
struct Midpoint<'a, E: Engine, M: Dim> {
    at: At<'a, E, M>,
    hessian: &'a [E::Number],
    system: &'a mut [E::Number],
}

impl<E: Engine, M: Dim> Midpoint<'_, E, M> {
    #[inline(always)]
    fn solve(&mut self, half: E::Number, v: &mut Numbers<E, M>) {
        solve(self.at.n, half, self.hessian, self.system, v.as_mut());
    }
}

impl<P, M: Dim> Flow<P, M> {
    #[inline(always)]
    fn midpoint<'a, 's, E: Engine, N>(
        self,
        step: Step<'a, E, N>,
        back: Backprop<'a, 's, E>,
    ) -> (Midpoint<'a, E, M>, Backprop<'a, 's, E>) {
        let m = self.1.get();
        let (middle, back) = kept(m, back);
        let (hessian, Backprop { memo, work, sink }) = kept(m * m, back);
        let (system, work) = keep::<E>(m * m, work);
        let at = At { e: step.e, n: self.1, x: self.1.view(middle), parameters: step.parameters };
        let memo = &memo[(m * m).div_ceil(E::SPAN)..];
        (Midpoint { at, hessian, system }, Backprop { memo, work, sink })
    }
}

impl<T: Real, N: Dim, M: Dim, P: Hamiltonian<T, M>> Block<T, N> for Flow<P, M> {
    const KIND: Kind = Kind::Flow;

    #[inline(always)]
    fn room(self, _: N) -> Room {
        self.0.room().times(2).plus(flow_room(self.1.get()))
    }

    /// Newton's method for d = m − z = ½ c Ω ∇H(z + d). A sample that has settled keeps its d, so that its bits do not
    /// depend on the others. One that never settles becomes NaN.
    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, memo: &mut [E::Unit]) {
        outline!(step.e, N, {
            let (e, m, q, p) = (step.e, self.1.get(), z.q.as_mut(), z.p.as_mut());
            let (zero, one, half) = (e.zero(), step.c.constant(1.0), step.c * step.c.constant(0.5));
            let (middle, memo) = keep::<E>(m, memo);
            let (hessian, memo) = keep::<E>(m * m, memo);
            let (system, mut memo) = keep::<E>(m * m, memo);
            let (mut d, mut update) = (e.buffer(self.1, zero, &mut memo), e.buffer(self.1, zero, &mut memo));
            let (mut slope, mut last) =
                (e.buffer(self.1, zero, &mut memo), e.buffer(self.1, zero, &mut memo));
            let mut expected = e.buffer(self.1, zero, &mut memo);
            let (steps, mut open) = (if E::BRANCHES { MOST_STEPS } else { FIXED_STEPS }, one);
            for taken in 1..steps + 1 {
                for i in 0..m {
                    (middle[i], slope[i]) = (component(m, i, q, p) + d[i], -zero);
                }
                for i in 0..m * m {
                    hessian[i] = -zero;
                }
                let at = At { e, n: self.1, x: self.1.view(middle), parameters: step.parameters };
                self.0.expand(at, &mut slope, hessian, memo);

                let mut unsettled = zero;
                for i in 0..m {
                    let (row, factor) = conjugate(m, i, half);
                    let size = product(m, i, half, hessian, middle).1 + middle[i].abs() + d[i].abs();
                    let rounding = size * size.constant(ROUNDING * T::EPSILON);
                    // An infinite size would excuse any residual, so it makes that NaN.
                    update[i] = size.mul_add(zero, factor.mul_add(slope[row], -d[i]));
                    let mut large = rounding.if_below(update[i].abs(), one, zero);
                    if taken > LATE {
                        // If ∇²H was the same at both ends of the last update, that was exact, and the rest is noise.
                        let (found, size) = product(m, i, half, hessian, (*last).as_ref());
                        let slack = size * size.constant(T::EPSILON).sqrt();
                        large = (found - expected[i]).abs().if_below(slack, zero, large);
                    }
                    unsettled += large;
                }
                open = zero.if_below(unsettled, if E::BRANCHES { open } else { one }, zero);
                solve(self.1, half, hessian, system, (*update).as_mut());
                if taken == steps || E::BRANCHES && !e.any(open) {
                    break;
                }
                for i in 0..m {
                    let moved = d[i] + update[i];
                    d[i] = if E::BRANCHES { zero.if_below(open, moved, d[i]) } else { moved };
                    if taken >= LATE {
                        (last[i], expected[i]) =
                            (update[i], product(m, i, half, hessian, (*update).as_ref()).0);
                    }
                }
            }
            let two = zero.if_below(open, one.constant(f64::NAN), one.constant(2.0));
            for i in 0..m / 2 {
                q[i] = two.mul_add(d[i] + update[i], q[i]);
                p[i] = two.mul_add(d[m / 2 + i] + update[m / 2 + i], p[i]);
            }
        })
    }

    /// Ż = 2 (I − A)⁻¹ ż − ż.
    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        _: Input<E, N>,
        v: Phase<E, N>,
        back: Backprop<E>,
    ) {
        outline!(step.e, N, {
            let ((mut midpoint, mut back), m) = (self.midpoint(step, back), self.1.get());
            let mut mean = step.e.buffer(self.1, step.e.zero(), &mut back.work);
            for i in 0..m {
                mean[i] = component(m, i, v.q.as_ref(), v.p.as_ref());
            }
            midpoint.solve(step.c * step.c.constant(0.5), &mut mean);
            for i in 0..m / 2 {
                v.q[i] = mean[i] + (mean[i] - v.q[i]);
                v.p[i] = mean[m / 2 + i] + (mean[m / 2 + i] - v.p[i]);
            }
        })
    }

    /// ∇H has the cotangent u = c (I + A)⁻¹ Ωᵀ Z̄;  z̄ = Z̄ + S u.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        _: Input<E, N>,
        w: Phase<E, N>,
        back: Backprop<E>,
    ) {
        outline!(step.e, N, {
            let ((mut midpoint, mut back), e, m) = (self.midpoint(step, back), step.e, self.1.get());
            let mut u = e.buffer(self.1, e.zero(), &mut back.work);
            let mut change = e.buffer(self.1, -e.zero(), &mut back.work);
            for i in 0..m {
                let (row, factor) = conjugate(m, i, -step.c);
                u[i] = factor * component(m, row, w.q.as_ref(), w.p.as_ref());
            }
            midpoint.solve(step.c * step.c.constant(-0.5), &mut u);
            self.0.pullback(midpoint.at, &u, &mut change, back);
            for i in 0..m / 2 {
                w.q[i] += change[i];
                w.p[i] += change[m / 2 + i];
            }
        })
    }

    /// c̄ = z̄ · (I + A)⁻¹ Ω ∇H.
    #[inline(always)]
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        _: Input<E, N>,
        (wq, wp): Input<E, N>,
        (memo, work): Memos<E>,
    ) -> E::Number {
        outline!(step.e, N, {
            let (e, m, one, sink) = (step.e, self.1.get(), step.c.constant(1.0), &mut Sink::none());
            let (mut midpoint, Backprop { mut work, .. }) =
                self.midpoint(step, Backprop { memo, work, sink });
            let (mut slope, mut v) =
                (e.buffer(self.1, -e.zero(), &mut work), e.buffer(self.1, one, &mut work));
            self.0.gradient(midpoint.at, one, &mut slope, work);
            for i in 0..m {
                let (row, sign) = conjugate(m, i, one);
                v[i] = sign * slope[row];
            }
            midpoint.solve(step.c * step.c.constant(-0.5), &mut v);
            let mut sum = e.zero();
            for i in 0..m {
                sum = component(m, i, wq.as_ref(), wp.as_ref()).mul_add(v[i], sum);
            }
            sum
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
    }
}
