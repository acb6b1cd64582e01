//! The variables and functions that a step's expressions may name.

use towpath_expr::{Value, reference_section};
use towpath_model::{ARTIFACT_FUNCTIONS, Freight, Meta, PromotionSpec, sample_artifact};

use super::scope::terms::{FUNCTIONS, VARIABLES};

const HEAD: &str = "\
## In a promotion

For a step's `config`, `if`, `vars` and `forEach`, and the `args` of a [verification](reference/verification.md). In the examples, a step
of a task promotes Freight of the Warehouse `ferry` from `dev` to `prod`.";

const RECORDS_HEAD: &str = "
`commitFrom`, `imageFrom` and `chartFrom` look in the Freight being promoted and in what the Stage holds from its other
Warehouses. They need no argument when there is one artifact of their kind, and give nil when there is none. `nginx` and
`docker.io/library/nginx` are one image. With `warehouse`, they also work in a Warehouse's `freightCreationCriteria`.

### Records

Reading any other field is an error. A commit's `Subject` is its `Message`.

| record | fields |
|---|---|
";

pub(crate) fn names() -> Vec<&'static str> {
    let functions = FUNCTIONS.names().chain(ARTIFACT_FUNCTIONS.names());
    VARIABLES.names().chain(functions).collect()
}

/// The promotions' part of the reference of functions.
pub(crate) fn reference() -> String {
    let rows = [
        VARIABLES.rows(),
        ARTIFACT_FUNCTIONS.rows(),
        FUNCTIONS.rows(),
    ];
    let artifacts = ARTIFACT_FUNCTIONS.names();
    let artifacts = artifacts.filter_map(|it| Some((format!("{it}()"), sample_artifact(it)?)));
    let records = [("ctx".to_owned(), sample_ctx())]
        .into_iter()
        .chain(artifacts);
    let row = |(name, it)| format!("| `{name}` | `{}` |\n", fields(&it, "").join("`, `"));
    reference_section(HEAD, &rows) + RECORDS_HEAD + &records.map(row).collect::<String>()
}

/// The paths of all that is in a record and is not one itself.
fn fields(value: &Value, path: &str) -> Vec<String> {
    let Value::Record(record) = value else {
        return vec![path.trim_start_matches('.').to_owned()];
    };
    let inner = |(name, field)| fields(field, &format!("{path}.{name}"));
    record.iter().flat_map(inner).collect()
}

/// It has all the fields, and they are empty.
pub(crate) fn sample_ctx() -> Value {
    ctx(&Meta::default(), &PromotionSpec::default(), None, "", "")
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
