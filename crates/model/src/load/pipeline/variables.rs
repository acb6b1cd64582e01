//! A stage's variables: put in an order that works, and evaluated as far as loading can.

use indexmap::IndexMap;
use jiff::Timestamp;
use towpath_edit::Node;
use towpath_expr::{Evaluated, Template, Value, Variables};

use super::Fault;
use super::tree::{At, Tree};
use crate::data::Data;
use crate::order::Order;

pub(super) struct Vars {
    /// Each after those that it reads.
    sorted: Vec<(String, Node)>,
    project: String,
    /// Once it is known.
    pub(super) stage: Option<String>,
}

impl Vars {
    /// A map has no order, and the template's variables may read an entry's.
    pub(super) fn new(project: &str, map: &Node) -> Result<Self, Fault> {
        let entries = map.entries().iter();
        let all: IndexMap<_, _> = entries.map(|entry| (&entry.key, entry)).collect();
        let read_by = |node| {
            let names = Data::from(node).vars_read();
            (names.iter().filter_map(|name| all.get_index_of(name))).collect()
        };
        let needs: Vec<_> = all.values().map(|entry| read_by(&entry.value)).collect();
        let order = Order::of(&needs);
        if let Some(cycle) = order.cycles(&needs).first() {
            let names: Vec<_> = cycle.iter().map(|at| all[*at].key.as_str()).collect();
            let message = format!("variables read each other: {}", names.join(" → "));
            return Err(Fault::new(At(all[cycle[0]].key_at), message));
        }
        let sorted = order.sorted.into_iter().map(|at| all[at]);
        Ok(Self {
            sorted: sorted
                .map(|it| (it.key.clone(), it.value.clone()))
                .collect(),
            project: project.to_owned(),
            stage: None,
        })
    }

    /// As a Stage lists them.
    pub(super) fn to_nodes(&self) -> impl Iterator<Item = Node> {
        self.sorted.iter().map(|(name, value)| {
            let at = At(value.at);
            at.map([("name", at.text(name)), ("value", value.clone())])
        })
    }

    /// What `written` gives, for a field that shapes the Pipeline and so cannot wait for Freight.
    pub(super) fn evaluate(&self, written: &Data, at: At) -> Result<Data, Fault> {
        let Some(source) = written.text().filter(|_| written.has_expression()) else {
            return Ok(written.clone());
        };
        let mut known = Vec::new();
        for (name, value) in &self.sorted {
            known.push((name.as_str(), self.value_of(&value.into(), &known)));
        }
        if let Some(name) = written.first_unset(|name| known.iter().any(|it| it.0 == name)) {
            let hint = crate::did_you_mean(&name, known.iter().map(|(name, _)| name));
            return Err(Fault::new(at, format!("nothing sets `vars.{name}`{hint}")));
        }
        match self.template(source, &known) {
            Ok(Evaluated::Known { text, value }) => Ok(Data::computed(text, &value)),
            Ok(Evaluated::Unknown) => Err(Fault::new(
                at,
                "this is needed before any promotion, but reads what only a promotion knows",
            )),
            Err(error) => Err(Fault::new(at, error)),
        }
    }

    pub(super) fn text(&self, written: &str, at: At) -> Result<String, Fault> {
        let value = self.evaluate(&Data::String(written.to_owned()), at)?;
        let text = value.text().map(str::to_owned);
        text.ok_or_else(|| Fault::new(at, "the expression gave nil"))
    }

    fn value_of(&self, data: &Data, known: &[(&str, Value)]) -> Value {
        match data {
            Data::String(source) if data.has_expression() => match self.template(source, known) {
                Ok(Evaluated::Known { value, .. }) => value.retyped(),
                _ => Value::Unknown,
            },
            Data::List(items) => {
                let items = items.iter().map(|item| self.value_of(item, known));
                items.collect::<Vec<_>>().into()
            }
            Data::Map(map) => {
                Value::map(map.iter().map(|(key, it)| (key, self.value_of(it, known))))
            }
            literal => literal.to_variable(),
        }
    }

    fn template(
        &self,
        source: &str,
        known: &[(&str, Value)],
    ) -> Result<Evaluated, towpath_expr::Error> {
        let stage = self.stage.as_ref().map_or(Value::Unknown, Value::verbatim);
        let ctx = Value::record([
            ("project", Value::verbatim(&self.project)),
            ("stage", stage),
        ]);
        let variables = [("ctx", ctx), ("vars", Value::map(known.to_vec()))];
        // Loading has no clock: the same files always give the same Stages.
        Template::parse(source)?.evaluate(&Variables::new(Timestamp::UNIX_EPOCH, variables))
    }
}
