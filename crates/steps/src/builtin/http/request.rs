//! A server cannot be asked whether a request arrived. So one that writes is sent again only where
//! the manifest asks for that, by `retry` or by polling, and never because of a crash.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::{Expression, Value};
use towpath_model::{Parsed, WriteRecord};
use towpath_net::{Method, Reply, Request};

use super::response::{ContentType, Response};
use super::{Endpoint, Pair, parse_url, time_allowed};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::{Earlier, Miss, Writer};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_POLL_INTERVAL: Duration = Duration::from_secs(30);
const SHORTEST_POLL_INTERVAL: Duration = Duration::from_millis(100);
const LARGEST_BODY: usize = 10 << 20;

/// Sends a request, and can wait for the right reply. Any method but GET and HEAD is an outside
/// write. Its expressions have no `${{ }}`, and see `response.status`, `response.body`,
/// `response.headers` and `response.header(name)`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Http {
    /// GET by default.
    method: Option<Verb>,
    /// Where to.
    url: String,
    /// They do not follow a redirect to another server.
    #[serde(default)]
    headers: Vec<Pair>,
    /// Encoded and added to the URL.
    #[serde(default)]
    query_params: Vec<Pair>,
    /// The text to send.
    body: Option<String>,
    /// A file to send instead, of up to 10 MiB.
    body_from_file: Option<String>,
    /// Accept any TLS certificate.
    #[serde(default, rename = "insecureSkipTLSVerify")]
    insecure: bool,
    /// The URL of a proxy, in place of the environment's.
    proxy: Option<String>,
    /// How long one request may take; `10s` by default.
    #[schemars(with = "Option<String>")]
    timeout: Option<Parsed<Duration>>,
    /// How to read the reply, whatever its `Content-Type`. A type other than these is tried as JSON.
    response_content_type: Option<ContentType>,
    /// The request is sent again until this is true. Without it, any 2xx status is a success.
    #[schemars(with = "Option<String>")]
    success_expression: Option<Parsed<Expression>>,
    /// The pause between those requests; `30s` by default.
    #[schemars(with = "Option<String>")]
    poll_interval: Option<Parsed<Duration>>,
    /// If this is true the step fails, with no retry. It is asked first.
    #[schemars(with = "Option<String>")]
    failure_expression: Option<Parsed<Expression>>,
    /// Gives the message for that failure.
    #[schemars(with = "Option<String>")]
    error_expression: Option<Parsed<Expression>>,
    /// What to read from a successful reply.
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Verb {
    Get,
    Head,
    Post,
    Put,
    Patch,
    Delete,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    /// What later steps call it.
    name: String,
    /// Its value.
    #[schemars(with = "String")]
    from_expression: Parsed<Expression>,
}

pub(crate) fn run(config: Http, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    let (method, remotes) = (config.method(), outside.reader.remotes());
    let endpoint = Endpoint::new(&config.url, &config.query_params)?;
    let exchange = |request| {
        let http = remotes
            .http()
            .map_err(Halt::outside)
            .map_err(Miss::NoEffect)?;
        let reply = http
            .send(&request)
            .map_err(|error| match endpoint.failure(&error) {
                halt if error.may_have_arrived() => Miss::PossibleEffect(halt),
                halt => Miss::NoEffect(halt),
            })?;
        let judged = config.judge(&reply, cx.now());
        judged.map_err(|halt| {
            Miss::PossibleEffect(halt.within(format!("{method} {}", endpoint.shown)))
        })
    };

    if method.is_safe() {
        if let Some(done) = outside.reader.recall() {
            return Ok(done);
        }
        outside.reader.require_earlier_writes()?;
        let done = exchange(config.request(&endpoint, cx)?)?;
        return Ok(outside.reader.keep(done));
    }
    let description = format!("send {method} {}", endpoint.shown);
    match outside.earlier(&description)? {
        Earlier::Done(done) => Ok(done),
        Earlier::Interrupted(_) => Err(outside.give_up(Halt::failed(format!(
            "the promotion was interrupted during {method} {}, which may have arrived and so is not \
             sent again",
            endpoint.shown
        )))),
        Earlier::Nowhere => {
            let request = config.request(&endpoint, cx)?;
            outside.write(cx.workspace, WriteRecord::new(&description), || exchange(request))
        }
    }
}

