//! Tokens. The lexer also finds where an embedded expression ends, since only it can tell a closing
//! delimiter from the same characters in a string or at the end of a map.

use winnow::combinator::{alt, not, opt, repeat, repeat_till};
use winnow::token::{any, none_of, one_of, take_until, take_while};
use winnow::{Parser, Result};

use super::literals;
use crate::Value;
use crate::error::{Fault, Locate, Outcome, Span};
use crate::limits::{Limit, SOURCE_BYTES};

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub(super) class: Class,
    pub(super) text: &'a str,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Number,
    String,
    RawString,
    Bytes,
    Word,
    /// `#`, `#index` or `#acc`.
    Pointer,
    Symbol,
    End,
}

impl Token<'_> {
    /// The value that the token spells, if it is a literal.
    pub(super) fn literal(&self) -> Outcome<Option<Value>> {
        match (self.class, self.text) {
            (Class::Number, text) => literals::number(text),
            (Class::String, text) => literals::string(text),
            (Class::RawString, text) => Ok(literals::raw_string(text)),
            (Class::Bytes, text) => literals::bytes(text),
            (_, "true") => Ok(Value::Bool(true)),
            (_, "false") => Ok(Value::Bool(false)),
            (_, "nil") => Ok(Value::Nil),
            _ => return Ok(None),
        }
        .map(Some)
        .at(&self.span)
    }
}

/// Reads from `start` up to `closer`, and returns the tokens and the span of the closer. That span
/// is empty if the source ended first.
pub(super) fn tokenize<'a>(
    source: &'a str,
    start: usize,
    closer: Option<&str>,
) -> Outcome<(Vec<Token<'a>>, Span)> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = &source[start..];
    let mut open_braces = 0_usize;
    loop {
        skip_trivia(&mut rest, closer);
        let offset = source.len() - rest.len();
        if offset - start > SOURCE_BYTES {
            return Err(Fault::from(Limit::SourceBytes).at(&(start..offset)));
        }
        if let Some(closer) = closer
            && rest.starts_with(closer)
            && (open_braces == 0 || !closer.starts_with('}'))
        {
            return Ok((tokens, offset..offset + closer.len()));
        }
        let Some(first) = rest.chars().next() else {
            let end = tokens.last().map_or(start, |token| token.span.end);
            return Ok((tokens, end..end));
        };
        let (class, text) = token
            .with_taken()
            .parse_next(&mut rest)
            .map_err(|_| unreadable(first).at(&(offset..offset + first.len_utf8())))?;
        match text {
            "{" => open_braces += 1,
            "}" => open_braces = open_braces.saturating_sub(1),
            _ => {}
        }
        tokens.push(Token {
            class,
            text,
            span: offset..offset + text.len(),
        });
    }
}

fn unreadable(first: char) -> Fault {
    match first {
        '"' | '\'' => Fault::new("the string is not closed on this line"),
        '`' => Fault::new("the string is not closed"),
        '/' => Fault::new("the comment is not closed"),
        _ => Fault::new(format!("unexpected character `{}`", first.escape_debug())),
    }
}

/// Skips spaces and comments. A `//` comment also ends at the closing delimiter.
fn skip_trivia(input: &mut &str, closer: Option<&str>) {
    let closer = closer.unwrap_or("\n");
    let mut trivia = |input: &mut &str| -> Result<()> {
        alt((
            take_while(1.., char::is_whitespace).void(),
            (
                "//",
                repeat::<_, _, (), _, _>(0.., (not(closer), none_of('\n'))),
            )
                .void(),
            ("/*", take_until(0.., "*/"), "*/").void(),
        ))
        .parse_next(input)
    };
    while let Ok((rest, ())) = trivia.parse_peek(input) {
        *input = rest;
    }
}

fn token(input: &mut &str) -> Result<Class> {
    alt((
        string.value(Class::String),
        (one_of(['b', 'B']), string).value(Class::Bytes),
        repeat(1.., ('`', take_until(0.., '`'), '`')).map(|()| Class::RawString),
        number.value(Class::Number),
        take_while(1.., is_word_character).value(Class::Word),
        ('#', take_while(0.., is_word_character)).value(Class::Pointer),
        symbol.value(Class::Symbol),
    ))
    .parse_next(input)
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn string(input: &mut &str) -> Result<()> {
    let quote = one_of(['"', '\'']).parse_next(input)?;
    let character = alt((('\\', any).void(), none_of('\n').void()));
    repeat_till(0.., character, quote)
        .map(|((), _)| ())
        .parse_next(input)
}

/// Takes any letters that follow as well, so that `12ab` is one bad number and not two tokens.
fn number(input: &mut &str) -> Result<()> {
    let digit = || one_of('0'..='9');
    let digits = || take_while(0.., ('0'..='9', '_'));
    let whole_first = (digit(), digits(), opt(('.', not('.'), digits()))).void();
    let point_first = ('.', digit(), digits()).void();
    let exponent_sign = (one_of(['e', 'E']), one_of(['+', '-']));
    (
        alt((whole_first, point_first)),
        opt(exponent_sign),
        take_while(0.., is_word_character),
    )
        .void()
        .parse_next(input)
}

fn symbol(input: &mut &str) -> Result<()> {
    alt((
        alt([
            "==", "!=", "<=", ">=", "&&", "||", "??", "?.", "..", "**", "::",
        ])
        .void(),
        (not("/*"), one_of(|c| "()[]{},;:?.|+-*/%^!<>=".contains(c))).void(),
    ))
    .parse_next(input)
}
