//! The language of symplecto: lex → parse → check → plan, with symbolic derivatives and a canonical text.
//!
//! The macro and networks made at run time both start here. Depend on `symplecto`: this is no public interface.
#![allow(missing_docs, reason = "the names are those of docs/language.md")]

pub mod ast;
pub mod canonical;
mod check;
pub mod error;
pub mod fields;
pub mod lex;
pub mod limits;
mod methods;
pub mod parse;
pub mod plan;
pub mod rewrite;
pub mod symbolic;
#[cfg(test)]
mod tests;
