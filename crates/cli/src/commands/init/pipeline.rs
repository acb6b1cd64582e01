//! One image's Pipeline, and its text.

use serde_json::json;
use towpath_model::{API_VERSION, url};

use super::checkout::Checkout;
use super::environment;
use super::pin::Form;
use super::subscription::{Tagging, tagging};
use super::survey::Found;
use crate::exit::Error;
use crate::ui::yaml_document;

const STAGE: &str = "${{ vars.stage }}";

pub(super) struct Pipeline {
    pub(super) name: String,
    pub(super) image: String,
    /// In order, and each one of its environments.
    pub(super) stages: Vec<String>,
    found: Vec<Found>,
}

#[derive(PartialEq)]
struct Patch {
    files: Vec<String>,
    settings: Vec<(String, String)>,
}

impl Pipeline {
    pub(super) fn for_each_image(found: Vec<Found>) -> Vec<Self> {
        let mut pipelines: Vec<Self> = Vec::new();
        for found in found {
            let image = found.pin.repository.clone().unwrap_or_default();
            match (pipelines.iter_mut()).find(|it| url::image(&it.image) == url::image(&image)) {
                Some(pipeline) => pipeline.found.push(found),
                None => pipelines.push(Self {
                    name: unused_name(&image, &pipelines),
                    image,
                    stages: Vec::new(),
                    found: vec![found],
                }),
            }
        }
        pipelines.iter_mut().for_each(Self::guess_stages);
        pipelines
    }

    pub(super) fn environments(&self) -> Vec<String> {
        let names = self
            .found
            .iter()
            .map(|found| found.environment.name.clone());
        let mut names = names.collect();
        environment::sort(&mut names);
        names
    }

    /// Doubtful names count only if there are no others.
    fn guess_stages(&mut self) {
        self.stages = self.environments();
        let is_likely = |name: &String| {
            environment::has_known_word(name)
                || (self.found.iter())
                    .any(|it| it.environment.name == *name && it.environment.is_certain)
        };
        if self.stages.iter().any(is_likely) {
            self.stages.retain(is_likely);
        }
    }

    fn found_in<'a>(&'a self, stage: &'a str) -> impl Iterator<Item = &'a Found> {
        (self.found.iter()).filter(move |found| found.environment.name == stage)
    }

    pub(super) fn text(&self, checkout: &Checkout) -> Result<String, Error> {
        let found = || self.stages.iter().flat_map(|stage| self.found_in(stage));
        let tagging = tagging(&Vec::from_iter(
            found().filter_map(|it| it.pin.tag.as_deref()),
        ));
        let tag_moves = matches!(tagging, Tagging::Moving(_));
        let creates = found().any(|Found { pin, .. }| {
            let may_lack_a_field = matches!(pin.form, Form::Tag { digest: Some(_) });
            pin.is_new || may_lack_a_field && (tag_moves || pin.tag.is_none())
        });
        let patches: Vec<_> = (self.stages.iter())
            .map(|stage| self.patches(stage, tag_moves))
            .collect();
        let shared_by = |one: &&Vec<Patch>| patches.iter().filter(|other| other == one).count();
        let usual = patches
            .iter()
            .rev()
            .max_by_key(shared_by)
            .filter(|it| shared_by(it) > 1 || patches.len() == 1);

        let mut lines = vec![
            format!(
                "# Promotes {} by committing its new versions to this repository.",
                self.image
            ),
            format!("apiVersion: {API_VERSION}"),
            "kind: Pipeline".to_owned(),
            "metadata:".to_owned(),
            format!("  name: {}", scalar(&self.name)?),
            "spec:".to_owned(),
            "  subscriptions:".to_owned(),
            "    - image:".to_owned(),
            format!("        repoURL: {}", scalar(&self.image)?),
        ];
        lines.extend(
            selection(&tagging)?
                .iter()
                .map(|line| format!("        {line}")),
        );
        lines.extend([
            "  template:  # what a promotion changes, unless its stage says otherwise".to_owned(),
            format!("    repoURL: {}", scalar(&checkout.url)?),
            format!("    branch: {}", scalar(&checkout.branch)?),
        ]);
        if let Some(usual) = usual {
            lines.extend(patch_lines(usual, creates, "    ")?);
        }
        lines.push("  stages:  # each takes what has been promoted to the one above".to_owned());
        for (index, (stage, own)) in self.stages.iter().zip(&patches).enumerate() {
            lines.push(format!("    - name: {}", scalar(stage)?));
            if index == 0 && environment::is_for_development(stage) {
                lines.push("      autoPromote: true  # by `towpath run`; the rest wait for `towpath promote`".to_owned());
            }
            if Some(own) != usual {
                lines.extend(patch_lines(own, creates, "      ")?);
            }
        }
        Ok(lines.join("\n") + "\n")
    }

