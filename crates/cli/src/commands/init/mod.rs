//! Writes a first Pipeline for each image that the repository at hand pins by environment.
//!
//! `survey` finds the pins, `environment` tells whose they are and in what order, `subscription`
//! guesses how the image is tagged, and `pipeline` writes it down.

mod checkout;
mod environment;
mod kustomize;
mod pin;
mod pipeline;
mod subscription;
mod survey;
mod values;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::json;
use towpath_model::load::{self, SourceFile};
use towpath_model::url;
use towpath_steps::Catalog;

use super::Ended;
use crate::args::Init;
use crate::exit::{Error, Exit};
use crate::session::Session;
use crate::ui::{BOLD, GOOD, Line, NAME, Ui};
use checkout::Checkout;
use pipeline::Pipeline;
use survey::Found;

const FILE: &str = "towpath.yaml";

const LOOKED_FOR: &str = "\
found no image that is set for an environment. Among the files that git tracks here, it looked for
  Helm values, such as values-dev.yaml or env/dev/values.yaml, with image.repository and image.tag
  kustomize overlays, such as overlays/dev/kustomization.yaml, with `images` or a workload below them
  Terraform variables, such as dev.tfvars, with image = \"NAME:TAG\" or image_tag
`towpath demo` leaves a Pipeline to start from";

pub(super) fn run(session: &Session, arguments: &Init) -> Ended {
    let (global, ui) = (&session.global, &*session.ui);
    if !global.files.is_empty() || global.state.is_some() || global.project.is_some() {
        return Err(Error::invalid(format!(
            "init writes {FILE} here, and takes no -f, --state or --project"
        )));
    }
    let asks = ui.can_ask() && !arguments.yes;
    if let Some(obstacle) = obstacle().filter(|_| !arguments.force)
        && !(asks && ui.confirm(&format!("{obstacle}. Go on?")))
    {
        return Err(Error::failed(format!(
            "{obstacle}; --force goes on regardless"
        )));
    }

    let checkout = Checkout::here()?;
    let found = choose_images(survey::survey(&checkout, ui), &arguments.images, ui)?;
    let mut pipelines = Pipeline::for_each_image(found);
    if asks && arguments.images.is_empty() && pipelines.len() > 1 {
        pipelines.retain(|it| ui.confirm(&format!("Write a Pipeline for {}?", it.image)));
    }
    choose_stages(&mut pipelines, &arguments.stages, asks, ui)?;
    if pipelines.is_empty() {
        return Err(Error::failed("no image was chosen, so nothing was written"));
    }

    let documents = pipelines.iter().map(|it| it.text(&checkout));
    write(
        session,
        documents.collect::<Result<Vec<_>, _>>()?.join("---\n"),
    )?;
    let data = pipelines
        .iter()
        .map(|it| json!({"name": it.name, "image": it.image, "stages": it.stages}));
    let data = json!({"file": FILE, "repoURL": checkout.url, "branch": checkout.branch, "pipelines": data.collect::<Vec<_>>()});
    ui.result(&data, || print(ui, &pipelines))?;
    Ok(Exit::Done)
}

fn obstacle() -> Option<String> {
    if fs::symlink_metadata(FILE).is_ok() {
        return Some(format!("{FILE} exists, and would be overwritten"));
    }
    (Path::new("towpath").is_dir()).then(|| format!("towpath/ exists, and {FILE} would hide it"))
}

