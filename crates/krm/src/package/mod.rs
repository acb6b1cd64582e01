//! The resources in a folder, while functions work on them.

mod file;
mod pairing;
mod reply;

use std::collections::BTreeMap;

use towpath_edit::{Format, Value};
use towpath_patch::conform;

use self::file::Document;
pub use self::file::{format_of, is_kptfile};
pub use self::reply::path_in;
use crate::annotations::{ID, INDEX, PATH};
use crate::list::{Item, ResourceList};
use crate::native::Native;
use crate::object::{self, Object, to_text, to_yaml};
use crate::{Finding, Function, KPTFILE, Resource, Severity};

#[derive(Debug, Default)]
pub struct Package {
    /// As they were read, by their paths.
    files: BTreeMap<String, String>,
    /// By path, and then in the order of their file.
    documents: Vec<Document>,
}

/// One function's share of a package. It holds until the package next changes.
#[derive(Debug)]
pub struct Call {
    /// That of the Kptfile: empty, or ending in `/`. The function sees paths from there.
    folder: String,
    selected: Vec<usize>,
    config: Option<Value>,
    /// Of selectors that match nothing.
    pub warnings: Vec<Finding>,
}

/// A file with a function's config.
#[derive(Debug, Clone)]
pub struct Config {
    /// From the top package, if it is in there.
    pub path: String,
    pub text: String,
}

impl Package {
    /// A document that is no resource is kept as it is, and no function sees it.
    pub fn new(files: BTreeMap<String, String>) -> Result<Self, String> {
        let mut documents = Vec::new();
        for (path, text) in &files {
            let format = format_of(path).unwrap_or(Format::Yaml);
            documents.extend(file::split(path, format, text)?);
        }
        Ok(Self { files, documents })
    }

