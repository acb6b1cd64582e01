//! Operands: literals, names, calls and collections, and the accessors that follow them.

use super::ast::{Access, Accessor, Call, Callee, Kind, Loop, Node};
use super::lexer::Class;
use super::parser::{Parser, is_keyword};
use crate::error::{Fault, Locate, Outcome, Span};
use crate::{Value, functions};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Outcome<Node> {
        let start = self.peek().span.start;
        let mut base = if self.eat("(") {
            let inner = self.sequence()?;
            self.require(")")?;
            inner
        } else {
            let kind = self.atom()?;
            self.node(start, kind)
        };
        let mut accessors = Vec::new();
        while matches!(self.peek().text, "." | "?." | "[") {
            accessors.push(self.accessor()?);
        }
        if accessors.is_empty() {
            return Ok(base);
        }
        // Parentheses do not end an optional chain: `(a?.b).c` is `a?.b.c`.
        if let Kind::Access(_, earlier) = &mut *base.kind {
            earlier.append(&mut accessors);
            base.span = self.span_from(start);
            return Ok(base);
        }
        Ok(self.node(start, Kind::Access(base, accessors)))
    }

    fn atom(&mut self) -> Outcome<Kind> {
        if self.eat("[") {
            self.list("]", Self::expression).map(Kind::Array)
        } else if self.eat("{") {
            self.list("}", Self::entry).map(Kind::Map)
        } else if self.eat("::") || (self.is_at_name() && self.peek_second().text == "(") {
            self.call(false).map(Kind::Call)
        } else {
            self.literal_or_name()
        }
    }

    fn is_at_name(&self) -> bool {
        self.peek().class == Class::Word && !is_keyword(self.peek().text)
    }

    fn literal_or_name(&mut self) -> Outcome<Kind> {
        let token = self.peek().clone();
        let local = |name| {
            self.scope
                .iter()
                .rposition(|bound| *bound == name)
                .map(Kind::Local)
        };
        let kind = if let Some(value) = token.literal()? {
            Kind::Literal(value)
        } else if token.text == "$env" {
            Kind::Environment
        } else if self.is_at_name() {
            local(token.text).unwrap_or_else(|| Kind::Variable(token.text.to_owned()))
        } else if token.class == Class::Pointer {
            local(token.text).ok_or_else(|| misplaced_pointer(token.text).at(&token.span))?
        } else {
            // `.name` is `#.name`; the dot stays to be read as an accessor.
            let item = local("#").filter(|_| token.text == ".");
            return item.ok_or_else(|| self.expected("a value"));
        };
        self.advance();
        Ok(kind)
    }

    /// Items separated by commas, with an optional last comma, and the `closer` after them.
    fn list<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek().text != closer {
                return Err(self.expected(&format!("`,` or `{closer}`")));
            }
        }
        Ok(items)
    }

    fn entry(&mut self) -> Outcome<(Node, Node)> {
        let key = match self.peek().class {
            Class::Word | Class::Number => {
                let token = self.advance();
                self.node(token.span.start, Kind::Literal(Value::from(token.text)))
            }
            Class::String | Class::RawString => self.operand()?,
            _ if self.peek().text == "(" => self.expression()?,
            _ => {
                return Err(
                    self.expected("a key: a name, a string or an expression in parentheses")
                );
            }
        };
        self.require(":")?;
        Ok((key, self.expression()?))
    }

    fn accessor(&mut self) -> Outcome<Accessor> {
        let optional = self.eat("?.");
        if self.peek().text == "[" {
            let start = self.advance().span.start;
            let kind = self.subscript()?;
            self.require("]")?;
            return Ok(Accessor {
                optional,
                span: self.span_from(start),
                kind,
            });
        }
        if !optional {
            self.require(".")?;
        }
        if self.peek().class != Class::Word {
            return Err(self.expected("a field name"));
        }
        let name = self.advance();
        let kind = if self.eat("(") {
            Access::Method(name.text.to_owned(), self.list(")", Self::expression)?)
        } else {
            Access::Field(name.text.to_owned())
        };
        Ok(Accessor {
            optional,
            span: name.span,
            kind,
        })
    }

    fn subscript(&mut self) -> Outcome<Access> {
        let mut from = None;
        if !self.eat(":") {
            let index = self.expression()?;
            if !self.eat(":") {
                return Ok(match &*index.kind {
                    Kind::Literal(Value::String(name)) => Access::Field(name.to_string()),
                    _ => Access::Index(index),
                });
            }
            from = Some(index);
        }
        let to = if self.peek().text == "]" {
            None
        } else {
            Some(self.expression()?)
        };
        Ok(Access::Slice(from, to))
    }

    /// A name and its arguments. After a pipe, the first argument is not written.
    pub(super) fn call(&mut self, piped: bool) -> Outcome<Call> {
        if !self.is_at_name() {
            return Err(self.expected("a function name"));
        }
        let name = self.advance();
        self.require("(")?;
        let looping = Loop::NAMES
            .iter()
            .find(|(known, _)| *known == name.text)
            .map(|(_, kind)| *kind);

        let mut count = usize::from(piped);
        let mut arguments = Vec::new();
        let mut predicate = None;
        self.list(")", |parser| {
            count += 1;
            match looping {
                Some(kind) if count == 2 => predicate = Some(parser.predicate(kind)?),
                _ => arguments.push(parser.expression()?),
            }
            Ok(())
        })?;

        let looping = looping.map(|kind| (kind, predicate));
        let callee = callee(name.text, &name.span, count, looping)?;
        Ok(Call {
            callee,
            span: name.span,
            arguments,
        })
    }

    fn predicate(&mut self, kind: Loop) -> Outcome<Node> {
        let outer_scope = self.scope.len();
        self.scope.extend(["#", "#index"]);
        if kind == Loop::Reduce {
            self.scope.push("#acc");
        }
        let body = if self.peek().text == "{" {
            self.block()
        } else {
            self.expression()
        };
        self.scope.truncate(outer_scope);
        body
    }
}

fn callee(
    name: &str,
    span: &Span,
    count: usize,
    looping: Option<(Loop, Option<Node>)>,
) -> Outcome<Callee> {
    let (arity, callee) = match (looping, functions::built_in(name)) {
        (Some((kind, predicate)), _) => (kind.arity(), Callee::Loop(kind, predicate)),
        (None, Some(function)) => (function.arity.clone(), Callee::BuiltIn(function)),
        (None, None) => return Ok(Callee::Host(name.to_owned())),
    };
    functions::check_arity(name, &arity, count).at(span)?;
    Ok(callee)
}

fn misplaced_pointer(name: &str) -> Fault {
    match name {
        "#" | "#index" => Fault::new(format!("`{name}` has a meaning only in a predicate")),
        "#acc" => Fault::new("`#acc` has a meaning only in the predicate of `reduce`"),
        _ => Fault::unknown("name", name, ["#index", "#acc"]),
    }
}
