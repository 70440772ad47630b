//! The two precisions.

/// `f32` or `f64`. It has nalgebra's arithmetic and elementary functions.
pub trait Real: nalgebra::RealField + bytemuck::Pod + Default + core::fmt::LowerExp {
    /// The gap between 1 and the next number.
    const EPSILON: f64;
    /// Rounds `x` to this precision.
    fn of(x: f64) -> Self;
    /// Widens exactly.
    fn to_f64(self) -> f64;
}

macro_rules! real {
    ($t:ty) => {
        impl Real for $t {
            const EPSILON: f64 = <$t>::EPSILON as f64;
            #[inline(always)]
            fn of(x: f64) -> Self {
                x as $t
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }
        }
    };
}
real!(f32);
real!(f64);
