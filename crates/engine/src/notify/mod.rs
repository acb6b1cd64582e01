//! Notifications, through an outbox in the store.
//!
//! An event is announced before the write that makes it final, as one Delivery for each route that
//! takes it. So a crash can repeat a message, under the same id, but cannot lose one. Sending is
//! apart from all that: a server has workers for it, and a command has a [`Courier`].

mod chronicle;
mod courier;
mod deliver;
mod notice;
mod occasions;
mod occurrence;
mod scope;

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use towpath_model::{
    Action, ChannelKind, ChannelReference, EventRouter, FreightStatus, Labels, Meta, Project,
    Stage, StageStatus, decide,
};
use towpath_net::Url;
use towpath_steps::masked;
use towpath_store::Stored;

pub(crate) use self::courier::Courier;
pub use self::deliver::{Attempt, Fate};
pub(crate) use self::occasions::awaited_pull_request;
pub use self::occurrence::{FreightFacts, Occurrence, PromotionFacts};
use self::scope::Scope;
pub use self::scope::router_reference;
use crate::{Engine, Error};

/// On a Delivery: the [`key`] of its channel.
pub(crate) const CHANNEL_LABEL: &str = "towpath.dev/channel";
/// No name has an underscore.
const CLUSTER_PREFIX: &str = "cluster_";

/// A message that has yet to be sent. What to say and where to send it is read from the manifests
/// at each attempt, so it holds no address or credential.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct DeliverySpec {
    router: String,
    channel: ChannelReference,
    /// How many of the router's earlier entries name the same channel.
    entry: usize,
    queued_at: Timestamp,
    event: Occurrence,
    /// The object that the event is about, if the router's templates read that.
    data: Json,
    /// Why the router could not tell whether it wants the event.
    fault: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeliveryStatus {}

impl Stored for DeliveryStatus {
    const KIND: &str = "Delivery";
    type Spec = DeliverySpec;

    fn lookups(spec: &DeliverySpec) -> Labels {
        channel_labels(&spec.channel)
    }
}

/// How one channel fares in one project.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct OutboxStatus {
    /// In a row.
    failures: u32,
    rests_until: Option<Timestamp>,
    /// Slack's, each after the fingerprint of its grouping key. The newest is last.
    threads: VecDeque<(String, String)>,
}

impl Stored for OutboxStatus {
    const KIND: &str = "Outbox";
    type Spec = ();
}

/// Names a channel of either kind in one word.
pub(crate) fn key(channel: &ChannelReference) -> String {
    match channel.kind {
        ChannelKind::MessageChannel => channel.name.clone(),
        ChannelKind::ClusterMessageChannel => format!("{CLUSTER_PREFIX}{}", channel.name),
    }
}

pub(crate) fn channel_with(key: &str) -> ChannelReference {
    let (kind, name) = match key.strip_prefix(CLUSTER_PREFIX) {
        Some(name) => (ChannelKind::ClusterMessageChannel, name),
        None => (ChannelKind::MessageChannel, key),
    };
    let name = name.to_owned();
    ChannelReference { kind, name }
}

fn channel_labels(channel: &ChannelReference) -> Labels {
    Labels::from([(CHANNEL_LABEL.to_owned(), key(channel))])
}

impl Engine {
    /// Messages link to the pages under `url`.
    pub fn linking_to(mut self, url: Option<Url>) -> Self {
        self.runtime.external_url = url.map(Into::into);
        self
    }

    /// `subject` is the object that the event is about. With no router, this does nothing.
    pub(crate) fn announce(
        &self,
        project: &Project,
        subject: &impl Serialize,
        event: impl FnOnce() -> Result<Option<Occurrence>, Error>,
    ) -> Result<(), Error> {
        if project.routers.is_empty() {
            return Ok(());
        }
        let Some(event) = event()? else {
            return Ok(());
        };
        let data = json!(subject);
        for router in project.routers.values() {
            if let Some(kind) = router.spec.takes(event.kind) {
                let event = Occurrence {
                    kind,
                    ..event.clone()
                };
                self.post(router, &event, &data)?;
            }
        }
        Ok(())
    }

    /// With the object as it is stored, which leaves out what must not be.
    pub(crate) fn announce_about<S: Stored>(
        &self,
        project: &Project,
        name: &str,
        event: impl FnOnce() -> Result<Option<Occurrence>, Error>,
    ) -> Result<(), Error> {
        if project.routers.is_empty() {
            return Ok(());
        }
        self.announce(project, &self.stored::<S>(project.name()).get(name)?, event)
    }

    pub(crate) fn announce_action(&self, action: &Action) -> Result<(), Error> {
        let Some(project) = self.project_with_routers(action.project()) else {
            return Ok(());
        };
        let event = || self.action_taken(project, action);
        match &action.spec.freight {
            Some(name) => self.announce_about::<FreightStatus>(project, name, event),
            None => self.announce_about::<StageStatus>(project, &action.spec.stage, event),
        }
    }

    /// Of what `record` is about to do to the Stage.
    pub(crate) fn announce_health(
        &self,
        stage: &Stage,
        record: impl Fn(&mut StageStatus),
    ) -> Result<(), Error> {
        let Some(project) = self.project_with_routers(stage.project()) else {
            return Ok(());
        };
        let stored = self.stored::<StageStatus>(project.name());
        let mut state = stored.get(stage.name())?.unwrap_or_default();
        let before = state.status.health.clone();
        record(&mut state.status);
        self.announce(project, &state, || match (&before, &state.status.health) {
            (Some(before), Some(after)) => {
                self.health_changed(project, stage.name(), [before, after])
            }
            _ => Ok(None),
        })
    }

    fn project_with_routers(&self, name: &str) -> Option<&Project> {
        (self.manifests().projects.get(name)).filter(|it| !it.routers.is_empty())
    }

    fn post(&self, router: &EventRouter, event: &Occurrence, data: &Json) -> Result<(), Error> {
        let scope = Scope::new(&self.runtime, event, data);
        let fault = match router.spec.when.as_ref().map(|it| scope.holds(it)) {
            Some(Ok(false)) => return Ok(()),
            verdict => verdict.and_then(Result::err),
        };
        let routes = &router.spec.channels;
        for (position, route) in routes.iter().enumerate() {
            let channel = route.channel();
            let earlier = routes[..position].iter();
            let entry = earlier.filter(|it| it.channel() == channel).count();
            let name = decide::fingerprint(&(&event.id, router.name(), &channel, entry));
            let spec = DeliverySpec {
                router: router.name().to_owned(),
                channel: channel.clone(),
                entry,
                queued_at: self.runtime.clock.now(),
                event: event.clone(),
                data: match scope::reads_data(&router.spec, route) {
                    true => masked(data.clone()),
                    false => Json::Null,
                },
                fault: fault.clone(),
            };
            (self.stored::<DeliveryStatus>(router.project()))
                .ensure(Meta::new(router.project(), &name), spec)?;
            self.call_courier(router.project(), channel);
        }
        Ok(())
    }
}
