//! The tree. Whatever can be chained without brackets is a list, so a tree is only as deep as its
//! source is nested, and walking or dropping it cannot overflow the stack.

use crate::Value;
use crate::error::Span;
use crate::functions::Function;

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) span: Span,
    pub(crate) kind: Box<Kind>,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Literal(Value),
    /// A variable of the host.
    Variable(String),
    /// A `let` variable, `#`, `#index` or `#acc`, by its position among those in scope.
    Local(usize),
    Environment,
    Array(Vec<Node>),
    Map(Vec<(Node, Node)>),
    Unary(Unary, Node),
    /// Operators that apply from left to right.
    Chain(Node, Vec<Link>),
    Access(Node, Vec<Accessor>),
    Call(Call),
    /// The first branch whose condition holds, or else the last node.
    Conditional(Vec<Branch>, Node),
    /// Statements, and the expression that gives the result.
    Sequence(Vec<Statement>, Node),
}

#[derive(Debug)]
pub(crate) enum Statement {
    Let(Node),
    Discard(Node),
}

#[derive(Debug)]
pub(crate) struct Branch {
    pub(crate) condition: Node,
    /// Absent in `a ?: b`.
    pub(crate) then: Option<Node>,
}

#[derive(Debug)]
pub(crate) enum Link {
    Binary(Operation),
    /// `< b <= c`, in which each operand is compared with the one before.
    Comparisons(Vec<Operation>),
    And(Span, Node),
    Or(Span, Node),
    Coalesce(Node),
    Pipe(Call),
}

#[derive(Debug)]
pub(crate) struct Operation {
    pub(crate) operator: Binary,
    pub(crate) negated: bool,
    pub(crate) span: Span,
    pub(crate) right: Node,
}

#[derive(Debug)]
pub(crate) struct Accessor {
    /// Written with `?.`.
    pub(crate) optional: bool,
    pub(crate) span: Span,
    pub(crate) kind: Access,
}

#[derive(Debug)]
pub(crate) enum Access {
    Field(String),
    Index(Node),
    Slice(Option<Node>, Option<Node>),
    Method(String, Vec<Node>),
}

#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) callee: Callee,
    /// The span of the name.
    pub(crate) span: Span,
    /// Without the value that a pipe passes in, and without the predicate.
    pub(crate) arguments: Vec<Node>,
}

#[derive(Debug)]
pub(crate) enum Callee {
    BuiltIn(&'static Function),
    Loop(Loop, Option<Node>),
    Host(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Minus,
    Plus,
}

/// The operators that always evaluate both operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Matches,
    Contains,
    StartsWith,
    EndsWith,
    Range,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

/// The built-in functions whose second argument is a predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loop {
    All,
    Any,
    None,
    One,
    Count,
    Filter,
    Find,
    FindIndex,
    FindLast,
    FindLastIndex,
    Map,
    Sum,
    GroupBy,
    SortBy,
    Reduce,
}

impl Loop {
    pub(crate) const NAMES: [(&str, Self); 15] = [
        ("all", Self::All),
        ("any", Self::Any),
        ("none", Self::None),
        ("one", Self::One),
        ("count", Self::Count),
        ("filter", Self::Filter),
        ("find", Self::Find),
        ("findIndex", Self::FindIndex),
        ("findLast", Self::FindLast),
        ("findLastIndex", Self::FindLastIndex),
        ("map", Self::Map),
        ("sum", Self::Sum),
        ("groupBy", Self::GroupBy),
        ("sortBy", Self::SortBy),
        ("reduce", Self::Reduce),
    ];

    pub(crate) fn arity(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Count | Self::Sum => 1..=2,
            Self::SortBy | Self::Reduce => 2..=3,
            _ => 2..=2,
        }
    }
}