    pub fn has_read(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// The text of a file, as earlier functions have left it.
    pub fn file(&self, path: &str) -> Option<String> {
        let start = self.documents.partition_point(|it| it.path.as_str() < path);
        let end = self
            .documents
            .partition_point(|it| it.path.as_str() <= path);
        let before = self.files.get(path).map_or("", String::as_str);
        file::join(&self.documents[start..end], before)
    }

    /// Each file that differs from what was read, with no text if it is to go.
    pub fn changes(&self) -> BTreeMap<String, Option<String>> {
        let paths = (self.documents.chunk_by(|a, b| a.path == b.path)).map(|file| &file[0].path);
        let now = (self.files.keys().chain(paths)).map(|path| (path.clone(), None));
        let mut now = BTreeMap::from_iter(now);
        now.retain(|path, text| {
            *text = self.file(path);
            // A function that prints only what it has made does not mean to end the package.
            self.files.get(path) != text.as_ref() && (text.is_some() || path != KPTFILE)
        });
        now
    }

    /// `folder` is that of the function's Kptfile. Its config is not among what it is given.
    pub fn call(
        &self,
        folder: &str,
        function: &Function,
        config: Option<Config>,
    ) -> Result<Call, String> {
        let is_wanted = function.filter()?;
        let within = |at: usize| {
            let Document { path, object, .. } = &self.documents[at];
            Some((at, path.strip_prefix(folder)?, object.as_ref()?))
        };
        let mut resources = Vec::from_iter((0..self.documents.len()).filter_map(within));
        let config = match (config, &function.config_ref) {
            (Some(Config { path, text }), _) => {
                resources.retain(|(at, ..)| self.documents[*at].path != path);
                Some(object::sole_resource(&path, &text)?.0)
            }
            (None, Some(wanted)) => {
                let found = Vec::from_iter(resources.extract_if(.., |it| wanted.matches(it.2)));
                let [(_, _, config)] = found[..] else {
                    let (count, kind, name) = (found.len(), &wanted.kind, &wanted.name);
                    return Err(format!(
                        "`configRef` must name one resource, but {count} are the {kind} {name}"
                    ));
                };
                Some(config.0.clone())
            }
            (None, None) => function.config_from_map(),
        };
        let mut warnings = Vec::new();
        for selector in &function.selectors {
            let matches = selector.filter()?;
            if !resources.iter().any(|it| matches(it.1, it.2)) {
                let message = format!("no resource matches the selector {selector}");
                warnings.push(Finding::new(Severity::Warning, message));
            }
        }
        resources.retain(|(_, path, object)| is_wanted(path, object));
        Ok(Call {
            folder: folder.to_owned(),
            selected: resources.into_iter().map(|(at, ..)| at).collect(),
            config,
            warnings,
        })
    }

    /// The ResourceList for a program's standard input.
    pub fn request(&self, call: &Call) -> Result<String, String> {
        let item = |(id, (document, object)): (usize, (&Document, &Object))| {
            let mut object = object.clone();
            object.mark(PATH, call.path_of(document));
            object.mark(INDEX, &document.index.to_string());
            object.mark(ID, &(id + 1).to_string());
            let text = (document.format() == Format::Yaml)
                .then(|| conform(Format::Yaml, &document.text, &object.0).ok())
                .flatten();
            // The editor may have put the new keys elsewhere.
            let written = text.as_ref().and_then(|it| object::parse(Format::Yaml, it));
            let object = written.map_or(object, Object);
            Item { object, text }
        };
        let list = ResourceList {
            items: Some(self.selected(call).enumerate().map(item).collect()),
            config: call.config.clone(),
            results: Vec::new(),
        };
        list.print()
    }

    /// What it changes is kept only if it `mutates`.
    pub fn run_native(
        &mut self,
        call: &Call,
        native: Native,
        mutates: bool,
    ) -> Result<Vec<Finding>, String> {
        let mut resources = Vec::new();
        for (document, object) in self.selected(call) {
            let text = match document.format() {
                Format::Yaml => document.text.clone(),
                _ => to_yaml(&object.0)?,
            };
            let path = call.path_of(document).to_owned();
            resources.push(Resource { path, text });
        }
        let config = call.config.as_ref().map(to_yaml).transpose()?;
        let mut findings = native.run(&mut resources, config.as_deref())?;
        for (at, Resource { text, .. }) in call.selected.iter().zip(resources) {
            let document = &mut self.documents[*at];
            if !mutates || text == document.text {
                continue;
            }
            let object = (object::parse(Format::Yaml, &text).and_then(Object::new))
                .ok_or_else(|| format!("{}: the result is no resource", document.path))?;
            match document.format() {
                Format::Yaml => (document.text, document.object) = (text, Some(object)),
                _ => findings.extend(document.update(object)?),
            }
        }
        Ok(findings)
    }

    fn selected<'a>(&'a self, call: &'a Call) -> impl Iterator<Item = (&'a Document, &'a Object)> {
        let documents = call.selected.iter().map(|at| &self.documents[*at]);
        documents.filter_map(|it| Some((it, it.object.as_ref()?)))
    }
}

impl Call {
    fn path_of<'a>(&self, document: &'a Document) -> &'a str {
        (document.path.strip_prefix(&self.folder)).unwrap_or(&document.path)
    }
}

impl Document {
    fn format(&self) -> Format {
        format_of(&self.path).unwrap_or(Format::Yaml)
    }

    /// Splices `object` in. If that cannot be done, it is written anew, with a warning.
    fn update(&mut self, object: Object) -> Result<Option<Finding>, String> {
        if self.object.as_ref() == Some(&object) {
            return Ok(None);
        }
        let mut warning = None;
        self.text = conform(self.format(), &self.text, &object.0).or_else(|cause| {
            let (path, kind, name) = (&self.path, object.kind(), object.name());
            let message = format!("{path}: {kind} {name} loses its comments and layout: {cause}");
            warning = Some(Finding::new(Severity::Warning, message));
            let text = to_text(self.format(), &object.0);
            text.map(|text| text.replace('\n', file::line_end(&self.text)))
        })?;
        self.object = object::parse(self.format(), &self.text).map(Object);
        Ok(warning)
    }
}
