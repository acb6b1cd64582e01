use std::path::Path as FilePath;

use towpath_edit::{Data as Read, Editor, Format, Node, Path, Value};
use towpath_model::data::Data;
use towpath_patch::{Edits, Fault};

use super::Ended;
use crate::args::{self, Documents, EditCommand, Preview};
use crate::exit::{Error, Exit};
use crate::rewrite::{Input, Rewrite};
use crate::ui::{Ui, yaml_document};

pub(super) fn run(ui: &Ui, command: EditCommand) -> Ended {
    match command {
        EditCommand::Get {
            file,
            path,
            documents,
        } => get(ui, &file, &path, &documents),
        EditCommand::Set {
            file,
            path,
            value,
            create,
            string,
            documents,
            preview,
        } => {
            let value = if string {
                Value::String(value)
            } else {
                Data::untyped(&value).to_edit()
            };
            let edits = Edits {
                set: vec![(path, value)],
                create,
                ..documents.edits()
            };
            change(ui, &file, &edits, documents.format, &preview)
        }
        EditCommand::Delete {
            file,
            path,
            documents,
            preview,
        } => change(
            ui,
            &file,
            &Edits {
                delete: vec![path],
                ..documents.edits()
            },
            documents.format,
            &preview,
        ),
    }
}

impl Documents {
    pub(super) fn edits(&self) -> Edits {
        Edits {
            selector: self.select.clone().unwrap_or_default(),
            document: self.doc,
            optional: self.optional,
            ..Edits::default()
        }
    }
}

pub(super) fn fault_in(input: &Input) -> impl Fn(Fault) -> Error {
    move |fault| Error::failed(fault.in_file(input))
}

fn change(
    ui: &Ui,
    file: &FilePath,
    edits: &Edits,
    format: Option<Format>,
    preview: &Preview,
) -> Ended {
    let mut rewrite = Rewrite::new(preview);
    rewrite.add(Input::new(file), |input, text| {
        let edited = edits
            .apply(Some(input.format(format, &text)?), text)
            .map_err(fault_in(input))?;
        edited.matches.require().map_err(fault_in(input))?;
        let is_changed = edited.is_changed();
        Ok((edited.text, is_changed))
    })?;
    rewrite.finish(ui)
}

/// These are the user's own data on their way to a script, so nothing is masked or escaped.
fn get(ui: &Ui, file: &FilePath, path: &Path, documents: &Documents) -> Ended {
    let input = Input::new(file);
    let text = input.read()?;
    let format = input.format(documents.format, &text)?;
    let found = Editor::new(format, &text)
        .map_err(Fault::from)
        .and_then(|editor| documents.edits().get(&editor, path));
    let nodes = match found {
        Err(fault) if fault.is_missing() && documents.optional => Vec::new(),
        found => found.map_err(fault_in(&input))?,
    };
    for (position, node) in nodes.iter().enumerate() {
        let is_collection = matches!(node.data, Read::List(_) | Read::Map(_));
        ui.print_raw(&match ui.format {
            args::Format::Text if !is_collection => bare(node) + "\n",
            args::Format::Text if format == Format::Json => format!("{:#}\n", node.to_json()),
            args::Format::Json => format!("{:#}\n", node.to_json()),
            _ => format!(
                "{}{}",
                if position > 0 { "---\n" } else { "" },
                yaml_document(&Data::from(node).to_edit())?
            ),
        });
    }
    Ok(Exit::Done)
}

fn bare(scalar: &Node) -> String {
    Data::from(scalar).text().unwrap_or("null").to_owned()
}
