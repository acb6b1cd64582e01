//! The variables and functions that only a step's expressions have.

use std::collections::BTreeMap;

use towpath_expr::{Glossary, Term, Value};
use towpath_model::{FreightStatus, MetadataHolder, Resources, Secret, Step};

use super::{Scope, typed_as_written};
use crate::job;
use crate::runner::vocabulary;

type Read = fn(&Scope<'_>) -> Option<Value>;
type Lookup = fn(&Scope<'_>, &str) -> Result<Value, String>;

pub(in crate::runner) enum Function {
    Test(fn(&Scope<'_>) -> bool),
    Lookup(Lookup),
    /// Kargo once took a key to look up in the result as a second argument.
    KeyedLookup(Lookup),
}

pub(in crate::runner) const VARIABLES: Glossary<Read> = Glossary(&[
    Term {
        usage: "ctx",
        meaning: "the promotion and its Freight, with [these fields](#records). \
                  `targetFreight.summary` lists the versions, and `uiBaseUrl` is empty",
        example: ("ctx.stage", r#""prod""#),
        answer: |scope| {
            let (job, step) = (scope.job, &scope.turn.alias);
            let freight = job.freight.first();
            let alias = freight.map_or("", |freight| scope.past.timeline.alias(freight));
            let ctx = vocabulary::ctx(job.metadata, job.spec, freight, alias, step);
            Some(ctx)
        },
    },
    Term {
        usage: "vars",
        meaning: "the Stage's `vars`, then the template's, the task's and the step's; \
                  a later one overrides, and may use the earlier",
        example: ("vars.region", r#""eu""#),
        answer: |scope| Some(Value::map(scope.vars.clone())),
    },
    Term {
        usage: "outputs",
        meaning: "earlier steps' outputs, by alias",
        example: (r#"outputs["open-ticket"].id"#, r#""OPS-7""#),
        answer: |scope| Some(scope.past.outputs.all()),
    },
    Term {
        usage: "task",
        meaning: "inside a task, the `outputs` of its own steps",
        example: ("task.outputs.lookup.owner", r#""ada""#),
        answer: |scope| {
            let outputs = scope.past.outputs.of_task(scope.task?);
            Some(Value::record([("outputs", outputs)]))
        },
    },
    Term {
        usage: "secrets",
        meaning: "the project's Secrets by name, as in early Kargo",
        example: ("keys(secrets.tracker)", r#"["token"]"#),
        answer: |scope| {
            let secrets = scope.job.resources.secrets.iter();
            Some(Value::map(
                secrets.map(|(name, it)| (name, reveal(Some(it)))),
            ))
        },
    },
]);

pub(in crate::runner) const FUNCTIONS: Glossary<Function> = Glossary(&[
    Term {
        usage: "secret(name)",
        meaning: "a Secret's data, or an empty map",
        example: (r#"keys(secret("tracker"))"#, r#"["token"]"#),
        answer: Function::Lookup(|scope, name| Ok(reveal(scope.job.resources.secrets.get(name)))),
    },
    Term {
        usage: "sharedSecret(name)",
        meaning: "the same from the [shared namespace](reference/credentials.md#secrets), \
                  if the Secret is of type `generic`",
        example: (r#"keys(sharedSecret("pager"))"#, r#"["apiKey"]"#),
        answer: Function::Lookup(|scope, name| {
            let secret = scope.job.shared_resources.secrets.get(name);
            let is_generic = |it: &&Secret| it.credential_type() == Some("generic");
            Ok(reveal(secret.filter(is_generic)))
        }),
    },
    Term {
        usage: "configMap(name)",
        meaning: "a ConfigMap's data, or an empty map",
        example: (r#"configMap("settings")"#, r#"{"tier":"gold"}"#),
        answer: Function::Lookup(|scope, name| Ok(config_map(scope.job.resources, name))),
    },
    Term {
        usage: "sharedConfigMap(name)",
        meaning: "the same from the shared namespace",
        example: (r#"sharedConfigMap("company").domain"#, r#""acme.example""#),
        answer: Function::Lookup(|scope, name| Ok(config_map(scope.job.shared_resources, name))),
    },
    Term {
        usage: "status(alias)",
        meaning: "an earlier step's `Succeeded`, `Skipped`, `Failed` or `Errored`. \
                  Inside a task, the step is one of that task",
        example: (r#"status("lookup")"#, r#""Succeeded""#),
        answer: Function::Lookup(|scope, alias| {
            Ok(scope.past.status(&Step::alias_within(scope.task, alias)))
        }),
    },
    Term {
        usage: "freightStatus(name)",
        meaning: "`currentlyIn`, `verifiedIn` and, once there are any, `approvals` and \
                  `unverifiedIn`, each by Stage; nil if there is no such Freight",
        example: (
            "keys(freightStatus(ctx.targetFreight.name).verifiedIn)",
            r#"["dev"]"#,
        ),
        answer: Function::Lookup(freight_status),
    },
    Term {
        usage: "freightMetadata(name[, key])",
        meaning: "a map of what `set-metadata` has [set](reference/outside-writes.md#metadata-and-aliases), \
                  or one value of it",
        example: (
            "freightMetadata(ctx.targetFreight.name)",
            r#"{"tested":true}"#,
        ),
        answer: Function::KeyedLookup(|scope, name| metadata(scope, MetadataHolder::Freight, name)),
    },
    Term {
        usage: "stageMetadata(name)",
        meaning: "that map for a Stage",
        example: (r#"stageMetadata("dev").slot"#, r#""blue""#),
        answer: Function::Lookup(|scope, name| metadata(scope, MetadataHolder::Stage, name)),
    },
    Term {
        usage: "success()",
        meaning: "whether no earlier step has failed",
        example: ("success()", "true"),
        answer: Function::Test(|scope| scope.past.failures == 0),
    },
    Term {
        usage: "failure()",
        meaning: "whether one has",
        example: ("failure()", "false"),
        answer: Function::Test(|scope| scope.past.failures > 0),
    },
    Term {
        usage: "always()",
        meaning: "true, for the `if` of a step that runs in either case",
        example: ("always()", "true"),
        answer: Function::Test(|_| true),
    },
]);

fn freight_status(scope: &Scope<'_>, name: &str) -> Result<Value, String> {
    let (state, timeline) = (scope.job.state, &scope.past.timeline);
    let Some(freight) = state.freight(name)? else {
        return Ok(Value::Nil);
    };
    let metadata = timeline.metadata(state, MetadataHolder::Freight, name)?;
    Ok(typed_as_written(serde_json::json!(FreightStatus {
        metadata: metadata.unwrap_or_default(),
        ..freight.status
    })))
}

/// Empty if there is no such holder.
fn metadata(scope: &Scope<'_>, holder: MetadataHolder, name: &str) -> Result<Value, String> {
    let (state, timeline) = (scope.job.state, &scope.past.timeline);
    let metadata = timeline.metadata(state, holder, name)?;
    Ok(typed_as_written(metadata.into_iter().flatten().collect()))
}

fn config_map(resources: &Resources, name: &str) -> Value {
    strings(resources.config_maps.get(name).map(|map| &map.spec))
}

fn reveal(secret: Option<&Secret>) -> Value {
    strings(secret.map(job::reveal))
}

fn strings(data: Option<&BTreeMap<String, String>>) -> Value {
    let entries = data.into_iter().flatten();
    Value::map(entries.map(|(key, value)| (key, value.as_str().into())))
}
