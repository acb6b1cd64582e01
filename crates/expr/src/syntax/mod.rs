//! From source text to a tree. Spans are offsets into the whole source, a template's text included.

pub(crate) mod ast;
mod lexer;
mod literals;
mod operands;
mod parser;

use crate::error::{Fault, Outcome, Span};
use ast::Node;

/// Parses a source that is one expression.
pub(crate) fn parse(source: &str) -> Outcome<Node> {
    let (tokens, end) = lexer::tokenize(source, 0, None)?;
    parser::parse(tokens, end)
}

/// Parses the expression between `opener` and `closer`, and returns the offset after the latter.
pub(crate) fn parse_enclosed(source: &str, opener: Span, closer: &str) -> Outcome<(Node, usize)> {
    let (tokens, end) = lexer::tokenize(source, opener.end, Some(closer))?;
    if end.is_empty() {
        return Err(
            Fault::new(format!("the expression is not closed: expected `{closer}`")).at(&opener),
        );
    }
    let after = end.end;
    Ok((parser::parse(tokens, end)?, after))
}
