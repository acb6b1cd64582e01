use serde_json::json;
use towpath_model::data::Data;
use towpath_model::{
    BUILT_IN_TEMPLATES, Manifests, Parameter, PromotionTemplate, built_in_templates, did_you_mean,
};

use super::Ended;
use crate::exit::{Error, Exit};
use crate::session::Session;
use crate::ui::{BOLD, DIM, Line, NAME, Table, Ui};

pub(super) fn run(session: &Session, name: Option<&str>) -> Ended {
    match name {
        Some(name) => print(&session.ui, name),
        None if session.has_manifests() => list(session, &session.accept(session.load()?)?),
        None => list(session, &Manifests::default()),
    }
}

fn print(ui: &Ui, name: &str) -> Ended {
    let source = BUILT_IN_TEMPLATES.iter().find(|(known, _)| *known == name);
    let Some(((_, text), template)) = source.zip(built_in_templates().get(name)) else {
        let hint = did_you_mean(name, built_in_templates().keys());
        return Err(Error::invalid(format!(
            "there is no built-in template `{name}`{hint}"
        )));
    };
    let manifest = json!({
        "apiVersion": towpath_model::API_VERSION,
        "kind": "ClusterPromotionTemplate",
        "metadata": template.metadata,
        "spec": template.spec,
    });
    ui.result(&manifest, || ui.print_raw(text))?;
    Ok(Exit::Done)
}

fn list(session: &Session, manifests: &Manifests) -> Ended {
    let (ui, chosen) = (&session.ui, session.global.project.as_deref());
    let mut all: Vec<(String, &PromotionTemplate)> = Vec::new();
    for project in manifests.projects.values() {
        let own = project
            .templates
            .values()
            .filter(|it| chosen.is_none_or(|name| name == it.project()));
        all.extend(own.map(|it| (format!("project {}", project.name()), it)));
    }
    all.extend((manifests.cluster_templates.values()).map(|it| ("cluster".to_owned(), it)));
    all.extend((built_in_templates().values()).map(|it| ("built in".to_owned(), it)));

    let summary = |(scope, it): &(String, &PromotionTemplate)| {
        let (description, parameters) = (&it.spec.description, &it.spec.parameters);
        json!({"name": it.name(), "scope": scope, "description": description, "parameters": parameters})
    };
    ui.result(&all.iter().map(summary).collect::<Vec<_>>(), || {
        for (index, (scope, template)) in all.iter().enumerate() {
            let title = Line::from(if index > 0 { "\n" } else { "" }).then(BOLD, template.name());
            let description = template.spec.description.trim_end();
            ui.print(
                title
                    .then(DIM, format!(" ({scope})"))
                    .plain(format!("\n{description}").trim_end()),
            );
            let mut table = Table::new(&["PARAMETER", "TYPE", "DEFAULT", "MEANING"]);
            template
                .spec
                .parameters
                .iter()
                .for_each(|it| table.row(row(it)));
            if !template.spec.parameters.is_empty() {
                table.print(ui);
            }
        }
    })?;
    Ok(Exit::Done)
}

fn row(parameter: &Parameter) -> [Line; 4] {
    let default = match &parameter.default {
        _ if parameter.required => "required".to_owned(),
        Data::Null => "-".to_owned(),
        Data::String(text) if text.is_empty() => "\"\"".to_owned(),
        value => value.to_variable().to_text(),
    };
    [
        Line::styled(NAME, &parameter.name),
        json!(parameter.kind).as_str().unwrap_or("any").into(),
        default.into(),
        parameter.description.trim_end().into(),
    ]
}
