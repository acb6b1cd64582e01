//! Finds HCL's strings, heredocs and interpolations, and the placeholders among them.

use std::ops::Range;

use crate::error::{Cause, Outcome};
use crate::limits::MAX_FILE_DEPTH;
use crate::scan::placeholder_length;

#[derive(Default)]
pub(super) struct Outline {
    /// The offset of each start and end of a string, a heredoc or an interpolation.
    pub(super) borders: Vec<usize>,
    pub(super) sites: Vec<(Range<usize>, Context)>,
    /// For each heredoc: the indentation that `<<-` strips from it.
    pub(super) indents: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
pub(super) enum Context {
    Bare,
    Quoted,
    /// With its index in [`Outline::indents`].
    Heredoc(usize),
}

/// `is_placeholder` is given the text from each `${` on. What is left open is not an error here.
pub(super) fn outline(text: &str, is_placeholder: &dyn Fn(&str) -> bool) -> Outcome<Outline> {
    let mut reader = Reader {
        text,
        at: 0,
        is_placeholder,
        outline: Outline::default(),
    };
    while reader.at < text.len() {
        reader.code(0)?;
    }
    Ok(reader.outline)
}

/// Terraform lets any of Unicode's spaces indent a heredoc or follow its delimiter.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() && c != '\n'
}

struct Reader<'a> {
    text: &'a str,
    /// Always at the start of a character.
    at: usize,
    is_placeholder: &'a dyn Fn(&str) -> bool,
    outline: Outline,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip(&mut self, bytes: usize) {
        self.at = self.text.ceil_char_boundary(self.at + bytes);
    }

    fn skip_past(&mut self, closer: &str) {
        let rest = self.rest();
        self.skip(rest.find(closer).map_or(rest.len(), |at| at + closer.len()));
    }

    fn border(&mut self, length: usize) {
        self.outline.borders.push(self.at);
        self.skip(length);
    }

    /// Reads up to and including the `}` that ends an interpolation.
    fn code(&mut self, depth: usize) -> Outcome<()> {
        if depth > MAX_FILE_DEPTH {
            return Err(Cause::FileTooDeep.at(self.at));
        }
        let mut braces = 0_usize;
        loop {
            match self.rest().as_bytes() {
                [] => return Ok(()),
                [b'}', ..] if braces == 0 => {
                    self.border(1);
                    return Ok(());
                }
                [brace @ (b'{' | b'}'), ..] => {
                    braces = if *brace == b'{' {
                        braces + 1
                    } else {
                        braces - 1
                    };
                    self.skip(1);
                }
                [b'#', ..] | [b'/', b'/', ..] => self.skip_past("\n"),
                [b'/', b'*', ..] => {
                    self.skip(2);
                    self.skip_past("*/");
                }
                [b'"', ..] => self.quoted(depth)?,
                [b'<', b'<', ..] => self.heredoc(depth)?,
                [b'$', b'{', ..] if (self.is_placeholder)(self.rest()) => {
                    self.site(Context::Bare)?
                }
                _ => self.skip(1),
            }
        }
    }

    fn quoted(&mut self, depth: usize) -> Outcome<()> {
        self.border(1);
        loop {
            match self.rest().as_bytes() {
                [] | [b'"' | b'\n', ..] => {
                    self.border(1);
                    return Ok(());
                }
                [b'\\', ..] => self.skip(2),
                _ => self.template(Context::Quoted, depth)?,
            }
        }
    }

    fn heredoc(&mut self, depth: usize) -> Outcome<()> {
        let strips = self.rest().starts_with("<<-");
        let named = &self.rest()[2 + usize::from(strips)..];
        let after = named.trim_start_matches(|c: char| c.is_alphanumeric() || "_-".contains(c));
        let delimiter = &named[..named.len() - after.len()];
        if delimiter.is_empty() || !after.starts_with(['\r', '\n']) {
            self.skip(2);
            return Ok(());
        }
        self.border(0);
        self.skip_past("\n");
        let index = self.outline.indents.len();
        self.outline.indents.push(None);
        let mut least = usize::MAX;
        while !self.rest().is_empty() {
            let line = self.rest().trim_start_matches(is_space);
            let is_blank = |text: &str| {
                let text = text.trim_start_matches(is_space);
                text.is_empty() || text.starts_with('\n')
            };
            if line.strip_prefix(delimiter).is_some_and(is_blank) {
                self.border(0);
                self.skip_past("\n");
                break;
            } else if !is_blank(line) {
                least = least.min(self.rest().chars().take_while(|&c| is_space(c)).count());
            }
            while !self.rest().is_empty() && !self.rest().starts_with('\n') {
                self.template(Context::Heredoc(index), depth)?;
            }
            self.skip(1);
        }
        self.outline.indents[index] = strips.then_some(least);
        Ok(())
    }

    /// Reads one character, escape, placeholder or interpolation of a string or a heredoc.
    fn template(&mut self, context: Context, depth: usize) -> Outcome<()> {
        match self.rest().as_bytes() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.skip(3),
            [b'$', b'{', ..] if (self.is_placeholder)(self.rest()) => self.site(context)?,
            [b'$' | b'%', b'{', ..] => {
                self.border(2);
                self.code(depth + 1)?;
            }
            _ => self.skip(1),
        }
        Ok(())
    }

    fn site(&mut self, context: Context) -> Outcome<()> {
        let length = placeholder_length(self.rest()).map_err(|_| Cause::Unclosed.at(self.at))?;
        self.outline
            .sites
            .push((self.at..self.at + length, context));
        self.skip(length);
        Ok(())
    }
}
