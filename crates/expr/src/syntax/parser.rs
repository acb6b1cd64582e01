//! Statements, conditionals and operators, by precedence climbing.
//!
//! Every recursion passes through [`Parser::nested`], which enforces the depth limit.

use super::ast::{Binary, Branch, Kind, Link, Node, Operation, Statement, Unary};
use super::lexer::{Class, Token};
use crate::error::{Fault, Located, Outcome, Span};
use crate::limits::{Limit, SOURCE_DEPTH};

const COMPARISON: u8 = 3;
const NOT: u8 = 6;
const SIGN: u8 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Infix {
    Pipe,
    Or,
    And,
    Coalesce,
    Binary(Binary),
}

/// An operator and its precedence; a higher one binds tighter.
fn infix(text: &str) -> Option<(Infix, u8)> {
    let (operator, precedence) = match text {
        "|" => return Some((Infix::Pipe, 0)),
        "or" | "||" => return Some((Infix::Or, 1)),
        "and" | "&&" => return Some((Infix::And, 2)),
        "==" => (Binary::Equal, COMPARISON),
        "!=" => (Binary::NotEqual, COMPARISON),
        "<" => (Binary::Less, COMPARISON),
        "<=" => (Binary::LessOrEqual, COMPARISON),
        ">" => (Binary::Greater, COMPARISON),
        ">=" => (Binary::GreaterOrEqual, COMPARISON),
        "in" => (Binary::In, COMPARISON),
        "matches" => (Binary::Matches, COMPARISON),
        "contains" => (Binary::Contains, COMPARISON),
        "startsWith" => (Binary::StartsWith, COMPARISON),
        "endsWith" => (Binary::EndsWith, COMPARISON),
        ".." => (Binary::Range, 4),
        "+" => (Binary::Add, 5),
        "-" => (Binary::Subtract, 5),
        "*" => (Binary::Multiply, 7),
        "/" => (Binary::Divide, 7),
        "%" => (Binary::Remainder, 7),
        "**" | "^" => (Binary::Power, 9),
        "??" => return Some((Infix::Coalesce, 10)),
        _ => return None,
    };
    Some((Infix::Binary(operator), precedence))
}

pub(super) fn is_keyword(word: &str) -> bool {
    matches!(word, "let" | "if" | "else" | "not") || infix(word).is_some()
}

