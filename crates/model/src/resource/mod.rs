//! The resources, with Kargo's field names. Older spellings never get this far.

mod action;
mod analysis;
mod cluster;
mod collected;
mod forge;
mod freight;
mod gate;
mod health;
mod link;
mod message;
mod parsed;
mod pattern;
mod pipeline;
mod plugin;
mod preview;
mod project;
mod promotion;
mod provider;
mod receiver;
mod request;
mod rollback;
mod secret;
mod selector;
mod shard;
mod shared;
mod stage;
mod stage_status;
mod state_change;
mod step;
mod subscription;
mod tag_template;
mod template;
mod verification;
mod warehouse;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use action::*;
pub use analysis::*;
pub use cluster::*;
pub use collected::*;
pub use forge::*;
pub use freight::*;
pub use gate::*;
pub use health::*;
pub use link::*;
pub use message::*;
pub use parsed::*;
pub use pattern::*;
pub use pipeline::*;
pub use plugin::*;
pub use preview::*;
pub use project::*;
pub use promotion::*;
pub use provider::*;
pub use receiver::*;
pub use request::*;
pub use rollback::*;
pub use secret::*;
pub use selector::*;
pub use shard::*;
pub use shared::*;
pub use stage::*;
pub use stage_status::*;
pub use state_change::*;
pub use step::*;
pub use subscription::*;
pub use tag_template::*;
pub use template::*;
pub use verification::*;
pub use warehouse::*;

pub const API_VERSION: &str = "towpath.dev/v1alpha1";
pub const KARGO_API_VERSION: &str = "kargo.akuity.io/v1alpha1";

/// On a Promotion: the Stage that it belongs to.
pub const STAGE_LABEL: &str = "towpath.dev/stage";
/// On stored Freight, as is the next, so that it can be looked up.
pub const WAREHOUSE_LABEL: &str = "towpath.dev/warehouse";
pub const ALIAS_LABEL: &str = "towpath.dev/alias";

/// How the name of a branch that is made for one promotion starts.
pub const GENERATED_BRANCH: &str = "kargo/promotion/";

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meta {
    pub name: String,
    /// The project.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: Labels,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: Labels,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub creation_timestamp: Option<Timestamp>,
    /// Set by the store, and compared on every update.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub resource_version: String,
}

impl Meta {
    pub fn new(project: &str, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            namespace: project.to_owned(),
            ..Self::default()
        }
    }

    /// One of our own labels, in either API group.
    pub(crate) fn own_label(&self, name: &str) -> Option<&str> {
        own(&self.labels, name)
    }

    /// One of our own annotations, in either API group.
    pub fn own_annotation(&self, name: &str) -> Option<&str> {
        own(&self.annotations, name)
    }
}

fn own<'a>(labels: &'a Labels, name: &str) -> Option<&'a str> {
    ["towpath.dev", "kargo.akuity.io"]
        .iter()
        .find_map(|group| labels.get(&format!("{group}/{name}")))
        .map(String::as_str)
}

/// What a manifest declares.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Declared<Spec> {
    pub metadata: Meta,
    pub spec: Spec,
}

/// What a store keeps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Object<Spec, Status> {
    pub metadata: Meta,
    pub spec: Spec,
    pub status: Status,
}

impl<Spec> Declared<Spec> {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn project(&self) -> &str {
        &self.metadata.namespace
    }
}

impl<Spec, Status> Object<Spec, Status> {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn project(&self) -> &str {
        &self.metadata.namespace
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The JSON Schema of a field that has a short form, of these JSON types, beside its full one.
macro_rules! short_or_in_full {
    ($name:ty, $short:expr, $full:ty) => {
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let (short, full) = ($short, generator.subschema_for::<$full>());
                schemars::json_schema!({"anyOf": [{"type": short}, full]})
            }
        }
    };
}

use short_or_in_full;
