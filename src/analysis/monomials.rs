//! The monomials up to some degree, and their table of products.

use std::collections::HashMap;
use std::ops::Range;

use super::Result;
use super::map::limit;

const ORDER: usize = 100;
/// Limits of the table of products and of the exponents, which keep each under 100 MB.
const PRODUCTS: f64 = 2e7;
const EXPONENTS: f64 = 1e7;

/// They rise in degree, and within a degree the first variable's exponent falls. So monomial 1 + v is variable v.
#[derive(Clone, Debug, PartialEq)]
pub struct Monomials {
    pub variables: usize,
    pub order: usize,
    exponents: Vec<u8>,
    /// Where each degree starts, and then the end.
    starts: Vec<usize>,
}

/// How many monomials there are up to this order.
pub fn count(variables: usize, order: usize) -> f64 {
    (1..=order.min(ORDER + 1)).map(|k| (variables + k) as f64 / k as f64).product()
}

/// The multiplications in a product of two series.
pub fn products(variables: usize, order: usize) -> f64 {
    count(2 * variables, order)
}

/// Refuses an order whose tables would be too large.
pub fn check(variables: usize, order: usize) -> Result<()> {
    let fits = |order: usize| {
        order <= ORDER
            && products(variables, order) <= PRODUCTS
            && count(variables, order) * variables as f64 <= EXPONENTS
    };
    limit(fits(order), || {
        let most = (1..).take_while(|&order| fits(order)).count();
        format!(
            "the order is too large: a series in {variables} variables can have a degree of at most {most}"
        )
    })
}

impl Monomials {
    fn new(variables: usize, order: usize) -> Self {
        let (mut exponents, mut starts) = (vec![0; variables], vec![0, 1]);
        for degree in 1..=order {
            for i in starts[degree - 1]..starts[degree] {
                let own = i * variables..(i + 1) * variables;
                for v in exponents[own.clone()].iter().rposition(|&e| e > 0).unwrap_or(0)..variables {
                    let first = exponents.len();
                    exponents.extend_from_within(own.clone());
                    exponents[first + v] += 1;
                }
            }
            starts.push(exponents.len() / variables);
        }
        Self { variables, order, exponents, starts }
    }

    pub fn up_to(mut self, order: usize) -> Self {
        self.starts.truncate(order + 2);
        self.exponents.truncate(self.starts[order + 1] * self.variables);
        Self { order, ..self }
    }

    pub fn len(&self) -> usize {
        self.starts[self.order + 1]
    }

    pub fn of_degree(&self, degree: usize) -> Range<usize> {
        self.starts[degree]..self.starts[degree + 1]
    }

    pub fn exponents(&self, index: usize) -> &[u8] {
        &self.exponents[index * self.variables..][..self.variables]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.exponents.chunks(self.variables)
    }

    pub fn index(&self, exponents: &[u8]) -> Option<usize> {
        let degree: usize = exponents.iter().map(|&e| usize::from(e)).sum();
        let Range { mut start, mut end } = (degree <= self.order).then(|| self.of_degree(degree))?;
        while start < end {
            let middle = start.midpoint(end);
            match self.exponents(middle).cmp(exponents) {
                std::cmp::Ordering::Greater => start = middle + 1,
                std::cmp::Ordering::Less => end = middle,
                std::cmp::Ordering::Equal => return Some(middle),
            }
        }
        None
    }

    /// The value at `x` of the polynomials whose coefficients stand side by side.
    #[track_caller]
    pub fn evaluate(&self, coefficients: &[f64], x: &[f64]) -> Vec<f64> {
        assert_eq!(x.len(), self.variables, "the series has another number of variables");
        let mut sums = vec![0.0; coefficients.len() / self.len()];
        for (exponents, row) in self.iter().zip(coefficients.chunks(sums.len())) {
            let power = power(x, exponents);
            sums.iter_mut().zip(row).for_each(|(sum, c)| *sum += c * power);
        }
        sums
    }
}

/// The value of a monomial.
pub fn power(x: &[f64], exponents: &[u8]) -> f64 {
    x.iter().zip(exponents).map(|(x, &e)| x.powi(e.into())).product()
}

/// Power series that are cut off after some degree.
pub struct Space {
    pub monomials: Monomials,
    pub degrees: Vec<u8>,
    /// For each monomial, its product with each one that keeps it within the order.
    products: Vec<Vec<u32>>,
}

impl Space {
    /// The order is at least 1.
    pub fn new(variables: usize, order: usize) -> Result<Self> {
        check(variables, order)?;
        let monomials = Monomials::new(variables, order);
        let degrees = Vec::from_iter(
            (0..=order).flat_map(|degree| monomials.of_degree(degree).map(move |_| degree as u8)),
        );
        let known: HashMap<&[u8], u32> = monomials.iter().zip(0..).collect();
        let changed = |i: usize, v: usize, by: i8| {
            let mut exponents = monomials.exponents(i).to_vec();
            exponents[v] = exponents[v].wrapping_add_signed(by);
            known[&exponents[..]]
        };
        let mut products = vec![Vec::from_iter(0..monomials.len() as u32)];
        products
            .extend((0..variables).map(|v| (0..monomials.starts[order]).map(|j| changed(j, v, 1)).collect()));
        for i in 1 + variables..monomials.len() {
            let v = monomials.exponents(i).iter().position(|&e| e > 0).expect("only the first is constant");
            let lower = &products[changed(i, v, -1) as usize]
                [..monomials.starts[order + 1 - usize::from(degrees[i])]];
            products.push(lower.iter().map(|&j| products[1 + v][j as usize]).collect());
        }
        Ok(Self { monomials, degrees, products })
    }

    pub fn len(&self) -> usize {
        self.degrees.len()
    }

    pub fn order(&self) -> usize {
        self.monomials.order
    }

    pub fn products(&self, index: usize) -> &[u32] {
        &self.products[index]
    }
}
