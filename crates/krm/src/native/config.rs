//! Reading a `functionConfig`.
//!
//! Every scalar is taken as the text that was written, so the tag `1.10` keeps its zero.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};
use towpath_edit::{Data, Node, yaml};

use super::object::{scalar_text, text_at};

pub(super) struct Config {
    kind: String,
    name: String,
    /// All but `apiVersion`, `kind` and `metadata`.
    body: Map<String, Json>,
}

pub(super) enum Form<T> {
    ConfigMap(Pairs),
    Own(T),
}

/// Names and values, in the order written. A name without a value has the empty one.
#[derive(Default, Deserialize)]
#[serde(try_from = "Map<String, Json>")]
pub(super) struct Pairs(pub(super) IndexMap<String, String>);

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Flag {
    True,
    #[default]
    False,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigMap {
    #[serde(default)]
    data: Pairs,
}

impl Config {
    /// No config at all reads as an empty ConfigMap.
    pub(super) fn read(text: Option<&str>) -> Result<Self, String> {
        let mut documents = yaml::read(text.unwrap_or_default()).map_err(invalid)?;
        documents.retain(|document| document.data != Data::Null);
        let root = match &documents[..] {
            [] => &Node {
                at: 0,
                data: Data::Map([].into()),
            },
            [root] => root,
            _ => return Err(invalid("it must be one document")),
        };
        let Json::Object(mut body) = as_written(root)? else {
            return Err(invalid("it must be a map"));
        };
        body.retain(|key, value| {
            !value.is_null() && !matches!(key.as_str(), "apiVersion" | "kind" | "metadata")
        });
        Ok(Self {
            kind: text_at(root, &["kind"]).unwrap_or("ConfigMap").to_owned(),
            name: (text_at(root, &["metadata", "name"]).unwrap_or_default()).to_owned(),
            body,
        })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// For a function that takes a ConfigMap or a `kind` of its own. Further kinds are older names.
    pub(super) fn either<T: DeserializeOwned>(&self, kinds: &[&str]) -> Result<Form<T>, String> {
        match self.kind.as_str() {
            "ConfigMap" => self.data().map(Form::ConfigMap),
            kind if kinds.contains(&kind) => self.own(kind).map(Form::Own),
            _ => Err(self.wrong_kind(&format!("ConfigMap or {}", kinds.join(" or ")))),
        }
    }

    /// Of any kind, as in the catalog.
    pub(super) fn data(&self) -> Result<Pairs, String> {
        self.own(&self.kind).map(|map: ConfigMap| map.data)
    }

    pub(super) fn own<T: DeserializeOwned>(&self, kind: &str) -> Result<T, String> {
        if self.kind != kind {
            return Err(self.wrong_kind(kind));
        }
        serde_path_to_error::deserialize(&self.body).map_err(invalid)
    }

    fn wrong_kind(&self, expected: &str) -> String {
        invalid(format!("its kind must be {expected}, not {}", self.kind))
    }
}

impl Pairs {
    pub(super) fn parse<T: DeserializeOwned>(self) -> Result<T, String> {
        T::deserialize(Json::from_iter(self.0)).map_err(invalid)
    }
}

impl TryFrom<Map<String, Json>> for Pairs {
    type Error = String;

    fn try_from(map: Map<String, Json>) -> Result<Self, String> {
        let pairs = map.into_iter().map(|(name, value)| match value {
            Json::String(text) => Ok((name, text)),
            Json::Null => Ok((name, String::new())),
            _ => Err(format!("`{name}` must be text, not a list or a map")),
        });
        pairs.collect::<Result<_, _>>().map(Self)
    }
}

/// The catalog's functions take an empty value for an absent one.
pub(super) fn given(value: Option<String>) -> Option<String> {
    value.filter(|value| !value.is_empty())
}

pub(super) fn invalid(reason: impl std::fmt::Display) -> String {
    format!("invalid function config: {reason}")
}

fn as_written(node: &Node) -> Result<Json, String> {
    match &node.data {
        Data::List(items) => items.iter().map(as_written).collect(),
        Data::Map(entries) => {
            let mut map = Map::new();
            for entry in entries.iter() {
                if (map.insert(entry.key.clone(), as_written(&entry.value)?)).is_some() {
                    return Err(invalid(format!("the key `{}` appears twice", entry.key)));
                }
            }
            Ok(map.into())
        }
        _ => Ok(scalar_text(node).into()),
    }
}
