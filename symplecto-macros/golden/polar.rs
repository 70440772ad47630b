/// The paper's network.
///
/// ```text
/// pSh(G2) ∘ qSh(F2) ∘ St(Phi) ∘ pSh(G1) ∘ qSh(F1) where
///     F1: mlp(20, 10; tanh),
///     G1: mlp(20, 10; tanh),
///     Phi: mlp(10; tanh),
///     F2: mlp(20, 10; tanh),
///     G2: mlp(20, 10; tanh)
/// ```
#[repr(C)]
#[derive(Clone, Debug, PartialEq)]
pub struct Polar<T, const N: usize> {
    f1: symplecto::__private::Mlp<
        symplecto::__private::Layer<
            T,
            N,
            0,
            20,
            symplecto::__private::Layer<
                T,
                20,
                0,
                10,
                symplecto::__private::Output<T, 10>,
            >,
        >,
        symplecto::__private::Tanh,
    >,
    g1: symplecto::__private::Mlp<
        symplecto::__private::Layer<
            T,
            N,
            0,
            20,
            symplecto::__private::Layer<
                T,
                20,
                0,
                10,
                symplecto::__private::Output<T, 10>,
            >,
        >,
        symplecto::__private::Tanh,
    >,
    phi: symplecto::__private::Mlp<
        symplecto::__private::Layer<T, N, 0, 10, symplecto::__private::Output<T, 10>>,
        symplecto::__private::Tanh,
    >,
    f2: symplecto::__private::Mlp<
        symplecto::__private::Layer<
            T,
            N,
            0,
            20,
            symplecto::__private::Layer<
                T,
                20,
                0,
                10,
                symplecto::__private::Output<T, 10>,
            >,
        >,
        symplecto::__private::Tanh,
    >,
    g2: symplecto::__private::Mlp<
        symplecto::__private::Layer<
            T,
            N,
            0,
            20,
            symplecto::__private::Layer<
                T,
                20,
                0,
                10,
                symplecto::__private::Output<T, 10>,
            >,
        >,
        symplecto::__private::Tanh,
    >,
}
const _: () = {
    use symplecto::__private as rt;
    unsafe impl<T: rt::Real, const N: usize> rt::Flat<T> for Polar<T, N> {}
    impl<T, const N: usize> rt::Holder for Polar<T, N> {
        type Network = Self;
    }
    impl<T: rt::Real, const N: usize> rt::Network<T, N, 0> for Polar<T, N> {
        const LAYOUT: rt::Layout<'static> = rt::Layout {
            formula: "pSh(G2) ∘ qSh(F2) ∘ St(Phi) ∘ pSh(G1) ∘ qSh(F1) where F1: mlp(20, 10; tanh), G1: mlp(20, 10; tanh), Phi: mlp(10; tanh), F2: mlp(20, 10; tanh), G2: mlp(20, 10; tanh)",
            constants: &[],
            parameters: &[],
            angles: 0,
            coordinates: ::core::option::Option::None,
            fields: &[
                rt::Field::of::<
                    rt::Mlp<
                        rt::Layer<
                            T,
                            N,
                            0,
                            20,
                            rt::Layer<T, 20, 0, 10, rt::Output<T, 10>>,
                        >,
                        rt::Tanh,
                    >,
                >("F1"),
                rt::Field::of::<
                    rt::Mlp<
                        rt::Layer<
                            T,
                            N,
                            0,
                            20,
                            rt::Layer<T, 20, 0, 10, rt::Output<T, 10>>,
                        >,
                        rt::Tanh,
                    >,
                >("G1"),
                rt::Field::of::<
                    rt::Mlp<rt::Layer<T, N, 0, 10, rt::Output<T, 10>>, rt::Tanh>,
                >("Phi"),
                rt::Field::of::<
                    rt::Mlp<
                        rt::Layer<
                            T,
                            N,
                            0,
                            20,
                            rt::Layer<T, 20, 0, 10, rt::Output<T, 10>>,
                        >,
                        rt::Tanh,
                    >,
                >("F2"),
                rt::Field::of::<
                    rt::Mlp<
                        rt::Layer<
                            T,
                            N,
                            0,
                            20,
                            rt::Layer<T, 20, 0, 10, rt::Output<T, 10>>,
                        >,
                        rt::Tanh,
                    >,
                >("G2"),
            ],
        };
        const DEBUG: bool = ::core::cfg!(debug_assertions);
    }
    impl<T: rt::Real, const N: usize> rt::Walk<T, N, 0, 0> for Polar<T, N> {
        #[inline(always)]
        fn first_to_last<P: rt::Pass<T, rt::Const<N>>>(
            &self,
            pass: &mut P,
            _: &[usize],
        ) {
            pass.block(rt::QShear(self.f1.kernel()), pass.constant(1.0));
            pass.block(rt::PShear(self.g1.kernel()), pass.constant(1.0));
            pass.block(rt::Stretch(self.phi.kernel()), pass.constant(1.0));
            pass.block(rt::QShear(self.f2.kernel()), pass.constant(1.0));
            pass.block(rt::PShear(self.g2.kernel()), pass.constant(1.0));
        }
        #[inline(always)]
        fn last_to_first<P: rt::Pass<T, rt::Const<N>>>(
            &self,
            pass: &mut P,
            _: &[usize],
        ) {
            pass.block(rt::PShear(self.g2.kernel()), pass.constant(1.0));
            pass.block(rt::QShear(self.f2.kernel()), pass.constant(1.0));
            pass.block(rt::Stretch(self.phi.kernel()), pass.constant(1.0));
            pass.block(rt::PShear(self.g1.kernel()), pass.constant(1.0));
            pass.block(rt::QShear(self.f1.kernel()), pass.constant(1.0));
        }
    }
    impl<T: rt::Real, const N: usize> Polar<T, N> {
        /// The potential `F1`.
        pub fn f1(
            &self,
        ) -> rt::NamedPotential<impl rt::Potential<T, rt::Const<N>>, T, N, 0> {
            rt::NamedPotential::new(self.f1.kernel())
        }
        /// The potential `G1`.
        pub fn g1(
            &self,
        ) -> rt::NamedPotential<impl rt::Potential<T, rt::Const<N>>, T, N, 0> {
            rt::NamedPotential::new(self.g1.kernel())
        }
        /// The potential `Phi`.
        pub fn phi(
            &self,
        ) -> rt::NamedPotential<impl rt::Potential<T, rt::Const<N>>, T, N, 0> {
            rt::NamedPotential::new(self.phi.kernel())
        }
        /// The potential `F2`.
        pub fn f2(
            &self,
        ) -> rt::NamedPotential<impl rt::Potential<T, rt::Const<N>>, T, N, 0> {
            rt::NamedPotential::new(self.f2.kernel())
        }
        /// The potential `G2`.
        pub fn g2(
            &self,
        ) -> rt::NamedPotential<impl rt::Potential<T, rt::Const<N>>, T, N, 0> {
            rt::NamedPotential::new(self.g2.kernel())
        }
    }
    rt::symplectic_map!(Polar < T, N >);
};
