//! Gives each stored preview its Warehouse and Stage.

use std::collections::BTreeMap;

use crate::data::Data;
use crate::{
    Foresight, Head, InlineTemplate, Meta, PreviewPattern, PreviewStatus, PreviewSubject, Project,
    Recipe, Source, Stage, StageSpec, VerificationSpec, Warehouse, preview_label, url,
};

impl Project {
    /// Replaces those that it had. One whose Pipeline now has no `previews` is dormant.
    pub fn set_previews(&mut self, mut previews: BTreeMap<String, PreviewStatus>) {
        let earlier = std::mem::take(&mut self.previews);
        self.stages.retain(|name| !earlier.contains_key(name));
        (self.warehouses).retain(|name, _| !earlier.contains_key(name));
        previews.retain(|name, it| !it.is_removed && !self.declares(name));
        for (name, preview) in previews {
            if let Some((warehouse, stage)) = self.resources_of(&name, &preview) {
                self.warehouses.insert(name.clone(), warehouse);
                self.stages.insert(stage);
                self.previews.insert(name, preview);
            }
        }
    }

    /// Whether the manifests use this name, which a preview then cannot have.
    pub fn declares(&self, name: &str) -> bool {
        !self.previews.contains_key(name)
            && (self.stages.contains_key(name) || self.warehouses.contains_key(name))
    }

    /// Goes by the name, since the preview may be gone.
    pub fn is_preview_of(&self, pipeline: &str, stage: &str) -> bool {
        let slug = (stage.strip_prefix(pipeline)).and_then(|rest| rest.strip_prefix('-'));
        self.preview_pattern(pipeline).is_some()
            && slug.is_some_and(PreviewSubject::could_have_slug)
            && !self.declares(stage)
    }

    pub fn preview_pattern(&self, pipeline: &str) -> Option<&PreviewPattern> {
        self.pipelines.get(pipeline)?.previews.as_ref()
    }

    /// Where the preview with this name can be seen.
    pub fn preview_url(&self, name: &str) -> Option<String> {
        let pattern = self.preview_pattern(&self.previews.get(name)?.pipeline)?;
        let stage = self.stages.get(name)?;
        let url = Foresight::of(stage, &stage.spec.vars).text(pattern.rules.url.as_ref()?);
        url.ok()
    }

    fn resources_of(&self, name: &str, preview: &PreviewStatus) -> Option<(Warehouse, Stage)> {
        let pattern = self.preview_pattern(&preview.pipeline)?;
        let mut warehouse = self.warehouses.get(&preview.pipeline)?.clone();
        warehouse.metadata = renamed(&warehouse.metadata, name);
        warehouse.spec.revision_config_map = None;
        follow(&mut warehouse, pattern, &preview.subject);

        let mut spec = pattern.stage.spec.clone();
        for request in &mut spec.requested_freight {
            name.clone_into(&mut request.origin.name);
        }
        for var in &mut spec.vars {
            match var.name.as_str() {
                "stage" => var.value = Data::String(preview.subject.slug()),
                "preview" => var.value = variable(&preview.subject),
                _ => {}
            }
        }
        if !preview.is_open() {
            spec = tearing_down(spec, pattern);
        }
        let metadata = renamed(&pattern.stage.metadata, name);
        Some((warehouse, Stage { metadata, spec }))
    }
}

impl PreviewPattern {
    /// For a made-up branch: as it is deployed, and as it is torn down.
    pub fn stages(&self) -> [Stage; 2] {
        let mut ended = self.stage.clone();
        ended.spec = tearing_down(ended.spec, self);
        [self.stage.clone(), ended]
    }
}

fn renamed(metadata: &Meta, name: &str) -> Meta {
    let mut metadata = metadata.clone();
    name.clone_into(&mut metadata.name);
    metadata.labels.extend([preview_label()]);
    metadata
}

fn follow(warehouse: &mut Warehouse, pattern: &PreviewPattern, subject: &PreviewSubject) {
    for subscription in &mut warehouse.spec.subscriptions {
        if let Source::Git(git) = &mut subscription.source
            && url::git(&git.repo_url) == url::git(&pattern.git.repo_url)
        {
            **git = git.following(Head {
                commit: subject.commit.clone(),
                branch: subject.branch.clone(),
                base: subject.base.clone(),
            });
        }
    }
}

/// The teardown becomes its promotion, which only a pause or a window holds up.
fn tearing_down(spec: StageSpec, pattern: &PreviewPattern) -> StageSpec {
    let recipe = Recipe {
        vars: Vec::new(),
        steps: pattern.teardown.clone(),
    };
    StageSpec {
        promotion_template: InlineTemplate {
            spec: recipe.into(),
        },
        promotion_template_ref: None,
        approvals: 0,
        verification: VerificationSpec::default(),
        auto_rollback: None,
        ..spec
    }
}

/// `vars.preview`. What is verbatim is never evaluated, even after it has been stored.
pub(crate) fn variable(subject: &PreviewSubject) -> Data {
    let mut fields = vec![
        ("slug", Data::String(subject.slug())),
        ("branch", Data::Verbatim(subject.branch.clone())),
    ];
    if let Some(number) = subject.number {
        fields.push(("number", Data::Number(number.to_string())));
        fields.push(("title", Data::Verbatim(subject.title.clone())));
    }
    let fields = fields.into_iter().map(|(key, it)| (key.to_owned(), it));
    Data::Map(fields.collect())
}