    /// With the Stage's name in paths as a variable, so that Stages which differ in no more compare equal.
    fn patches(&self, stage: &str, tag_moves: bool) -> Vec<Patch> {
        let mut patches: Vec<Patch> = Vec::new();
        let found: Vec<_> = self.found_in(stage).collect();
        for in_file in found.chunk_by(|a, b| a.file == b.file) {
            let file = match in_file[0].file.rsplit_once(stage) {
                Some((before, after)) => format!("{before}{STAGE}{after}"),
                None => in_file[0].file.clone(),
            };
            let mut settings: Vec<_> = in_file
                .iter()
                .flat_map(|it| it.pin.settings(tag_moves))
                .collect();
            settings.dedup();
            match patches.iter_mut().find(|patch| patch.settings == settings) {
                Some(patch) => patch.files.push(file),
                None => patches.push(Patch {
                    files: vec![file],
                    settings,
                }),
            }
        }
        patches
    }
}

fn unused_name(image: &str, others: &[Pipeline]) -> String {
    let name = environment::words(image.rsplit('/').next().unwrap_or(image)).join("-");
    let numbered = (2..).map(|number: usize| format!("{name}{number}"));
    let mut names = [name.clone()].into_iter().chain(numbered);
    (names.find(|name| others.iter().all(|other| other.name != *name))).unwrap_or_default()
}

fn selection(tagging: &Tagging) -> Result<Vec<String>, Error> {
    let allow = |pattern| format!("allowTagsRegexes: ['{pattern}']");
    Ok(match tagging {
        Tagging::Versions {
            major,
            is_strict,
            only,
        } => {
            // To a range, a variant such as `-alpine` is a pre-release.
            let from = if only.is_some() { ".0.0-0" } else { "" };
            let range = match major {
                0 if only.is_some() => "'>=0.0.0-0 <1.0.0-0'".to_owned(),
                _ => format!("^{major}{from}"),
            };
            let mut lines = vec![format!(
                "constraint: {range}  # the next major version needs an edit here"
            )];
            lines.extend((!is_strict).then(|| "strictSemvers: false".to_owned()));
            lines.extend(only.as_ref().map(allow));
            lines
        }
        Tagging::Builds(pattern) => vec![
            "imageSelectionStrategy: NewestBuild  # as its tags are not versions".to_owned(),
            allow(pattern),
        ],
        Tagging::Moving(tag) => vec![
            "imageSelectionStrategy: Digest  # whatever this tag points to".to_owned(),
            format!("constraint: {}", scalar(tag)?),
        ],
        Tagging::Unknown => {
            vec!["constraint: '>=0.0.0'  # any release; narrow it, as in ^1".to_owned()]
        }
    })
}

fn patch_lines(patches: &[Patch], creates: bool, indent: &str) -> Result<Vec<String>, Error> {
    let mut lines = vec![format!("{indent}patches:")];
    for Patch { files, settings } in patches {
        let files: Vec<_> = files.iter().map(|file| json!(file).to_string()).collect();
        lines.push(format!("{indent}  - files: [{}]", files.join(", ")));
        lines.extend(
            creates.then(|| format!("{indent}    create: true  # where it is not set yet")),
        );
        lines.push(format!("{indent}    set:"));
        for (path, value) in settings {
            lines.push(format!(
                "{indent}      {}: {}",
                scalar(path)?,
                scalar(value)?
            ));
        }
    }
    Ok(lines)
}

/// Quoted only where YAML needs it.
fn scalar(text: &str) -> Result<String, Error> {
    Ok(yaml_document(&text.into())?.trim_end().to_owned())
}
