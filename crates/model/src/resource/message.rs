//! Where messages go, and which events are sent there.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_expr::{Expression, Template};

use super::{Declared, Meta, Parsed, Secret};

/// The group in which Kargo has these kinds.
pub const KARGO_ENTERPRISE_API_VERSION: &str = "ee.kargo.akuity.io/v1alpha1";

/// A MessageChannel or a ClusterMessageChannel.
#[derive(Clone, Debug)]
pub struct MessageChannel {
    pub metadata: Meta,
    pub spec: MessageChannelSpec,
    /// The one that it names, if the manifests define that where the channel may look.
    pub secret: Option<Secret>,
}

impl MessageChannel {
    pub fn secret_value(&self, key: &str) -> Option<&str> {
        self.secret.as_ref()?.field(key)
    }

    /// Whether it is the cluster's, which every project may send to.
    pub fn is_shared(&self) -> bool {
        self.metadata.namespace.is_empty()
    }

    /// A webhook does not tell which message it has posted.
    pub(crate) fn has_threads(&self) -> bool {
        self.spec.slack.is_some() && self.secret_value("apiKey").is_some()
    }

    /// What its Secret would have to have, for it to send anything.
    pub fn lack(&self) -> Option<String> {
        let name = &self.spec.secret_ref.as_ref()?.name;
        let has = |key| self.secret_value(key).is_some();
        let needs = match (&self.spec.slack, &self.spec.http) {
            _ if self.spec.smtp.is_some() => return None,
            _ if self.secret.is_none() && self.is_shared() => {
                let namespace = crate::SYSTEM_NAMESPACES[0];
                return Some(format!(
                    "these files define no Secret `{name}` in `{namespace}`"
                ));
            }
            _ if self.secret.is_none() => {
                return Some(format!("these files define no Secret `{name}`"));
            }
            (Some(slack), _) if has("apiKey") => {
                return (slack.channel_id.is_none())
                    .then(|| "with an `apiKey`, `slack` needs a `channelID`".to_owned());
            }
            (Some(slack), _) if has("url") && slack.channel_id.is_some() => {
                return Some(
                    "`channelID` needs an `apiKey`: a webhook has its own channel".to_owned(),
                );
            }
            (Some(_), _) => "an `apiKey` or a `url`",
            (_, Some(http)) if http.url.is_some() => {
                let known = ["bearerToken", "authorization", "signingKey"];
                if has("url") {
                    return Some(format!("both `http` and the Secret `{name}` have a `url`"));
                } else if known.into_iter().any(has) {
                    return None;
                }
                "a `bearerToken`, an `authorization` or a `signingKey`"
            }
            _ => "a `url`",
        };
        (!has("url")).then(|| format!("the Secret `{name}` needs {needs}"))
    }
}

/// It has exactly one of `slack`, `teams` and `http`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct MessageChannelSpec {
    pub secret_ref: Option<ChannelSecret>,
    pub slack: Option<SlackChannel>,
    pub teams: Option<TeamsChannel>,
    pub http: Option<HttpChannel>,
    /// Not supported.
    pub smtp: Option<crate::data::Data>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ChannelSecret {
    pub name: String,
    /// Has no effect.
    pub namespace: Option<String>,
}

/// Its Secret has a bot token as `apiKey`, or an incoming webhook's `url`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SlackChannel {
    /// Needed with a token. A webhook has a channel of its own.
    #[serde(rename = "channelID")]
    pub channel_id: Option<String>,
    /// `https://slack.com/api` by default.
    #[serde(rename = "apiURL")]
    pub api_url: Option<String>,
}

/// Its Secret has a workflow's `url`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct TeamsChannel {}

/// Its Secret may have a `url`, a `bearerToken` or an `authorization`, and a `signingKey`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct HttpChannel {
    /// Needed unless the Secret has one.
    pub url: Option<String>,
    /// POST by default.
    pub method: Option<ChannelMethod>,
    pub headers: Vec<NamedText>,
    pub query_params: Vec<NamedText>,
    /// For one attempt: `10s` by default, and a minute at most.
    pub timeout: Option<Parsed<Duration>>,
    #[serde(rename = "insecureSkipTLSVerify")]
    pub insecure: bool,
    /// Of `response`. Without it, any 2xx status is a success.
    pub success_expression: Option<Parsed<Expression>>,
    /// Of `response`. It is asked first.
    pub failure_expression: Option<Parsed<Expression>>,
}

impl HttpChannel {
    pub const LONGEST_TIMEOUT: Duration = Duration::from_mins(1);
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum ChannelMethod {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct NamedText {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ChannelKind {
    #[default]
    MessageChannel,
    ClusterMessageChannel,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ChannelReference {
    /// `MessageChannel` by default.
    #[serde(default)]
    pub kind: ChannelKind,
    /// Its name.
    pub name: String,
}

impl fmt::Display for ChannelReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} `{}`", self.kind, self.name)
    }
}

pub type EventRouter = Declared<EventRouterSpec>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventRouterSpec {
    pub types: Vec<EventType>,
    pub channels: Vec<Route>,
    /// An expression with no `${{ }}`. Only the events for which it is true are sent.
    pub when: Option<Parsed<Expression>>,
    /// In Slack, messages with the same key go into one thread.
    pub grouping_key: Option<Parsed<Template>>,
    /// In place of the usual message.
    pub output: Option<Parsed<Template>>,
    pub encoding_type: Option<MessageEncoding>,
}

/// One of a router's channels.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Route {
    #[serde(default)]
    pub kind: ChannelKind,
    pub name: String,
    /// In place of the router's.
    pub output: Option<Parsed<Template>>,
    pub encoding_type: Option<MessageEncoding>,
}

impl Route {
    pub fn channel(&self) -> ChannelReference {
        ChannelReference {
            kind: self.kind,
            name: self.name.clone(),
        }
    }
}

impl EventRouterSpec {
    /// What `route` sends in place of the usual message.
    pub fn output_of<'a>(
        &'a self,
        route: &'a Route,
    ) -> Option<(&'a Template, Option<MessageEncoding>)> {
        match &route.output {
            Some(own) => Some((own, route.encoding_type)),
            None => Some((
                self.output.as_deref()?,
                route.encoding_type.or(self.encoding_type),
            )),
        }
    }

    /// The type under which it takes an event, if it does. As in Kargo, the end of a rollback is
    /// also that of a promotion.
    pub fn takes(&self, event: EventType) -> Option<EventType> {
        let wider =
            (event == EventType::PromotionRolledBack).then_some(EventType::PromotionSucceeded);
        let mut types = [event].into_iter().chain(wider);
        types.find(|it| self.types.contains(it))
    }
}

/// Without one, a message is text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MessageEncoding {
    Json,
    Yaml,
    Xml,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum EventType {
    #[default]
    PromotionCreated,
    PromotionWaitingForPullRequest,
    PromotionSucceeded,
    PromotionRolledBack,
    PromotionFailed,
    PromotionErrored,
    PromotionAborted,
    PromotionDiscarded,
    FreightCreated,
    FreightApproved,
    FreightVerificationSucceeded,
    FreightVerificationFailed,
    FreightVerificationErrored,
    FreightVerificationAborted,
    FreightVerificationInconclusive,
    FreightVerificationUnknown,
    StagePaused,
    StageResumed,
    StageUnhealthy,
}

impl EventType {
    /// Kargo has it, but nothing here comes to that.
    pub(crate) fn never_happens(self) -> bool {
        matches!(
            self,
            Self::PromotionDiscarded | Self::FreightVerificationUnknown
        )
    }
}

impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
