//! What is amiss with the Secrets of receivers and channels.
//!
//! Only the manifests in use can tell, as a Secret may be applied while the files refer to it.

use std::collections::BTreeSet;

use towpath_engine::Engine;
use towpath_model::{Project, WebhookReceiver};

use crate::webhooks;

/// Each with its project, if it has one.
#[derive(Default)]
pub(super) struct Doubts(BTreeSet<(Option<String>, String)>);

impl Doubts {
    /// Logs those that are new.
    pub(super) fn review(&mut self, engine: &Engine) {
        let all = BTreeSet::from_iter(of_receivers(engine).chain(of_channels(engine)));
        for (project, doubt) in all.difference(&self.0) {
            tracing::warn!(project, "{doubt}");
        }
        self.0 = all;
    }
}

fn of_receivers(engine: &Engine) -> impl Iterator<Item = (Option<String>, String)> {
    webhooks::declared(engine).filter_map(|(project, receiver)| {
        let name = &receiver.name;
        let doubt = match engine
            .manifests()
            .receiver_secret(project, &receiver.sender)
        {
            Err(fault) => format!("the receiver `{name}` has no URL: {fault}"),
            Ok(secret) if secret.len() < WebhookReceiver::SHORTEST_SECRET => format!(
                "the secret of the receiver `{name}` is so short that its URL could be guessed; \
                 `openssl rand -hex 24` makes a good one"
            ),
            Ok(_) => return None,
        };
        Some((project.map(Project::name).map(str::to_owned), doubt))
    })
}

fn of_channels(engine: &Engine) -> impl Iterator<Item = (Option<String>, String)> {
    let manifests = engine.manifests();
    let projects = (manifests.projects.iter()).filter(|(name, _)| engine.covers(name));
    let owners = projects.map(|(name, it)| (Some(name), &it.resources));
    (owners.chain([(None, &manifests.shared)])).flat_map(|(project, resources)| {
        resources.channels.iter().filter_map(move |(name, it)| {
            let doubt = format!("the channel `{name}` cannot send: {}", it.lack()?);
            Some((project.cloned(), doubt))
        })
    })
}
