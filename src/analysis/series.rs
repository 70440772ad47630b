//! Arithmetic and elementary functions of truncated power series.
//!
//! D multiplies each term by its degree. It is a derivation, so D f(x) = f′(x) Dx gives a function degree by degree, at
//! the cost of a product or two.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use faer::c64;
use symplecto_runtime::trace::Function;

use super::monomials::Space;

/// Real or complex. The constant term of a function's argument is real in either case.
pub trait Coefficient:
    Copy
    + PartialEq
    + From<f64>
    + Add<Output = Self>
    + AddAssign
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<Output = Self>
    + Mul<f64, Output = Self>
{
    fn real(self) -> f64;
}

impl Coefficient for f64 {
    fn real(self) -> f64 {
        self
    }
}

impl Coefficient for c64 {
    fn real(self) -> f64 {
        self.re
    }
}

/// A coefficient for each monomial or, for a constant, only the first.
pub type Series<S = f64> = Vec<S>;

/// Adds `factor` · `x`.
pub fn add_scaled<S: Coefficient>(sum: &mut Series<S>, factor: S, x: &[S]) {
    sum.resize(sum.len().max(x.len()), 0.0.into());
    sum.iter_mut().zip(x).for_each(|(sum, &x)| *sum += factor * x);
}

pub fn scaled<S: Coefficient>(factor: f64, x: &[S]) -> Series<S> {
    x.iter().map(|&x| x * factor).collect()
}

impl Space {
    pub fn constant<S: Coefficient>(&self, value: f64) -> Series<S> {
        let mut series = vec![0.0.into(); self.len()];
        series[0] = value.into();
        series
    }

    /// `value` + `unit` · variable `v`.
    pub fn variable<S: Coefficient>(&self, v: usize, value: f64, unit: f64) -> Series<S> {
        let mut series = self.constant(value);
        series[1 + v] = unit.into();
        series
    }

    /// Adds `a` · `b`. Zeros in `a` cost nothing.
    pub fn add_product<S: Coefficient>(&self, sum: &mut Series<S>, a: &[S], b: &[S]) {
        if let (&[factor], x) | (x, &[factor]) = (a, b) {
            return add_scaled(sum, factor, x);
        }
        sum.resize(self.len(), 0.0.into());
        let sum = &mut sum[..];
        for (i, &a) in a.iter().enumerate().filter(|(_, a)| **a != 0.0.into()) {
            self.products(i).iter().zip(b).for_each(|(&k, &b)| sum[k as usize] += a * b);
        }
    }

    pub fn product<S: Coefficient>(&self, a: &[S], b: &[S]) -> Series<S> {
        let mut product = Vec::new();
        self.add_product(&mut product, a, b);
        product
    }

    /// Adds `factor` times the terms of one degree in `a` · `b`, leaving out the constant term of `a`.
    fn add_degree<S: Coefficient>(&self, sum: &mut [S], factor: f64, a: &[S], b: &[S], degree: usize) {
        for (i, &a) in a.iter().enumerate().take(self.monomials.of_degree(degree).end).skip(1) {
            let (a, rest) = (a * factor, self.monomials.of_degree(degree - usize::from(self.degrees[i])));
            self.products(i)[rest.clone()].iter().zip(&b[rest]).for_each(|(&k, &b)| sum[k as usize] += a * b);
        }
    }

    /// The series f with this constant term, whose terms of each degree `next` writes from the lower ones.
    fn by_degree<S: Coefficient>(
        &self,
        value: f64,
        mut next: impl FnMut(&mut [S], &[S], usize),
    ) -> Series<S> {
        let (mut f, mut terms) = (self.constant(value), self.constant(0.0));
        for degree in 1..=self.order() {
            next(&mut terms, &f, degree);
            let own = self.monomials.of_degree(degree);
            f[own.clone()].copy_from_slice(&terms[own]);
        }
        f
    }

    /// Dx.
    pub fn graded<S: Coefficient>(&self, x: &[S]) -> Series<S> {
        x.iter().zip(&self.degrees).map(|(&x, &degree)| x * f64::from(degree)).collect()
    }

    /// The f with Df = `graded` and this constant term.
    pub fn integral<S: Coefficient>(&self, value: f64, graded: &[S]) -> Series<S> {
        let terms =
            graded.iter().zip(&self.degrees).skip(1).map(|(&x, &degree)| x * f64::from(degree).recip());
        [value.into()].into_iter().chain(terms).collect()
    }

