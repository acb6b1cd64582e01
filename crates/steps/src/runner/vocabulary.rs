//! The variables and functions that a step's expressions may name.

use towpath_expr::Value;
use towpath_model::{ARTIFACT_FUNCTIONS, Freight, Meta, PromotionSpec};

const VARIABLES: [&str; 5] = ["ctx", "vars", "outputs", "task", "secrets"];
pub(super) const FUNCTIONS_OF_A_NAME: [&str; 8] = [
    "secret",
    "sharedSecret",
    "configMap",
    "sharedConfigMap",
    "status",
    "freightStatus",
    "freightMetadata",
    "stageMetadata",
];
pub(super) const FUNCTIONS_OF_NOTHING: [&str; 3] = ["success", "failure", "always"];

pub(crate) fn names() -> Vec<&'static str> {
    [
        &VARIABLES[..],
        &FUNCTIONS_OF_A_NAME,
        &FUNCTIONS_OF_NOTHING,
        &ARTIFACT_FUNCTIONS,
    ]
    .concat()
}

pub(crate) fn ctx(
    metadata: &Meta,
    spec: &PromotionSpec,
    freight: Option<&Freight>,
    freight_alias: &str,
    step: &str,
) -> Value {
    let text = |text: &str| Value::verbatim(text);
    let summary = freight.map(|freight| freight.spec.summary());
    let target_freight = Value::record([
        ("name", text(&spec.freight)),
        ("alias", text(freight_alias)),
        ("summary", text(&summary.unwrap_or_default())),
        ("origin", Value::record([("name", text(&spec.origin.name))])),
    ]);
    let meta = Value::record([
        (
            "promotion",
            Value::record([
                ("actor", text(&spec.actor)),
                ("rollback", spec.rollback.is_some().into()),
            ]),
        ),
        ("step", Value::record([("alias", text(step))])),
    ]);
    Value::record([
        ("project", text(&metadata.namespace)),
        ("stage", text(&spec.stage)),
        ("promotion", text(&metadata.name)),
        ("uiBaseUrl", text("")),
        ("targetFreight", target_freight),
        ("meta", meta),
    ])
}
