//! The functions that run a predicate over an array.
//!
//! They stop at the first element that settles the answer. An unknown verdict makes the answer
//! unknown, unless another element settles it, as for `&&` and `||`.

use indexmap::IndexMap;

use super::{Evaluator, Flow, Traced, compare, key, operators, truth};
use crate::Value;
use crate::error::{Fault, Locate, Outcome, Span};
use crate::syntax::ast::{Binary, Loop, Node};

/// One call's array and predicate. Without a predicate, each element stands for itself.
struct Pass<'a> {
    array: &'a Traced,
    items: &'a [Value],
    predicate: Option<&'a Node>,
    span: &'a Span,
}

impl Pass<'_> {
    fn item(&self, position: usize) -> Traced {
        self.array.part(self.items[position].clone())
    }
}

impl Evaluator<'_> {
    /// `inputs` is the array, and for `sortBy` and `reduce` the optional last argument.
    pub(super) fn run_loop(
        &mut self,
        kind: Loop,
        inputs: Vec<Traced>,
        predicate: Option<&Node>,
        span: &Span,
    ) -> Outcome<Traced> {
        let (array, extra) = (&inputs[0], inputs.get(1).cloned());
        let items = match &array.value {
            Value::Array(items) => items,
            Value::Unknown => return Ok(array.clone()),
            other => return Err(not_an_array(other).at(span)),
        };
        let pass = Pass {
            array,
            items,
            predicate,
            span,
        };
        match kind {
            Loop::All | Loop::Any | Loop::None => self.quantify(kind, &pass),
            Loop::Find | Loop::FindIndex | Loop::FindLast | Loop::FindLastIndex => {
                self.find(kind, &pass)
            }
            Loop::One | Loop::Count | Loop::Filter => self.filter(kind, &pass),
            Loop::Map | Loop::Sum | Loop::GroupBy | Loop::SortBy => {
                self.transform(kind, &pass, extra)
            }
            Loop::Reduce => self.reduce(&pass, extra),
        }
    }

    fn visit(
        &mut self,
        pass: &Pass,
        position: usize,
        accumulator: Option<Traced>,
    ) -> Outcome<Traced> {
        let Some(predicate) = pass.predicate else {
            return self.skip(pass.item(position), pass.span);
        };
        let scope = self.locals.len();
        self.locals.push(pass.item(position));
        self.locals.push(Value::count(position).into());
        self.locals.extend(accumulator);
        let result = self.evaluate(predicate);
        self.locals.truncate(scope);
        result
    }

    fn verdict(&mut self, pass: &Pass, position: usize) -> Outcome<Option<bool>> {
        let value = self.visit(pass, position, None)?.value;
        match pass.predicate {
            Some(predicate) => truth(&value, "the result of a predicate").at(&predicate.span),
            None => truth(&value, "each element").at(pass.span),
        }
    }

    fn quantify(&mut self, kind: Loop, pass: &Pass) -> Outcome<Traced> {
        let decisive = kind != Loop::All;
        let mut undecided = Value::Bool(kind != Loop::Any);
        for position in 0..pass.items.len() {
            match self.verdict(pass, position)? {
                Some(verdict) if verdict == decisive => {
                    return Ok(Value::Bool(kind == Loop::Any).into());
                }
                Some(_) => {}
                None => undecided = Value::Unknown,
            }
        }
        Ok(undecided.into())
    }

    fn find(&mut self, kind: Loop, pass: &Pass) -> Outcome<Traced> {
        let backwards = matches!(kind, Loop::FindLast | Loop::FindLastIndex);
        for step in 0..pass.items.len() {
            let position = if backwards {
                pass.items.len() - 1 - step
            } else {
                step
            };
            return Ok(match self.verdict(pass, position)? {
                Some(false) => continue,
                Some(true) if matches!(kind, Loop::Find | Loop::FindLast) => pass.item(position),
                Some(true) => Value::count(position).into(),
                None => Value::Unknown.into(),
            });
        }
        Ok(Value::Nil.into())
    }

    fn filter(&mut self, kind: Loop, pass: &Pass) -> Outcome<Traced> {
        let mut kept = Vec::new();
        for (position, item) in pass.items.iter().enumerate() {
            match self.verdict(pass, position)? {
                Some(true) => kept.push(item.clone()),
                Some(false) => {}
                None => return Ok(Value::Unknown.into()),
            }
        }
        Ok(match kind {
            Loop::One => Value::Bool(kept.len() == 1).into(),
            Loop::Count => Value::count(kept.len()).into(),
            _ => pass.array.part(kept.into()),
        })
    }

    fn transform(&mut self, kind: Loop, pass: &Pass, order: Option<Traced>) -> Outcome<Traced> {
        let mut results = Vec::new();
        for position in 0..pass.items.len() {
            results.push(self.visit(pass, position, None)?);
        }
        self.combine(kind, pass, results, order).at(pass.span)
    }

    fn combine(
        &self,
        kind: Loop,
        pass: &Pass,
        results: Vec<Traced>,
        order: Option<Traced>,
    ) -> Result<Traced, Fault> {
        let budget = &self.budget;
        let results = match kind {
            Loop::Map => {
                return Flow::Collects.apply(budget, results, |all| Ok(all.to_vec().into()));
            }
            Loop::Sum => return Flow::Builds.apply(budget, results, sum),
            _ => results.into_iter().chain(order).collect(),
        };
        let arranged = Flow::Selects.apply(budget, results, |values| {
            let (keys, order) = values.split_at(pass.items.len());
            match kind {
                Loop::GroupBy => group(pass.items, keys),
                _ => compare::sort(pass.items, keys, order.first(), budget),
            }
        })?;
        Ok(pass.array.part(arranged.value))
    }

    fn reduce(&mut self, pass: &Pass, initial: Option<Traced>) -> Outcome<Traced> {
        let (mut accumulator, start) = match initial {
            Some(initial) => (initial, 0),
            None if pass.items.is_empty() => {
                return Err(
                    Fault::new("cannot reduce an empty array without an initial value")
                        .at(pass.span),
                );
            }
            None => (pass.item(0), 1),
        };
        for position in start..pass.items.len() {
            accumulator = self.visit(pass, position, Some(accumulator))?;
        }
        Ok(accumulator)
    }
}

fn not_an_array(value: &Value) -> Fault {
    Fault::new(format!(
        "the first argument must be an array, not {}",
        value.describe()
    ))
}

fn sum(terms: &[Value]) -> Result<Value, Fault> {
    terms.iter().try_fold(Value::Int(0), |total, term| {
        operators::binary(Binary::Add, &total, term)
    })
}

fn group(items: &[Value], keys: &[Value]) -> Result<Value, Fault> {
    let mut groups: IndexMap<String, Vec<Value>> = IndexMap::new();
    for (item, name) in items.iter().zip(keys) {
        groups.entry(key(name)?).or_default().push(item.clone());
    }
    Ok(Value::map(
        groups
            .into_iter()
            .map(|(name, members)| (name, members.into())),
    ))
}