/// Leaves only pins whose repository is known and wanted.
fn choose_images(mut found: Vec<Found>, wanted: &[String], ui: &Ui) -> Result<Vec<Found>, Error> {
    let is_of = |found: &Found, image: &str| {
        (found.pin.repository.as_ref()).is_some_and(|name| url::image(name) == url::image(image))
    };
    if let [only] = wanted
        && !found.iter().any(|found| is_of(found, only))
    {
        let nameless = found.iter().filter(|found| found.pin.repository.is_none());
        let paths = BTreeSet::from_iter(nameless.map(|found| found.pin.path.as_str()));
        if paths.len() > 1 {
            return Err(Error::failed(format!(
                "cannot tell which of {} is the tag of {only}; name each repository beside its tag",
                Vec::from_iter(paths).join(" and ")
            )));
        }
        for found in &mut found {
            found.pin.repository.get_or_insert_with(|| only.clone());
        }
    }
    if let Some(image) = (wanted.iter()).find(|image| !found.iter().any(|it| is_of(it, image))) {
        return Err(Error::failed(format!(
            "no environment here sets the image {image}"
        )));
    }
    if !wanted.is_empty() {
        found.retain(|found| wanted.iter().any(|image| is_of(found, image)));
    }
    let nameless: Vec<_> = (found.extract_if(.., |found| found.pin.repository.is_none())).collect();
    let complaint = nameless.first().map(|Found { file, .. }| {
        format!("{file} sets a tag but does not name its image; `--image REPOSITORY` does")
    });
    match (found.is_empty(), complaint) {
        (true, complaint) => return Err(Error::failed(complaint.as_deref().unwrap_or(LOOKED_FOR))),
        (false, Some(complaint)) => ui.warn(complaint),
        (false, None) => {}
    }
    Ok(found)
}

fn choose_stages(
    pipelines: &mut Vec<Pipeline>,
    given: &[String],
    asks: bool,
    ui: &Ui,
) -> Result<(), Error> {
    if !given.is_empty() {
        let known = pipelines.iter().flat_map(Pipeline::environments);
        environment::check(given, &known.collect::<Vec<_>>()).map_err(Error::invalid)?;
    }
    for pipeline in pipelines.iter_mut() {
        let known = pipeline.environments();
        if !given.is_empty() {
            pipeline.stages = Vec::from_iter(given.iter().filter(|it| known.contains(it)).cloned());
            continue;
        }
        let left_out = known.iter().filter(|it| !pipeline.stages.contains(it));
        for name in left_out {
            ui.note(format!(
                "{}: `{name}` may not be an environment, and is left out unless you name it among the stages",
                pipeline.name
            ));
        }
        if asks {
            ask_for_order(pipeline, &known, ui);
        }
    }
    pipelines.retain(|pipeline| !pipeline.stages.is_empty());
    Ok(())
}

fn ask_for_order(pipeline: &mut Pipeline, known: &[String], ui: &Ui) {
    let question = format!("Stages of {}, in order", pipeline.name);
    loop {
        let answer = ui.ask(&question, &pipeline.stages.join(", "));
        let names = answer.split([',', ' ']).filter(|name| !name.is_empty());
        let names: Vec<_> = names.map(str::to_owned).collect();
        match environment::check(&names, known) {
            Ok(()) if names.is_empty() => return,
            Ok(()) => return pipeline.stages = names,
            Err(fault) => ui.warn(fault),
        }
    }
}

/// Only what loads is written.
fn write(session: &Session, text: String) -> Result<(), Error> {
    let file = SourceFile {
        name: FILE.to_owned(),
        text,
        discovered: false,
    };
    session.accept(load::manifests(std::slice::from_ref(&file), None, &Catalog))?;
    towpath_steps::replace_file(Path::new(FILE), file.text.as_bytes(), 0o644)
        .map_err(|error| Error::failed(format!("cannot write {FILE}: {error}")))
}

fn print(ui: &Ui, pipelines: &[Pipeline]) {
    ui.print(Line::styled(GOOD, "Wrote ").plain(FILE));
    for Pipeline {
        name,
        image,
        stages,
        ..
    } in pipelines
    {
        let line = Line::styled(BOLD, format!("  {name}")).plain(" takes ");
        ui.print(
            line.then(NAME, image)
                .plain(format!(" through {}", stages.join(" → "))),
        );
    }
    if let Some(first) = pipelines.first()
        && let Some(stage) = first.stages.first()
    {
        let stage = format!("{}-{stage}", first.name);
        ui.print("\nRead it, check your access, and record what each Stage runs, for a rollback:");
        ui.print(Line::styled(BOLD, "  towpath doctor"));
        ui.print(Line::styled(
            BOLD,
            format!("  towpath adopt {stage} --freight VERSION"),
        ));
        ui.print("Then see what a promotion would change:");
        ui.print(Line::styled(BOLD, format!("  towpath plan {stage}")));
    }
}
