//! Walks the tree. Each node costs a step, and each fault gets the span of its cause here.

mod access;
mod calls;
pub(crate) mod compare;
mod flow;
mod loops;
mod operators;
mod patterns;

use indexmap::IndexMap;

pub(crate) use access::{element, key};
pub(crate) use flow::{Flow, Origin, Traced};

use crate::error::{Fault, Locate, Outcome, Span};
use crate::limits::{Budget, Survey};
use crate::syntax::ast::{Binary, Branch, Kind, Link, Node, Operation, Statement, Unary};
use crate::{Host, Value};

/// What a fault that is passed over costs, for the search for a near name that it may have made.
const FAULT_STEPS: usize = 100;

pub(crate) struct Evaluator<'a> {
    host: &'a dyn Host,
    budget: Budget,
    /// The values of the names that the parser had in scope, in the same order.
    locals: Vec<Traced>,
    environment: Option<Value>,
    patterns: patterns::Cache,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(host: &'a dyn Host) -> Self {
        Self {
            host,
            budget: Budget::default(),
            locals: Vec::new(),
            environment: None,
            patterns: patterns::Cache::default(),
        }
    }

    /// Evaluates a whole expression and holds its result to the limits.
    pub(crate) fn result(&mut self, root: &Node) -> Outcome<(Traced, Survey)> {
        let result = self.evaluate(root)?;
        let survey = self.budget.survey(&result.value).at(&root.span)?;
        Ok((result, survey))
    }

    fn evaluate(&mut self, node: &Node) -> Outcome<Traced> {
        let span = &node.span;
        self.budget.spend_steps(1).at(span)?;
        match &*node.kind {
            Kind::Literal(value) => Ok(value.clone().into()),
            Kind::Variable(name) => self.variable(name).at(span),
            Kind::Local(position) => Ok(self.locals[*position].clone()),
            Kind::Environment => Ok(self.environment()),
            Kind::Array(items) => self.array(items, span),
            Kind::Map(entries) => self.map(entries, span),
            Kind::Unary(operator, operand) => self.unary(*operator, operand, span),
            Kind::Chain(first, links) => self.chain(first, links),
            Kind::Access(base, accessors) => self.access(base, accessors),
            Kind::Call(call) => self.call(call, None),
            Kind::Conditional(branches, otherwise) => self.conditional(branches, otherwise),
            Kind::Sequence(statements, result) => self.sequence(statements, result),
        }
    }

    fn evaluate_all(&mut self, first: Option<Traced>, nodes: &[Node]) -> Outcome<Vec<Traced>> {
        let mut values = Vec::from_iter(first);
        for node in nodes {
            values.push(self.evaluate(node)?);
        }
        Ok(values)
    }

    fn variable(&self, name: &str) -> Result<Traced, Fault> {
        self.budget.spend_bytes(name.len())?;
        match self.host.variable(name) {
            Some(value) => Ok(value.into()),
            // Kargo reads every undefined name as nil, and manifests rely on that for this one.
            None if name == "null" => Ok(Value::Nil.into()),
            None => Err(Fault::unknown(
                "variable",
                name,
                self.host.names().iter().map(String::as_str),
            )),
        }
    }

    fn environment(&mut self) -> Traced {
        let variable = |name: String| self.host.variable(&name).map(|value| (name, value));
        let collect = || Value::map(self.host.names().into_iter().filter_map(variable));
        self.environment.get_or_insert_with(collect).clone().into()
    }

    fn array(&mut self, items: &[Node], span: &Span) -> Outcome<Traced> {
        let items = self.evaluate_all(None, items)?;
        Flow::Collects
            .apply(&self.budget, items, |items| Ok(items.to_vec().into()))
            .at(span)
    }

    fn map(&mut self, entries: &[(Node, Node)], span: &Span) -> Outcome<Traced> {
        let mut keys = Vec::new();
        let mut values = Vec::new();
        for (key_node, value_node) in entries {
            let name = self.evaluate(key_node)?.value;
            self.budget.survey(&name).at(&key_node.span)?;
            keys.push(if name == Value::Unknown {
                None
            } else {
                Some(key(&name).at(&key_node.span)?)
            });
            values.push(self.evaluate(value_node)?);
        }
        let Some(keys) = keys.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(Value::Unknown.into());
        };
        let collect = |values: &[Value]| {
            // As in expr-lang, the first of two equal keys wins.
            let mut map = IndexMap::new();
            for (key, value) in keys.into_iter().zip(values) {
                map.entry(key).or_insert_with(|| value.clone());
            }
            Ok(Value::Map(map.into()))
        };
        Flow::Collects.apply(&self.budget, values, collect).at(span)
    }

    fn unary(&mut self, operator: Unary, operand: &Node, span: &Span) -> Outcome<Traced> {
        let inputs = vec![self.evaluate(operand)?];
        Flow::Builds
            .apply(&self.budget, inputs, |values| {
                operators::unary(operator, &values[0])
            })
            .at(span)
    }

    fn chain(&mut self, first: &Node, links: &[Link]) -> Outcome<Traced> {
        let mut left = self.evaluate(first)?;
        for link in links {
            left = match link {
                Link::Binary(operation) => self.binary(left, operation),
                Link::Comparisons(operations) => self.comparisons(left, operations),
                Link::And(span, right) => self.logical(left, false, span, right),
                Link::Or(span, right) => self.logical(left, true, span, right),
                Link::Coalesce(right) if left.value == Value::Nil => self.evaluate(right),
                Link::Coalesce(_) => self.skip(left, &first.span),
                Link::Pipe(call) => self.call(call, Some(left)),
            }?;
        }
        Ok(left)
    }

    /// Passing over an operand is a step too, or a long chain in a loop would be free.
    fn skip(&self, result: Traced, span: &Span) -> Outcome<Traced> {
        self.budget.spend_steps(1).at(span)?;
        Ok(result)
    }

    fn binary(&mut self, left: Traced, operation: &Operation) -> Outcome<Traced> {
        let right = self.evaluate(&operation.right)?;
        self.operate(left, operation, right).at(&operation.span)
    }

    fn operate(
        &mut self,
        left: Traced,
        operation: &Operation,
        right: Traced,
    ) -> Result<Traced, Fault> {
        let flow = match (operation.operator, &left.value, &right.value) {
            // These can be answered for a map that has unknown entries.
            (Binary::In, _, Value::Map(_) | Value::Record(_))
            | (Binary::Equal | Binary::NotEqual, Value::Nil, _)
            | (Binary::Equal | Binary::NotEqual, _, Value::Nil) => Flow::Moves,
            _ => Flow::Builds,
        };
        flow.apply(&self.budget, vec![left, right], |values| {
            let result = match (operation.operator, values) {
                (Binary::Matches, [Value::String(text), Value::String(pattern)]) => {
                    Value::Bool(self.patterns.is_match(pattern, text, &self.budget)?)
                }
                (operator, _) => operators::binary(operator, &values[0], &values[1])?,
            };
            if operation.negated {
                operators::unary(Unary::Not, &result)
            } else {
                Ok(result)
            }
        })
    }

    fn comparisons(&mut self, mut left: Traced, operations: &[Operation]) -> Outcome<Traced> {
        let mut verdict = Value::Bool(true);
        for operation in operations {
            let right = self.evaluate(&operation.right)?;
            let holds = self
                .operate(left, operation, right.clone())
                .at(&operation.span)?;
            match holds.value {
                Value::Bool(false) => return Ok(holds),
                Value::Unknown => verdict = Value::Unknown,
                _ => {}
            }
            left = right;
        }
        Ok(verdict.into())
    }

    /// `&&` and `||`. An operand equal to `decisive` settles the result, whichever side it is on.
    fn logical(
        &mut self,
        left: Traced,
        decisive: bool,
        span: &Span,
        right: &Node,
    ) -> Outcome<Traced> {
        match truth(&left.value, "the left operand").at(span)? {
            Some(value) if value == decisive => self.skip(left, span),
            Some(_) => self.evaluate(right),
            None => {
                let scope = self.locals.len();
                match self.evaluate(right) {
                    Ok(result) if result.value == Value::Bool(decisive) => Ok(result),
                    Ok(_) => Ok(left),
                    Err(error) if matches!(error.fault, Fault::Limit(_)) => Err(error),
                    // The unknown operand may be the guard that keeps a real run from this fault.
                    Err(_) => {
                        self.locals.truncate(scope);
                        self.budget.spend_steps(FAULT_STEPS).at(span)?;
                        Ok(left)
                    }
                }
            }
        }
    }

    fn conditional(&mut self, branches: &[Branch], otherwise: &Node) -> Outcome<Traced> {
        for Branch { condition, then } in branches {
            let value = self.evaluate(condition)?;
            match (
                truth(&value.value, "a condition").at(&condition.span)?,
                then,
            ) {
                (Some(false), _) => {}
                (Some(true), Some(then)) => return self.evaluate(then),
                (Some(true), None) | (None, _) => return Ok(value),
            }
        }
        self.evaluate(otherwise)
    }

    fn sequence(&mut self, statements: &[Statement], result: &Node) -> Outcome<Traced> {
        let scope = self.locals.len();
        for statement in statements {
            let (Statement::Let(node) | Statement::Discard(node)) = statement;
            let value = self.evaluate(node)?;
            if matches!(statement, Statement::Let(_)) {
                self.locals.push(value);
            }
        }
        let result = self.evaluate(result);
        self.locals.truncate(scope);
        result
    }
}

/// A boolean, or `None` for an unknown value. No other type counts as true or false.
fn truth(value: &Value, role: &str) -> Result<Option<bool>, Fault> {
    match value {
        Value::Bool(value) => Ok(Some(*value)),
        Value::Unknown => Ok(None),
        other => Err(Fault::new(format!(
            "{role} must be a bool, not {}",
            other.describe()
        ))),
    }
}
