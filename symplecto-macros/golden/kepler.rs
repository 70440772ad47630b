/// Kepler's problem of unknown mass, in learned coordinates.
///
/// ```text
/// (h) = A^-1 ∘ (qSh(h / 2 * Kin) ∘ pSh(-h * V) ∘ qSh(h / 2 * Kin))^4 ∘ A where
///     A = [Ridge(R); 6],
///     R: poly(4),
///     Kin: each(|p| p * p / 2),
///     V: formula(|[x, y]| -mu / sqrt(x * x + y * y); mu)
/// ```
#[repr(C)]
#[derive(Clone, Debug, PartialEq)]
pub struct Kepler<T, const N: usize> {
    r: [symplecto::__private::Poly<T, 1, 4>; 6],
    r_direction: [symplecto::__private::Direction<T, N, 0>; 6],
    kin: symplecto::__private::Constants<T, 0>,
    v: symplecto::__private::Constants<T, 1>,
}
const _: () = {
    use symplecto::__private as rt;
    use rt::{Lane as _, Outlined as _};
    #[diagnostic::on_unimplemented(
        message = "the formula `V` needs N = 2",
        label = "N differs here"
    )]
    pub trait NumberOfPlanes {}
    impl NumberOfPlanes for [(); 2] {}
    impl<T: rt::Real, const N: usize> Kepler<T, N> {
        /// A network near the identity, with its formulas' constants as written.
        pub fn new(seed: u64) -> Self
        where
            [(); N]: NumberOfPlanes,
        {
            <Self as rt::Network<T, N, 1>>::new(seed)
        }
    }
    unsafe impl<T: rt::Real, const N: usize> rt::Flat<T> for Kepler<T, N> {}
    impl<T, const N: usize> rt::Holder for Kepler<T, N> {
        type Network = Self;
    }
    impl<T: rt::Real, const N: usize> rt::Network<T, N, 1> for Kepler<T, N>
    where
        [(); N]: NumberOfPlanes,
    {
        const LAYOUT: rt::Layout<'static> = rt::Layout {
            formula: "(h) = A^-1 ∘ (qSh(h / 2 * Kin) ∘ pSh(-h * V) ∘ qSh(h / 2 * Kin))^4 ∘ A where A = [Ridge(R); 6], R: poly(4), Kin: each(|p| p * p / 2), V: formula(|[x, y]| -mu / sqrt(x * x + y * y); mu)",
            constants: &[],
            parameters: &["h"],
            angles: 0,
            coordinates: ::core::option::Option::None,
            fields: &[
                rt::Field::of::<rt::Poly<T, 1, 4>>("R").copies(&[6]).parts(&["A"]),
                rt::Field::of::<rt::Direction<T, N, 0>>("R").copies(&[6]).parts(&["A"]),
                rt::Field::new("Kin", &rt::Group::of(&[])),
                rt::Field::new("V", &rt::Group::of(&[rt::Tensor::constant("mu", 1.0)])),
            ],
        };
        const DEBUG: bool = ::core::cfg!(debug_assertions);
    }
    impl<T: rt::Real, const N: usize> rt::Walk<T, N, 1, 0> for Kepler<T, N> {
        #[inline(always)]
        fn first_to_last<P: rt::Pass<T, rt::Const<N>>>(
            &self,
            pass: &mut P,
            _: &[usize],
        ) {
            let h = pass.parameter(0);
            self.a_first_to_last(pass, 1.0);
            for _ in 0..4 {
                pass.block(
                    rt::QShear(rt::Formula::<Self, T, 2, 1, 0>::new(&self.kin, &[])),
                    pass.constant(0.5) * h,
                );
                pass.block(
                    rt::PShear(rt::Formula::<Self, T, 3, 2, 1>::new(&self.v, &[])),
                    -h,
                );
                pass.block(
                    rt::QShear(rt::Formula::<Self, T, 2, 1, 0>::new(&self.kin, &[])),
                    pass.constant(0.5) * h,
                );
            }
            self.a_last_to_first(pass, -1.0);
        }
        #[inline(always)]
        fn last_to_first<P: rt::Pass<T, rt::Const<N>>>(
            &self,
            pass: &mut P,
            _: &[usize],
        ) {
            let h = pass.parameter(0);
            self.a_first_to_last(pass, -1.0);
            for _ in 0..4 {
                pass.block(
                    rt::QShear(rt::Formula::<Self, T, 2, 1, 0>::new(&self.kin, &[])),
                    pass.constant(0.5) * h,
                );
                pass.block(
                    rt::PShear(rt::Formula::<Self, T, 3, 2, 1>::new(&self.v, &[])),
                    -h,
                );
                pass.block(
                    rt::QShear(rt::Formula::<Self, T, 2, 1, 0>::new(&self.kin, &[])),
                    pass.constant(0.5) * h,
                );
            }
            self.a_last_to_first(pass, 1.0);
        }
    }
    impl<T: rt::Real, const N: usize> Kepler<T, N> {
        #[inline(always)]
        fn a_first_to_last<P: rt::Pass<T, rt::Const<N>>>(
            &self,
            pass: &mut P,
            sign: f64,
        ) {
            pass.ridges(
                6,
                #[inline(always)]
                |i| { rt::Ridge(self.r[i].kernel(), &self.r_direction[i]) },
                pass.constant(sign),
            );
        }
        #[inline(always)]
        fn a_last_to_first<P: rt::Pass<T, rt::Const<N>>>(
            &self,
            pass: &mut P,
            sign: f64,
        ) {
            pass.ridges(
                6,
                #[inline(always)]
                |i| {
                    let i = 6 - 1 - i;
                    rt::Ridge(self.r[i].kernel(), &self.r_direction[i])
                },
                pass.constant(sign),
            );
        }
    }
    impl<T: rt::Real, const N: usize> rt::Walk<T, N, 1, 1> for Kepler<T, N> {
        #[inline(always)]
        fn first_to_last<P: rt::Pass<T, rt::Const<N>>>(
            &self,
            pass: &mut P,
            _: &[usize],
        ) {
            self.a_first_to_last(pass, 1.0);
        }
        #[inline(always)]
        fn last_to_first<P: rt::Pass<T, rt::Const<N>>>(
            &self,
            pass: &mut P,
            _: &[usize],
        ) {
            self.a_last_to_first(pass, 1.0);
        }
    }
    impl<T, const N: usize> rt::ClosedForm<2, 1, 0> for Kepler<T, N> {
        #[inline(always)]
        fn value<L: rt::Lane>(&[p]: &[L; 1], &[]: &[L; 0], parameters: &[L]) -> L {
            p.constant(0.5) * (p * p)
        }
        #[inline(always)]
        fn gradient<L: rt::Lane>(
            &[p]: &[L; 1],
            &[]: &[L; 0],
            parameters: &[L],
        ) -> [L; 1] {
            [p]
        }
        #[inline(always)]
        fn pullback<L: rt::Lane>(
            &[p]: &[L; 1],
            &[]: &[L; 0],
            parameters: &[L],
            u: &[L; 1],
        ) -> ([L; 1], [L; 0]) {
            ([u[0]], [])
        }
    }
    impl<T, const N: usize> rt::ClosedForm<3, 2, 1> for Kepler<T, N> {
        #[inline(always)]
        fn value<L: rt::Lane>(&[x, y]: &[L; 2], &[mu]: &[L; 1], parameters: &[L]) -> L {
            -(mu / y.mul_add(y, x * x).sqrt())
        }
        #[inline(always)]
        fn gradient<L: rt::Lane>(
            &[x, y]: &[L; 2],
            &[mu]: &[L; 1],
            parameters: &[L],
        ) -> [L; 2] {
            let v1 = y.mul_add(y, x * x);
            let v2 = v1.sqrt() / v1;
            let v3 = mu * (v2 * v2);
            [v3 * (x * v2), v3 * (y * v2)]
        }
        #[inline(always)]
        fn pullback<L: rt::Lane>(
            &[x, y]: &[L; 2],
            &[mu]: &[L; 1],
            parameters: &[L],
            u: &[L; 2],
        ) -> ([L; 2], [L; 1]) {
            let v1 = y.mul_add(y, x * x);
            let v2 = v1.sqrt() / v1;
            let v3 = v2 * v2;
            let v4 = y * v2;
            let v5 = mu * v3;
            let v6 = v2 * v5;
            let v7 = v3 * v5;
            let v8 = x * v2;
            let v9 = u[0].mul_add(v7 * v8, u[1] * (v4 * v7));
            (
                [
                    -(x.constant(3.0) * (x * v9) - u[0] * v6),
                    -(x.constant(3.0) * (y * v9) - u[1] * v6),
                ],
                [u[0].mul_add(v3 * v8, u[1] * (v3 * v4))],
            )
        }
    }
    impl<T: rt::Real, const N: usize> Kepler<T, N>
    where
        [(); N]: NumberOfPlanes,
    {
        /// The part `A`, as a family of maps.
        pub fn a(&self) -> rt::Part<'_, Self, 1, 0> {
            rt::Part::<Self, 1, 0>::new(self, [])
        }
        /// The potential `R`. The indices choose a copy, the outermost array first.
        pub fn r(
            &self,
            i: usize,
        ) -> rt::NamedPotential<impl rt::Potential<T, rt::Const<1>>, T, 1, 0> {
            rt::NamedPotential::new(self.r[i].kernel())
        }
        /// The potential `Kin`.
        pub fn kin(
            &self,
        ) -> rt::NamedPotential<impl rt::Potential<T, rt::Const<N>>, T, N, 0> {
            rt::NamedPotential::new(rt::Formula::<Self, T, 2, 1, 0>::new(&self.kin, &[]))
        }
        /// The potential `V`.
        pub fn v(
            &self,
        ) -> rt::NamedPotential<impl rt::Potential<T, rt::Const<N>>, T, N, 0> {
            rt::NamedPotential::new(rt::Formula::<Self, T, 3, 2, 1>::new(&self.v, &[]))
        }
        /// The trained constant `mu`.
        pub fn mu(&self) -> T {
            self.v[0]
        }
        /// Sets the trained constant `mu`.
        pub fn set_mu(&mut self, value: T) {
            self.v[0] = value;
        }
    }
};
