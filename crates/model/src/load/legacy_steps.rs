//! Rewrites step fields from before Kargo had expressions into the expressions that replaced them.

use super::legacy::{Map, append, each, map, take};
use crate::data::Data;

pub(super) fn convert(steps: &mut Data, in_task: bool) {
    each(steps, "*", &mut |step, _| {
        let uses = step
            .get("uses")
            .and_then(Data::text)
            .unwrap_or_default()
            .to_owned();
        let Some(config) = step.get_mut("config") else {
            return;
        };
        let mut lookups = Lookups::default();
        match uses.as_str() {
            "git-clone" => checkout_from_freight(config, &mut lookups),
            "git-commit" => each(config, "", &mut |config, _| {
                message_from_steps(config, in_task)
            }),
            "kustomize-set-image" => kustomize_image_from_freight(config, &mut lookups),
            "helm-update-image" => {
                helm_update_image(config, &mut lookups);
                step.insert("uses".to_owned(), Data::String("yaml-update".to_owned()));
            }
            _ => {}
        }
        lookups
            .vars
            .into_iter()
            .for_each(|var| append(step, "vars", var));
    });
}

/// Builds calls such as `imageFrom(...)`. Their arguments may themselves be templates, which
/// cannot nest, so each travels in a step variable.
#[derive(Default)]
struct Lookups {
    vars: Vec<Data>,
}

impl Lookups {
    fn call(&mut self, function: &str, repository: &Data, origin: Option<Data>) -> String {
        let repository = self.var(repository);
        match origin.as_ref().and_then(|origin| origin.get("name")) {
            Some(name) => format!("{function}({repository}, warehouse({}))", self.var(name)),
            None => format!("{function}({repository})"),
        }
    }

    fn var(&mut self, value: &Data) -> String {
        let name = format!("fromFreight{}", self.vars.len());
        self.vars.push(map([
            ("name", Data::String(name.clone())),
            ("value", value.clone()),
        ]));
        format!("vars.{name}")
    }
}

fn expression(source: &str) -> Data {
    Data::String(format!("${{{{ {source} }}}}"))
}

fn is_set(flag: Option<Data>) -> bool {
    flag.is_some_and(|flag| matches!(flag.text(), Some("true" | "yes" | "on")))
}

fn checkout_from_freight(config: &mut Data, lookups: &mut Lookups) {
    let repository = config.get("repoURL").cloned().unwrap_or_default();
    each(config, "checkout.*", &mut |checkout, _| {
        if is_set(take(checkout, "fromFreight")) {
            let commit = lookups.call("commitFrom", &repository, take(checkout, "fromOrigin"));
            checkout.insert("commit".to_owned(), expression(&format!("{commit}.ID")));
        }
    });
}

fn message_from_steps(config: &mut Map, in_task: bool) {
    if !matches!(
        config.get("messageFromSteps"),
        Some(Data::List(_) | Data::Null)
    ) {
        return;
    }
    let aliases = take(config, "messageFromSteps").unwrap_or_default();
    let parts: Vec<_> = (aliases.items().iter().filter_map(Data::text))
        .map(|alias| serde_json::json!(alias))
        .map(|alias| match in_task {
            true => format!("(task.outputs[{alias}] ?? outputs[{alias}])?.commitMessage"),
            false => format!("outputs[{alias}]?.commitMessage"),
        })
        .collect();
    let joined = format!(
        r#"let parts = filter([{}], # != nil); len(parts) > 0 ? join(parts, "\n\n") : "Promote to " + ctx.stage"#,
        parts.join(", ")
    );
    let message = take(config, "message").unwrap_or_else(|| expression(&joined));
    config.insert("message".to_owned(), message);
}

fn kustomize_image_from_freight(config: &mut Data, lookups: &mut Lookups) {
    each(config, "images.*", &mut |image, _| {
        let (use_digest, origin) = (is_set(take(image, "useDigest")), take(image, "fromOrigin"));
        let is_pinned = image.contains_key("tag") || image.contains_key("digest");
        if is_pinned || (!use_digest && origin.is_none()) {
            return;
        }
        let found = lookups.call(
            "imageFrom",
            image.get("image").unwrap_or(&Data::Null),
            origin,
        );
        let (key, field) = if use_digest {
            ("digest", "Digest")
        } else {
            ("tag", "Tag")
        };
        image.insert(key.to_owned(), expression(&format!("{found}.{field}")));
    });
}

fn helm_update_image(config: &mut Data, lookups: &mut Lookups) {
    each(config, "images.*", &mut |update, _| {
        let origin = take(update, "fromOrigin");
        let Some(repository) = take(update, "image") else {
            return;
        };
        let form = match update.get("value").and_then(Data::text) {
            Some("Tag") => "image.Tag",
            Some("Digest") => "image.Digest",
            Some("ImageAndTag") => r#"image.RepoURL + ":" + image.Tag"#,
            Some("ImageAndDigest") => r#"image.RepoURL + "@" + image.Digest"#,
            _ => return,
        };
        let found = lookups.call("imageFrom", &repository, origin);
        update.insert(
            "value".to_owned(),
            expression(&format!("let image = {found}; {form}")),
        );
    });
    each(config, "", &mut |config, _| {
        if let Some(images) = take(config, "images") {
            config.insert("updates".to_owned(), images);
        }
    });
}
