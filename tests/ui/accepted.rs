//! Code that a careless macro would refuse.

mod hostile_names {
    #![allow(dead_code, non_camel_case_types)]
    const N: usize = 2;
    const T: f64 = 0.5;
    const P: i32 = 3;
    const L: f32 = 2.0;
    struct Lane;
    struct Real;
    mod rt {
        pub const X: f64 = 1.0;
    }

    symplecto::symplectonet! {
        #[derive(Clone, Debug)]
        pub struct Net(pass, i, K) = [qSh(T * pass * i * Fn) o pSh(K * rt::X * V); N]
        where Fn: mlp(N), V: each(|u| { let v1 = u^P; v1 * v1 * L * value }; value = T);

        #[cfg(any())]
        pub struct Net = qSh(F);
    }
}

macro_rules! sized {
    ($visibility:vis $name:ident, $formula:literal, $width:expr) => {
        symplecto::symplectonet!($visibility struct $name = $formula where F: mlp(2 * $width););
    };
}
sized!(pub(crate) Sized, "qSh(F)²", 1 + 2);

fn generic<T: symplecto::Real, const N: usize>() -> impl symplecto::SymplecticMap<T, N> {
    symplecto::symplectonet!(<T, N> qSh(F) where F: quad)
}

fn main() {
    use symplecto::Network;
    assert_eq!(hostile_names::Net::<f32, 3>::zeroed().params().len(), 1 + 2 * (6 + 2 + 2));
    assert_eq!(Sized::<f64, 1>::zeroed().params().len(), 3 * 6);
    generic::<f32, 2>();
}
