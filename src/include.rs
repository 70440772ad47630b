//! A weight file as a constant.

/// Reads a weight file at compile time, and gives the network as a constant. It needs no std and no heap.
///
/// The path starts at the folder of the crate's `Cargo.toml`. The network's type comes from the context, and
/// may have either precision. In a `static`, the weights lie in read-only memory: flash, on a microcontroller.
///
/// A file that `load` would refuse is a compile error, and a change to the file causes a rebuild.
///
/// ```
/// use symplecto::prelude::*;
///
/// symplectonet! {
///     struct Pendulum = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)";
/// }
/// static NET: Pendulum<f32, 1> = include_net!("examples/pendulum/pendulum.safetensors");
///
/// assert!(NET.forward(State::new([1.0], [0.0])).p[0] < -0.4);
/// ```
///
/// That file has N = 1, so this does not compile:
///
/// ```compile_fail,E0080
/// # use symplecto::prelude::*;
/// # symplectonet! { struct Pendulum = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)"; }
/// static NET: Pendulum<f32, 2> = include_net!("examples/pendulum/pendulum.safetensors");
/// ```
#[macro_export]
macro_rules! include_net {
    ($path:literal $(,)?) => {
        $crate::__include_net!($crate, $path)
    };
}
