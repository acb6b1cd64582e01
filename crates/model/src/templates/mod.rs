//! The built-in templates. They are ordinary manifests, which users may print and change.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use towpath_edit::yaml;

use crate::data::{self, Data, FieldPath};
use crate::{Declared, Meta, PromotionTemplate};

/// Each one's name and manifest.
pub const BUILT_IN_TEMPLATES: [(&str, &str); 5] = [
    ("helm-values", include_str!("helm-values.yaml")),
    ("kustomize-image", include_str!("kustomize-image.yaml")),
    ("rendered-helm", include_str!("rendered-helm.yaml")),
    (
        "rendered-kustomize",
        include_str!("rendered-kustomize.yaml"),
    ),
    ("mirror-directory", include_str!("mirror-directory.yaml")),
];

pub fn built_in_templates() -> &'static BTreeMap<String, PromotionTemplate> {
    static ALL: LazyLock<BTreeMap<String, PromotionTemplate>> = LazyLock::new(|| {
        let read = |(name, text): (&str, &str)| {
            let spec = Data::from(yaml::read(text).ok()?.first()?.get("spec")?);
            let spec = data::decode(&spec, &FieldPath::default()).strictly().ok()?;
            let metadata = Meta::new("", name);
            Some((name.to_owned(), Declared { metadata, spec }))
        };
        BUILT_IN_TEMPLATES.into_iter().filter_map(read).collect()
    });
    &ALL
}
