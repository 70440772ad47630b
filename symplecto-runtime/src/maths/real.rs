//! The two precisions.

/// `f32` or `f64`. It has nalgebra's arithmetic and elementary functions.
pub trait Real: nalgebra::RealField + bytemuck::Pod + fearless_simd::SimdFloatElement {
    /// The gap between 1 and the next number.
    const EPSILON: f64;
    /// Rounds `x` to this precision.
    fn of(x: f64) -> Self;
    /// Widens exactly.
    fn to_f64(self) -> f64;
    #[doc(hidden)]
    fn pattern(self) -> u64;
    #[doc(hidden)]
    fn from_pattern(bits: u64) -> Self;
}

macro_rules! real {
    ($t:ty, $bits:ty) => {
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
            #[inline(always)]
            fn pattern(self) -> u64 {
                self.to_bits().into()
            }
            #[inline(always)]
            fn from_pattern(bits: u64) -> Self {
                <$t>::from_bits(bits as $bits)
            }
        }
    };
}
real!(f32, u32);
real!(f64, u64);
