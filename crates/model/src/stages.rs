//! A project's Stages, by name and in the order in which they were written.
//!
//! They are most of a large project, and work that is under way keeps the manifests that it began
//! with. So one set of manifests shares with the next those that have not changed.

use std::ops::Index;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::{Recipe, Shared, Stage};

#[derive(Clone, Debug, Default)]
pub struct Stages(IndexMap<String, Arc<Stage>>);

impl Stages {
    pub fn get(&self, name: &str) -> Option<&Stage> {
        self.0.get(name).map(Arc::as_ref)
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn get_index_of(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> + Clone {
        self.0.keys()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Stage> + Clone {
        self.0.values().map(Arc::as_ref)
    }

    pub(crate) fn insert(&mut self, stage: Stage) {
        self.0.insert(stage.name().to_owned(), Arc::new(stage));
    }

    pub(crate) fn remove(&mut self, name: &str) -> Option<Stage> {
        self.0.shift_remove(name).map(Arc::unwrap_or_clone)
    }

    pub(crate) fn retain(&mut self, mut stays: impl FnMut(&str) -> bool) {
        self.0.retain(|name, _| stays(name));
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.0.reserve_exact(more);
    }

    /// Replaces each with the same one of `earlier`, or else with a copy. Neighbouring copies with the
    /// same steps share them.
    pub(crate) fn compact(&mut self, earlier: Option<&Self>) {
        let mut last = Shared::<Recipe>::default();
        for (name, stage) in &mut self.0 {
            let known = earlier.and_then(|it| it.0.get(name));
            if let Some(known) = known.filter(|it| is_same(it, stage)) {
                *stage = Arc::clone(known);
                continue;
            }
            let mut copy = Stage::clone(stage);
            let own = &mut copy.spec.promotion_template.spec;
            if *own != last {
                last = Recipe::clone(own).into();
            }
            own.clone_from(&last);
            *stage = Arc::new(copy);
        }
    }
}

/// Equality overlooks the order of keys, which is that of a step's edits.
fn is_same(one: &Stage, other: &Stage) -> bool {
    let text = |stage| serde_json::to_string(stage).ok();
    one == other && text(one).is_some_and(|it| Some(it) == text(other))
}

impl Index<usize> for Stages {
    type Output = Stage;

    fn index(&self, position: usize) -> &Stage {
        &self.0[position]
    }
}

impl<Name: AsRef<str> + ?Sized> Index<&Name> for Stages {
    type Output = Stage;

    fn index(&self, name: &Name) -> &Stage {
        &self.0[name.as_ref()]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::Meta;

    fn with_configs(configs: [Value; 3]) -> Stages {
        let mut stages = Stages::default();
        for (name, config) in ["dev", "staging", "prod"].into_iter().zip(configs) {
            let template = json!({"spec": {"steps": [{"uses": "patch", "config": config}]}});
            let spec = json!({"requestedFreight": [], "promotionTemplate": template});
            stages.insert(Stage {
                metadata: Meta::new("shop", name),
                spec: serde_json::from_value(spec).unwrap(),
            });
        }
        stages
    }

    #[test]
    fn only_a_stage_that_is_exactly_the_same_is_shared() {
        let same = || json!({"a": 1, "b": 2});
        let earlier = with_configs([same(), same(), same()]);
        let mut later = with_configs([same(), json!({"a": 1, "b": 3}), json!({"b": 2, "a": 1})]);
        let written = json!(Vec::from_iter(later.values())).to_string();
        later.compact(Some(&earlier));
        assert_eq!(json!(Vec::from_iter(later.values())).to_string(), written);
        let is_shared = |at: usize| std::ptr::eq(&later[at], &earlier[at]);
        assert_eq!([0, 1, 2].map(is_shared), [true, false, false]);
    }
}
