//! Goes through a checkout for the images that each environment's files pin, or could.

use std::collections::HashSet;

use towpath_edit::Node;

use super::checkout::Checkout;
use super::environment::{self, Environment};
use super::pin::Pin;
use super::{kustomize, values};
use crate::ui::Ui;

/// These hold a chart's own templates and test values, or other people's files.
const PASSED_OVER: [&str; 4] = ["templates", "ci", "node_modules", "vendor"];

pub(super) struct Found {
    pub(super) file: String,
    pub(super) environment: Environment,
    pub(super) pin: Pin,
}

/// The values or variables that environments start from.
struct Defaults<'a> {
    file: &'a str,
    pins: Vec<Pin>,
}

pub(super) fn survey(checkout: &Checkout, ui: &Ui) -> Vec<Found> {
    let (mut defaults, mut overrides, mut found) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |file: &str, environment: &Environment, pins: Vec<Pin>| {
        found.extend(pins.into_iter().map(|pin| Found {
            file: file.to_owned(),
            environment: environment.clone(),
            pin,
        }));
    };
    for file in checkout.files.iter().filter(|file| is_of_interest(file)) {
        let (environment, is_kustomization) = (
            environment::of(file),
            kustomize::FILE_NAMES.contains(&name(file)),
        );
        if environment.is_none() && !is_values(file) {
            continue;
        }
        let root = match checkout.read(file) {
            Ok(documents) => documents.into_iter().next(),
            Err(error) if is_kustomization || is_values(file) => {
                ui.warn(format!("{file} is passed over: {error}"));
                None
            }
            Err(_) => None,
        };
        match (root, environment) {
            (Some(root), Some(environment)) if is_kustomization => {
                add(file, &environment, kustomize::pins(checkout, file, &root));
            }
            (Some(root), _) if is_manifest(&root) => {}
            (Some(root), Some(environment)) if !is_chart_defaults(checkout, file, &environment) => {
                overrides.push((file, environment, values::pins(&root)));
            }
            (Some(root), _) => defaults.push(Defaults {
                file,
                pins: values::pins(&root),
            }),
            (None, _) => {}
        }
    }
    for (file, environment, pins) in overrides {
        add(file, &environment, with_defaults(file, pins, &defaults));
    }

    // A chart's defaults name many images. Where environments pin some, those are the releases.
    let pinned: HashSet<_> = (found.iter().filter(|found| !found.pin.is_new))
        .map(|found| found.pin.repository.clone())
        .collect();
    found.retain(|found| pinned.is_empty() || pinned.contains(&found.pin.repository));
    found
}

fn is_of_interest(file: &str) -> bool {
    let name = name(file);
    let is_known = [".yaml", ".yml", ".tfvars"]
        .iter()
        .any(|end| name.ends_with(end));
    let is_passed_over = |part: &str| part.starts_with('.') || PASSED_OVER.contains(&part);
    (is_known || name == "Kustomization")
        && !name.contains("compose")
        && !file.split('/').any(is_passed_over)
        && !file.contains("towpath-tests/")
}

fn is_values(file: &str) -> bool {
    name(file).contains("values") || file.ends_with(".tfvars")
}

fn is_manifest(root: &Node) -> bool {
    root.get("apiVersion").is_some()
}

/// A chart called `test-runner` is no environment.
fn is_chart_defaults(checkout: &Checkout, file: &str, environment: &Environment) -> bool {
    !environment.is_certain
        && name(file) == "values.yaml"
        && checkout.has_file(&format!("{}Chart.yaml", folder(file)))
}

/// Names the images of bare tags, and adds the pins that the file leaves to its defaults.
fn with_defaults(file: &str, mut pins: Vec<Pin>, defaults: &[Defaults<'_>]) -> Vec<Pin> {
    let is_terraform = |file: &str| file.ends_with(".tfvars");
    let defaults = (defaults.iter()).filter(|it| is_terraform(it.file) == is_terraform(file));
    for pin in pins.iter_mut().filter(|pin| pin.repository.is_none()) {
        let offers = defaults.clone().filter_map(|defaults| {
            let same = defaults.pins.iter().find(|other| other.path == pin.path)?;
            Some((kinship(file, defaults.file), same.repository.as_ref()?))
        });
        // A wrong image would be worse than none, so the closest must agree.
        let closest = offers.clone().map(|(kinship, _)| kinship).max();
        let mut names = offers.filter(|(kinship, _)| Some(*kinship) == closest);
        let first = names.next().map(|(_, name)| name);
        pin.repository = first
            .filter(|it| names.all(|(_, name)| name == *it))
            .cloned();
    }
    let nearest = defaults
        .filter(|it| is_values(file) && file.starts_with(folder(it.file)))
        .max_by_key(|it| folder(it.file).len());
    for inherited in nearest.iter().flat_map(|it| &it.pins) {
        // A list in values replaces the default's whole, so no one item can be overridden.
        if !inherited.path.contains('[') && !pins.iter().any(|pin| pin.path == inherited.path) {
            pins.push(Pin {
                is_new: true,
                ..inherited.clone()
            });
        }
    }
    pins
}

/// How many words two paths share: `envs/dev/web/values.yaml` is akin to `charts/web/values.yaml`.
fn kinship(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|path| HashSet::<_>::from_iter(environment::words(path)));
    one.intersection(&other).count()
}

fn name(file: &str) -> &str {
    &file[folder(file).len()..]
}

/// With its final slash.
fn folder(file: &str) -> &str {
    &file[..file.rfind('/').map_or(0, |slash| slash + 1)]
}
