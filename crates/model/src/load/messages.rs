//! Message channels and event routers.

use towpath_expr::{Mention, Template};

use super::document::Document;
use super::kind::Kind;
use super::loader::Loader;
use crate::data::FieldPath;
use crate::{
    EventRouterSpec, HttpChannel, Manifests, MessageChannel, MessageChannelSpec, MessageEncoding,
    SYSTEM_NAMESPACES,
};

/// All that a router's expressions can read.
const VARIABLES: [&str; 4] = ["type", "event", "data", "ctx"];

pub(super) fn check_channel(spec: &MessageChannelSpec, document: &Document<'_>) {
    let at = |path: &str| FieldPath::of(&format!("spec.{path}"));
    let kinds = [
        spec.slack.is_some(),
        spec.teams.is_some(),
        spec.http.is_some(),
        spec.smtp.is_some(),
    ];
    if kinds.into_iter().filter(|it| *it).count() != 1 {
        let message =
            "give one of `slack`, `teams` and `http`; with no settings, as in `teams: {}`";
        return document.error(&FieldPath::of("spec"), message);
    }
    if spec.smtp.is_some() {
        let message = "`smtp` is not supported, so this channel sends nothing";
        return document.warn(&at("smtp"), message);
    }
    match (&spec.secret_ref, &spec.http) {
        (Some(wanted), _) if wanted.namespace.is_some() => {
            let message = "`namespace` has no effect: a channel cannot choose where it looks";
            document.warn(&at("secretRef.namespace"), message);
        }
        (None, None) => document.error(&FieldPath::of("spec"), "this needs a `secretRef`"),
        (None, Some(http)) if http.url.is_none() => {
            document.error(&at("http"), "this needs a `url`, or a Secret that has one");
        }
        _ => {}
    }
    let timeout = spec.http.as_ref().and_then(|it| it.timeout.as_deref());
    if timeout.is_some_and(|it| it.is_zero() || *it > HttpChannel::LONGEST_TIMEOUT) {
        document.warn(&at("http.timeout"), "an attempt ends after a minute");
    }
}

pub(super) fn check_router(spec: &EventRouterSpec, document: &Document<'_>) {
    let root = FieldPath::of("spec");
    for (key, count) in [
        ("types", spec.types.len()),
        ("channels", spec.channels.len()),
    ] {
        if count == 0 {
            document.error(&root.key(key), format!("`{key}` is empty"));
        }
    }
    for (index, event) in spec.types.iter().enumerate() {
        if event.never_happens() {
            let message = format!("`{event}` never happens in Towpath");
            document.warn(&root.key("types").index(index), message);
        }
    }
    let check_template = |template: Option<&Template>, path: FieldPath| {
        check_variables(
            template.map_or_else(Vec::new, Template::mentions),
            &path,
            document,
        );
    };
    let check_output = |output, encoding, has_output: bool, path: &FieldPath| {
        check_template(output, path.key("output"));
        let message = match encoding {
            Some(MessageEncoding::Xml) => "`xml` is not supported, so these messages are not sent",
            Some(_) if !has_output => "`encodingType` has no effect without an `output`",
            _ => return,
        };
        document.warn(&path.key("encodingType"), message);
    };
    let condition = spec.when.iter().flat_map(|it| it.mentions());
    check_variables(condition.collect(), &root.key("when"), document);
    check_template(spec.grouping_key.as_deref(), root.key("groupingKey"));
    let output = spec.output.as_deref();
    check_output(output, spec.encoding_type, output.is_some(), &root);
    for (index, route) in spec.channels.iter().enumerate() {
        let (path, has_output) = (
            root.key("channels").index(index),
            spec.output_of(route).is_some(),
        );
        check_output(
            route.output.as_deref(),
            route.encoding_type,
            has_output,
            &path,
        );
    }
}

fn check_variables(mentions: Vec<Mention>, path: &FieldPath, document: &Document<'_>) {
    for mention in mentions {
        if let Mention::Read(read) = mention
            && !VARIABLES.contains(&read[0].as_str())
        {
            let (name, known) = (&read[0], VARIABLES.join(", "));
            document.undefined(path, format!("there is no `{name}` here, only {known}"));
        }
    }
}

/// Gives each channel its Secret, and reports what channels and routers name in vain.
pub(super) fn connect(loader: &mut Loader<'_>) {
    let manifests = &mut loader.manifests;
    for source in loader.sources.iter().filter(|it| it.is_loaded) {
        let (project, name) = (&source.metadata.namespace, &source.metadata.name);
        let homes = match source.kind {
            Kind::MessageChannel => &[project.as_str()][..],
            Kind::ClusterMessageChannel => &SYSTEM_NAMESPACES,
            _ => continue,
        };
        let Some(wanted) =
            channel(manifests, project, name).and_then(|it| it.spec.secret_ref.clone())
        else {
            continue;
        };
        let secret = (homes.iter())
            .find_map(|it| {
                manifests
                    .projects
                    .get(*it)?
                    .resources
                    .secrets
                    .get(&wanted.name)
            })
            .cloned();
        let Some(channel) = channel(manifests, project, name) else {
            continue;
        };
        channel.secret = secret;
        if let Some(lack) = channel.lack() {
            (source.document).undefined(&FieldPath::of("spec.secretRef"), lack);
        }
    }
    let routers = (loader.sources.iter()).filter(|it| it.is_loaded && it.kind == Kind::EventRouter);
    for source in routers {
        let project = &manifests.projects[&source.metadata.namespace];
        let router = &project.routers[&source.metadata.name].spec;
        let mut has_threads = false;
        for (index, route) in router.channels.iter().enumerate() {
            match (project.resources).channel(&manifests.shared, &route.channel()) {
                Ok(channel) => has_threads |= channel.has_threads() || channel.lack().is_some(),
                Err(lack) => {
                    has_threads = true;
                    (source.document).undefined(&FieldPath::of("spec.channels").index(index), lack);
                }
            }
        }
        if router.grouping_key.is_some() && !has_threads {
            let message = "`groupingKey` has no effect: only Slack with an `apiKey` has threads";
            (source.document).warn(&FieldPath::of("spec.groupingKey"), message);
        }
    }
}

fn channel<'a>(
    manifests: &'a mut Manifests,
    project: &str,
    name: &str,
) -> Option<&'a mut MessageChannel> {
    let resources = match project {
        "" => &mut manifests.shared,
        _ => &mut manifests.projects.get_mut(project)?.resources,
    };
    resources.channels.get_mut(name)
}
