//! What takes a metric's measurements, with the field names of Argo Rollouts.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::Expression;

use super::{ClusterChoice, Labels, Parsed};
use crate::JsonPath;
use crate::data::Data;

#[derive(Debug, Deserialize)]
#[serde(try_from = "Providers")]
pub enum Provider {
    Web(Box<WebProvider>),
    Prometheus(Box<PrometheusProvider>),
    Job(Box<JobProvider>),
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Providers {
    web: Option<Box<WebProvider>>,
    prometheus: Option<Box<PrometheusProvider>>,
    job: Option<Box<JobProvider>>,
}

impl TryFrom<Providers> for Provider {
    type Error = &'static str;

    fn try_from(given: Providers) -> Result<Self, Self::Error> {
        match (given.web, given.prometheus, given.job) {
            (Some(web), None, None) => Ok(Self::Web(web)),
            (None, Some(prometheus), None) => Ok(Self::Prometheus(prometheus)),
            (None, None, Some(job)) => Ok(Self::Job(job)),
            _ => Err("give exactly one of `web`, `prometheus` and `job`"),
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebProvider {
    pub url: String,
    #[serde(default)]
    pub method: WebMethod,
    #[serde(default)]
    pub headers: Vec<Header>,
    pub body: Option<String>,
    /// A body to send as JSON.
    pub json_body: Option<Data>,
    /// The part of the reply that is `result`, such as `{$.data.ok}`; by default all of it.
    pub json_path: Option<Parsed<JsonPath>>,
    /// 10 by default.
    pub timeout_seconds: Option<u32>,
    /// Accept any TLS certificate.
    #[serde(default)]
    pub insecure: bool,
    #[serde(default)]
    pub authentication: Authentication,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum WebMethod {
    #[default]
    #[serde(alias = "")]
    Get,
    Post,
    Put,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PrometheusProvider {
    pub address: String,
    /// PromQL. A scalar gives a number as `result`, and anything else a list of them.
    pub query: String,
    pub range_query: Option<RangeQuery>,
    #[serde(default)]
    pub headers: Vec<Header>,
    /// In seconds; 30 by default.
    pub timeout: Option<u32>,
    /// Accept any TLS certificate.
    #[serde(default)]
    pub insecure: bool,
    #[serde(default)]
    pub authentication: Authentication,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct JobProvider {
    #[serde(default)]
    pub metadata: JobMetadata,
    /// That of a Kubernetes Job.
    pub spec: Data,
    #[serde(default)]
    pub cluster: ClusterChoice,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct JobMetadata {
    /// By default the one called after the project if there is one, and else the context's.
    pub namespace: Option<String>,
    pub labels: Labels,
    pub annotations: Labels,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RangeQuery {
    /// An expression, such as `now() - duration("5m")`.
    pub start: Parsed<Expression>,
    pub end: Parsed<Expression>,
    pub step: Parsed<Duration>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Header {
    pub key: String,
    pub value: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Authentication {
    pub basic_auth: Option<BasicAuth>,
    /// The client credentials flow.
    pub oauth2: Option<OAuth2>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BasicAuth {
    pub username: String,
    pub password: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OAuth2 {
    pub token_url: String,
    pub client_id: String,
    pub client_secret: String,
    #[serde(default)]
    pub scopes: Vec<String>,
}
