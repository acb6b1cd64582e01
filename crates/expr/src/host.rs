//! Everything that an expression can learn about the world.

use indexmap::IndexMap;
use jiff::Timestamp;

use crate::Value;

/// The variables, functions and clock behind an evaluation.
pub trait Host {
    /// A variable may share its name with a built-in function.
    fn variable(&self, name: &str) -> Option<Value>;

    /// Calls a function, or returns `None` if there is none of that name. It is not asked about
    /// built-in functions, and never with an argument that is or holds [`Value::Unknown`].
    fn call(&self, _function: &str, _args: &[Value]) -> Option<Result<Value, String>> {
        None
    }

    /// As [`Self::call`], for a method of one of the host's own maps or records.
    fn call_method(
        &self,
        _receiver: &Value,
        _method: &str,
        _args: &[Value],
    ) -> Option<Result<Value, String>> {
        None
    }

    /// The names of all variables and functions, for suggestions and `$env`.
    fn names(&self) -> Vec<String>;

    fn now(&self) -> Timestamp;
}

/// A host with fixed variables and no functions.
#[derive(Clone, Debug)]
pub struct Variables {
    now: Timestamp,
    values: IndexMap<String, Value>,
}

impl Variables {
    pub fn new(
        now: Timestamp,
        values: impl IntoIterator<Item = (impl Into<String>, Value)>,
    ) -> Self {
        let values = values
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect();
        Self { now, values }
    }
}

impl Host for Variables {
    fn variable(&self, name: &str) -> Option<Value> {
        self.values.get(name).cloned()
    }

    fn names(&self) -> Vec<String> {
        self.values.keys().cloned().collect()
    }

    fn now(&self) -> Timestamp {
        self.now
    }
}