    /// The derivative in variable `v`.
    pub fn derivative(&self, x: &[f64], v: usize) -> Series {
        let term = |&i: &u32| x[i as usize] * f64::from(self.monomials.exponents(i as usize)[v]);
        let mut derivative = Vec::from_iter(self.products(1 + v).iter().map(term));
        derivative.resize(self.len(), 0.0);
        derivative
    }

    pub fn quotient<S: Coefficient>(&self, a: &[S], b: &[S]) -> Series<S> {
        let reciprocal = b[0].real().recip();
        if b.len() == 1 {
            return scaled(reciprocal, a);
        }
        self.by_degree(a[0].real() * reciprocal, |terms, f, degree| {
            self.monomials
                .of_degree(degree)
                .take_while(|&i| i < a.len())
                .for_each(|i| terms[i] = a[i] * reciprocal);
            self.add_degree(terms, -reciprocal, b, f, degree);
        })
    }

    /// The angle of the point (`x`, `y`), whose constant term is `value`.
    pub fn angle<S: Coefficient>(&self, value: f64, y: &[S], x: &[S]) -> Series<S> {
        let (mut turn, mut square) = (self.product(x, &self.graded(y)), self.product(x, x));
        self.add_product(&mut turn, &scaled(-1.0, y), &self.graded(x));
        self.add_product(&mut square, y, y);
        self.integral(value, &self.quotient(&turn, &square))
    }

    /// `x` is no constant.
    pub fn call<S: Coefficient>(&self, function: Function, x: &[S]) -> Series<S> {
        let (at, dx) = (x[0].real(), self.graded(x));
        let (value, share) = (function.of(at), |degree: usize| 1.0 / degree as f64);
        match function {
            Function::Exp => self.by_degree(value, |terms, f, d| self.add_degree(terms, share(d), &dx, f, d)),
            Function::Sign => vec![if at == 0.0 { f64::NAN } else { value }.into()],
            Function::Ln => self.integral(value, &self.quotient(&dx, x)),
            Function::Softplus => self.integral(value, &self.product(&dx, &self.call(Function::Logistic, x))),
            // f² = x.
            Function::Sqrt => self.by_degree(value, |terms, f, d| {
                self.monomials.of_degree(d).for_each(|i| terms[i] = x[i] * (0.5 / value));
                self.add_degree(terms, -0.5 / value, f, f, d);
            }),
            // Each is the other's derivative, up to a sign.
            Function::Sin | Function::Cos => {
                let slope =
                    if function == Function::Sin { Function::Cos.of(at) } else { -Function::Sin.of(at) };
                let mut slope = self.constant(slope);
                self.by_degree(value, |terms, f, d| {
                    self.add_degree(terms, share(d), &dx, &slope, d);
                    self.add_degree(&mut slope, -share(d), &dx, f, d);
                })
            }
            // The slope is 1 − f² or f − f².
            Function::Tanh | Function::Logistic => {
                let (one, own) = if function == Function::Tanh { (1.0, 0.0) } else { (0.0, 1.0) };
                let mut slope = self.constant(one + (own - value) * value);
                self.by_degree(value, |terms, f, d| {
                    self.add_degree(terms, share(d), &dx, &slope, d);
                    self.add_degree(&mut slope, -1.0, f, f, d);
                    self.monomials.of_degree(d).for_each(|i| slope[i] += terms[i] * (own - 2.0 * value));
                })
            }
        }
    }

    /// Puts `arguments`, which have no constant terms, in place of the variables of each of `polynomials`.
    pub fn compose<S: Coefficient>(
        &self,
        polynomials: &[Series<S>],
        arguments: &[Series<S>],
    ) -> Vec<Series<S>> {
        let mut sums = vec![self.constant(0.0); polynomials.len()];
        // Each monomial is met once, as an earlier one times a variable that is not before its last.
        let mut waiting = vec![(0, 0, self.constant(1.0))];
        while let Some((i, first, power)) = waiting.pop() {
            sums.iter_mut()
                .zip(polynomials)
                .for_each(|(sum, polynomial)| add_scaled(sum, polynomial[i], &power));
            for (v, argument) in arguments.iter().enumerate().skip(first) {
                if let Some(&next) = self.products(1 + v).get(i) {
                    waiting.push((next as usize, v, self.product(argument, &power)));
                }
            }
        }
        sums
    }
}