impl Http {
    fn method(&self) -> Method {
        match self.method {
            None | Some(Verb::Get) => Method::GET,
            Some(Verb::Head) => Method::HEAD,
            Some(Verb::Post) => Method::POST,
            Some(Verb::Put) => Method::PUT,
            Some(Verb::Patch) => Method::PATCH,
            Some(Verb::Delete) => Method::DELETE,
        }
    }

    fn request(&self, endpoint: &Endpoint, cx: &Context<'_>) -> Result<Request, Halt> {
        let body = match (&self.body, &self.body_from_file) {
            (Some(_), Some(_)) => {
                return Err(Halt::failed("give only one of `body` and `bodyFromFile`"));
            }
            (None, Some(path)) => Some(
                cx.workspace
                    .read(&cx.workspace.locate(path)?, LARGEST_BODY)?,
            ),
            (text, None) => text.clone().map(String::into_bytes),
        };
        let proxy = self
            .proxy
            .as_ref()
            .map(|proxy| parse_url("proxy", proxy.trim()));
        let timeout = self.timeout.as_deref().unwrap_or(&DEFAULT_TIMEOUT);
        Ok((endpoint.request(self.method(), &self.headers, body)?)
            .proxy(proxy.transpose()?)
            .insecure(self.insecure)
            .timeout(time_allowed(*timeout, cx.deadline)))
    }

    fn judge(&self, reply: &Reply, now: Timestamp) -> Outcome {
        let status = reply.status;
        let done = Done::saying(format!("answered {status}"));
        let refusal = || Halt::outside(format!("the answer was {}", reply.complaint()));
        let has_criteria = self.success_expression.is_some() || self.failure_expression.is_some();
        if !has_criteria && !reply.is_success() {
            return Err(refusal());
        }
        if !has_criteria && self.outputs.is_empty() {
            return Ok(done);
        }

        // A write that the server has accepted is not sent again for the sake of a better reply.
        let is_final = reply.is_success() && !self.method().is_safe();
        let fault = |problem: String| match format!("the answer was {status}, and {problem}") {
            message if is_final => Halt::failed(message),
            message => Halt::outside(message),
        };
        let response = Response::new(reply, self.response_content_type, now).map_err(fault)?;
        let evaluate = |name: &str, expression: &Expression| {
            let value = expression.evaluate(&response);
            value.map_err(|error| fault(format!("`{name}` failed: {error}")))
        };
        let holds = |name, expression: &Option<Parsed<Expression>>| match expression
            .as_ref()
            .map(|it| evaluate(name, it))
            .transpose()?
        {
            None => Ok(None),
            Some(Value::Bool(holds)) => Ok(Some(holds)),
            Some(other) => Err(fault(format!(
                "`{name}` gave {}, not true or false",
                other.describe()
            ))),
        };

        if holds("failureExpression", &self.failure_expression)? == Some(true) {
            // The reply may well lack what this looks for, and the failure counts all the same.
            let reason = self
                .error_expression
                .as_ref()
                .and_then(|it| it.evaluate(&response).ok());
            let reason = reason
                .as_ref()
                .and_then(Value::as_str)
                .filter(|text| !text.is_empty());
            let reason = reason
                .map(|text| format!(": {}", towpath_net::one_line(text)))
                .unwrap_or_default();
            return Err(Halt::failed(format!(
                "the answer was {status}, and `failureExpression` is true{reason}"
            )));
        }
        match holds("successExpression", &self.success_expression)? {
            Some(false) => {
                let pause = self
                    .poll_interval
                    .as_deref()
                    .unwrap_or(&DEFAULT_POLL_INTERVAL);
                Err(Halt::NotYet {
                    message: format!(
                        "the answer was {status}, and `successExpression` is not true yet"
                    ),
                    pause: SHORTEST_POLL_INTERVAL.max(*pause),
                })
            }
            None if !reply.is_success() => Err(refusal()),
            _ => self.outputs.iter().try_fold(done, |done, output| {
                let value = evaluate(&output.name, &output.from_expression)?;
                Ok(done.output(&output.name, value))
            }),
        }
    }
}
