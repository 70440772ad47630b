//! What a network tells of its potentials and its blocks.

use symplecto::layout::Role;
use symplecto::prelude::*;
use symplecto_runtime::Kind;
use symplecto_runtime::training::survey;

use crate::support::assert_near;
use crate::{Angles, Every, Reversible};

fn scrambled<const N: usize, const K: usize, Net: Network<f64, N, K>>() -> Net {
    let mut net = Net::zeroed();
    net.params_mut().iter_mut().zip(1..).for_each(|(weight, i)| *weight = 0.7 * f64::from(i * i).sin());
    net
}

/// Checks the gradient against differences of the value.
macro_rules! has_its_gradient {
    ($($potential:expr, $x:expr, $parameters:expr;)*) => {$(
        let slopes = (0..$x.len()).map(|i| {
            let [up, down] = [1e-6, -1e-6].map(|h| {
                let mut x = $x;
                x[i] += h;
                $potential.value_at(x, $parameters)
            });
            (up - down) / 2e-6
        });
        let gradient = $potential.gradient_at($x, $parameters);
        assert!(gradient.norm() > 1e-3);
        assert_near(stringify!($potential), gradient.as_slice(), &Vec::from_iter(slopes), 1e-8);
    )*};
}

#[test]
fn each_potential_has_the_gradient_of_its_value() {
    let (every, angles): (Every<f64, 3>, Angles<f64, 3>) = (scrambled(), scrambled());
    let x = [0.3, -0.8, 0.6];
    has_its_gradient! {
        every.a(), x, [];
        every.b(), x, [];
        every.c(1), x, [];
        every.d(), x, [];
        every.h(), x, [0.4, -0.7];
        every.r(), [0.3], [0.4, -0.7];
        every.v(), x, [0.4, -0.7];
        angles.g(), x, [0.4];
    }
    assert_eq!(every.a().value(x), every.a().value_at(x, []));
    assert_eq!(every.a().gradient(x), every.a().gradient_at(x, []));
}

#[test]
fn each_given_parameter_has_its_own_coefficients() {
    let mut net = Every::<f64, 1>::zeroed();
    for tensor in Every::<f64, 1>::LAYOUT.tensors() {
        let weights = &mut net.params_mut()[tensor.range()];
        match tensor.name().as_str() {
            "R.combination" | "H.given_linear" => weights[0] = 1.0,
            "R.given_coefficients" => (weights[0], weights[4]) = (1.0, 10.0),
            _ => {}
        }
    }
    assert_eq!((net.r().value_at([1.0], [2.0, 3.0]), net.h().value_at([1.0], [2.0, 3.0])), (32.0, 3.0));
}

#[test]
fn a_layout_gives_each_layer_its_role_and_shape() {
    use Role::{Bias, Hidden, Input, Output};
    let tensors = Angles::<f64, 3>::LAYOUT.tensors().filter(|t| t.field.name == "G" && t.layer.is_some());
    let expected: [(Role, &[usize]); 5] =
        [(Input, &[4, 6]), (Bias, &[4]), (Hidden, &[3, 4]), (Bias, &[3]), (Output, &[1, 3])];
    assert_eq!(Vec::from_iter(tensors.map(|t| (t.role, t.shape))), expected);
}

fn blocks<const K: usize, Net: Network<f64, 2, K>>(parameters: [f64; K]) -> Vec<(Kind, f64, String)> {
    let name =
        |&offset: &usize| Net::LAYOUT.tensors().find(|t| t.offset == offset).unwrap().name().to_string();
    let mut blocks = Vec::new();
    survey(&Net::zeroed(), parameters, &mut |block| {
        blocks.push((block.kind, block.factor, Vec::from_iter(block.fields.iter().map(name)).join(" ")));
    });
    blocks
}

#[test]
fn a_survey_lists_each_block_with_its_factor_and_its_fields() {
    let expected = [
        (Kind::QShear, 1.0, "A.0.weight"),
        (Kind::PShear, -1.0, "D.0.weight D.combination"),
        (Kind::QShear, 2.0, "C.0.0.weight"),
        (Kind::QShear, 2.0, "C.1.0.weight"),
        (Kind::Stretch, -0.5, "B.0.weight"),
        (Kind::PShear, 1.0, "A.0.weight"),
        (Kind::Ridge, 2.0, "S.quadratic S.direction"),
        (Kind::PShear, 3.0, "V.k"),
        (Kind::Ridge, -1.0, "R.combination R.direction"),
        (Kind::Damp, 2.0, "g"),
        (Kind::Rotation, 1.0, "H.quadratic H.centre"),
    ];
    assert_eq!(
        blocks::<2, Every<f64, 2>>([2.0, 3.0])[..11],
        expected.map(|(kind, c, names)| (kind, c, names.into()))
    );
    assert_eq!(blocks::<0, Reversible<f64, 2>>([])[3], (Kind::Flip, 0.0, String::new()));
}