pub(super) fn parse(tokens: Vec<Token>, end: Span) -> Outcome<Node> {
    let end = Token {
        class: Class::End,
        text: "",
        span: end,
    };
    let mut parser = Parser {
        tokens,
        end,
        position: 0,
        depth: 0,
        scope: Vec::new(),
    };
    let root = parser.sequence()?;
    if parser.peek().class != Class::End {
        return Err(parser.expected("an operator or the end of the expression"));
    }
    Ok(root)
}

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    end: Token<'a>,
    position: usize,
    depth: usize,
    /// The local names in scope, in the order in which evaluation binds them.
    pub(super) scope: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    pub(super) fn peek(&self) -> &Token<'a> {
        self.tokens.get(self.position).unwrap_or(&self.end)
    }

    pub(super) fn peek_second(&self) -> &Token<'a> {
        self.tokens.get(self.position + 1).unwrap_or(&self.end)
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.position += 1;
        token
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.position += usize::from(found);
        found
    }

    pub(super) fn require(&mut self, text: &str) -> Outcome<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{text}`")))
        }
    }

    pub(super) fn expected(&self, what: &str) -> Box<Located> {
        let token = self.peek();
        let found = match token.class {
            Class::End => "the end of the expression".to_owned(),
            Class::String | Class::RawString | Class::Bytes => "a string".to_owned(),
            _ => format!("`{}`", token.text),
        };
        Fault::new(format!("expected {what}, found {found}")).at(&token.span)
    }

    /// From `start` to the end of the last token read.
    pub(super) fn span_from(&self, start: usize) -> Span {
        let last = self
            .position
            .checked_sub(1)
            .and_then(|last| self.tokens.get(last));
        start..last.map_or(start, |token| token.span.end)
    }

    pub(super) fn node(&self, start: usize, kind: Kind) -> Node {
        Node {
            span: self.span_from(start),
            kind: Box::new(kind),
        }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<Node>) -> Outcome<Node> {
        if self.depth > SOURCE_DEPTH {
            return Err(Fault::from(Limit::SourceDepth).at(&self.peek().span));
        }
        self.depth += 1;
        let node = parse(self);
        self.depth -= 1;
        node
    }

    /// Expressions and `let` statements separated by `;`.
    pub(super) fn sequence(&mut self) -> Outcome<Node> {
        let start = self.peek().span.start;
        let outer_scope = self.scope.len();
        let mut statements = Vec::new();
        let result = loop {
            if self.eat("let") {
                statements.push(Statement::Let(self.declaration()?));
                continue;
            }
            let node = self.expression()?;
            if !self.eat(";") || self.peek().class == Class::End {
                break node;
            }
            statements.push(Statement::Discard(node));
        };
        self.scope.truncate(outer_scope);
        if statements.is_empty() {
            return Ok(result);
        }
        Ok(self.node(start, Kind::Sequence(statements, result)))
    }

    fn declaration(&mut self) -> Outcome<Node> {
        if self.peek().class != Class::Word || is_keyword(self.peek().text) {
            return Err(self.expected("a variable name"));
        }
        let name = self.advance().text;
        self.require("=")?;
        let value = self.expression()?;
        self.require(";")?;
        self.scope.push(name);
        Ok(value)
    }

    pub(super) fn expression(&mut self) -> Outcome<Node> {
        self.nested(|parser| match parser.peek().text {
            "let" => parser.sequence(),
            "if" => parser.if_else(),
            _ => parser.ternary(),
        })
    }

    fn if_else(&mut self) -> Outcome<Node> {
        let start = self.peek().span.start;
        let mut branches = Vec::new();
        while self.eat("if") {
            let condition = self.expression()?;
            branches.push(Branch {
                condition,
                then: Some(self.block()?),
            });
            self.require("else")?;
        }
        let otherwise = self.block()?;
        Ok(self.node(start, Kind::Conditional(branches, otherwise)))
    }

    pub(super) fn block(&mut self) -> Outcome<Node> {
        self.require("{")?;
        let body = self.sequence()?;
        self.require("}")?;
        Ok(body)
    }

    fn ternary(&mut self) -> Outcome<Node> {
        let start = self.peek().span.start;
        let mut branches = Vec::new();
        let mut last = self.chain(0)?;
        while self.eat("?") {
            let then = if self.peek().text == ":" {
                None
            } else {
                Some(self.expression()?)
            };
            self.require(":")?;
            branches.push(Branch {
                condition: last,
                then,
            });
            last = match self.peek().text {
                "let" | "if" => self.expression(),
                _ => self.chain(0),
            }?;
        }
        if branches.is_empty() {
            return Ok(last);
        }
        Ok(self.node(start, Kind::Conditional(branches, last)))
    }

    /// An operand and the operators after it that bind at least as tightly as `minimum`.
    fn chain(&mut self, minimum: u8) -> Outcome<Node> {
        let start = self.peek().span.start;
        let first = self.unary()?;
        let mut links = Vec::new();
        while let Some((operator, precedence)) = self.upcoming_operator()
            && precedence >= minimum
        {
            self.link(operator, precedence, &mut links)?;
        }
        if links.is_empty() {
            return Ok(first);
        }
        Ok(self.node(start, Kind::Chain(first, links)))
    }

    fn upcoming_operator(&self) -> Option<(Infix, u8)> {
        match (self.peek().text, self.peek_second().text) {
            ("not", word @ ("in" | "matches" | "contains" | "startsWith" | "endsWith")) => {
                infix(word)
            }
            (text, _) => infix(text),
        }
    }

    fn link(&mut self, operator: Infix, precedence: u8, links: &mut Vec<Link>) -> Outcome<()> {
        let start = self.peek().span.start;
        let negated = self.eat("not");
        self.advance();
        let span = self.span_from(start);

        // `a ?? 1 + 2` reads like `a ?? 3`, but `??` binds tighter.
        if matches!(links.last(), Some(Link::Coalesce(_)))
            && !matches!(operator, Infix::Coalesce | Infix::Pipe)
        {
            let message =
                "`??` cannot be mixed with another operator; put one of them in parentheses";
            return Err(Fault::new(message).at(&span));
        }
        let groups_rightwards = operator == Infix::Binary(Binary::Power);
        let minimum = precedence + u8::from(!groups_rightwards);
        let mut right = || self.nested(|parser| parser.chain(minimum));
        match operator {
            Infix::Or => links.push(Link::Or(span, right()?)),
            Infix::And => links.push(Link::And(span, right()?)),
            Infix::Coalesce => links.push(Link::Coalesce(right()?)),
            Infix::Binary(operator) => {
                push_operation(
                    links,
                    Operation {
                        operator,
                        negated,
                        span,
                        right: right()?,
                    },
                );
            }
            Infix::Pipe => links.push(Link::Pipe(self.call(true)?)),
        }
        Ok(())
    }

    fn unary(&mut self) -> Outcome<Node> {
        let (operator, precedence) = match self.peek().text {
            "not" | "!" => (Unary::Not, NOT),
            "-" => (Unary::Minus, SIGN),
            "+" => (Unary::Plus, SIGN),
            _ => return self.operand(),
        };
        let start = self.advance().span.start;
        let operand = self.nested(|parser| parser.chain(precedence))?;
        Ok(self.node(start, Kind::Unary(operator, operand)))
    }
}

fn push_operation(links: &mut Vec<Link>, operation: Operation) {
    use Binary::{Greater, GreaterOrEqual, Less, LessOrEqual};
    match (operation.operator, links.last_mut()) {
        (Less | LessOrEqual | Greater | GreaterOrEqual, Some(Link::Comparisons(earlier))) => {
            earlier.push(operation);
        }
        (Less | LessOrEqual | Greater | GreaterOrEqual, _) => {
            links.push(Link::Comparisons(vec![operation]));
        }
        _ => links.push(Link::Binary(operation)),
    }
}
