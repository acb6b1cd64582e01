//! Calls of built-in functions, methods and the host's functions.

use super::{Evaluator, Flow, Traced};
use crate::Value;
use crate::error::{Fault, Locate, Outcome, Span};
use crate::functions::{self, Arguments, Function};
use crate::syntax::ast::{Call, Callee, Loop, Node};

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, piped: Option<Traced>) -> Outcome<Traced> {
        self.budget
            .spend_steps(usize::from(piped.is_some()))
            .at(&call.span)?;
        let inputs = self.evaluate_all(piped, &call.arguments)?;
        match &call.callee {
            Callee::BuiltIn(function) => self.run(function, inputs, false).at(&call.span),
            Callee::Loop(kind, predicate) => {
                self.run_loop(*kind, inputs, predicate.as_ref(), &call.span)
            }
            Callee::Host(name) => self.ask_host(name, inputs).at(&call.span),
        }
    }

    pub(super) fn method(
        &mut self,
        receiver: Traced,
        name: &str,
        arguments: &[Node],
        span: &Span,
    ) -> Outcome<Traced> {
        self.budget.spend_steps(1).at(span)?;
        let method = match (functions::method(&receiver.value, name), &receiver.value) {
            (Err(unknown), Value::Map(_) | Value::Record(_)) => {
                let inputs = self.evaluate_all(None, arguments)?;
                let called = Flow::Selects.apply(&self.budget, inputs, |values| {
                    let result = self.host.call_method(&receiver.value, name, values);
                    result.ok_or(unknown)?.map_err(Fault::new)
                });
                return called.at(span);
            }
            (method, _) => method.at(span)?,
        };
        functions::check_arity(name, &method.arity, arguments.len()).at(span)?;
        let inputs = self.evaluate_all(Some(receiver), arguments)?;
        self.run(method, inputs, true).at(span)
    }

    fn run(
        &self,
        function: &Function,
        inputs: Vec<Traced>,
        has_receiver: bool,
    ) -> Result<Traced, Fault> {
        function.flow.apply(&self.budget, inputs, |values| {
            (function.run)(&Arguments {
                function: function.name,
                values,
                has_receiver,
                host: self.host,
                budget: &self.budget,
            })
        })
    }

    /// The host marks its own results, so the marks of the arguments do not carry over.
    fn ask_host(&self, name: &str, inputs: Vec<Traced>) -> Result<Traced, Fault> {
        let inputs = inputs.into_iter().map(|input| input.value.into()).collect();
        Flow::Selects.apply(&self.budget, inputs, |values| {
            match self.host.call(name, values) {
                Some(result) => result.map_err(Fault::new),
                None => Err(self.unknown_function(name)),
            }
        })
    }

    fn unknown_function(&self, name: &str) -> Fault {
        let names = self.host.names();
        let of_host = names
            .iter()
            .map(String::as_str)
            .filter(|known| self.host.variable(known).is_none());
        let built_in = functions::names().chain(Loop::NAMES.map(|(name, _)| name));
        Fault::unknown("function", name, of_host.chain(built_in))
    }
}
