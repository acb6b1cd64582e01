//! The expr-lang language, and the `${{ }}` templates that embed it.
//!
//! Evaluation is pure and bounded: everything from outside, the time included, comes through a
//! [`Host`], and no input can exhaust the stack, the memory or the clock. Two things go beyond
//! expr-lang: verbatim [`Text`], which never turns into a number, and [`Value::Unknown`], which
//! stands for the output of a step that has not run.

mod error;
mod eval;
mod expression;
mod functions;
mod glossary;
mod host;
mod limits;
mod mentions;
mod print;
mod syntax;
mod template;
mod text;
mod time;
mod value;

pub use error::Error;
pub use expression::Expression;
pub use functions::{ParsedVersion, names as function_names, reference as function_reference};
pub use glossary::{Glossary, Term, section as reference_section};
pub use host::{Host, Variables};
pub use mentions::Mention;
pub use template::{Evaluated, Piece, Template};
pub use text::Text;
pub use value::Value;
