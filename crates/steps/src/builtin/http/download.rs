use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_model::Parsed;
use towpath_net::{Method, Reply};

use super::{Endpoint, Pair, time_allowed};
use crate::builtin::download::{LARGEST_DOWNLOAD, destination};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::Reader;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// Downloads a file of up to 100 MiB.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HttpDownload {
    /// Where from.
    url: String,
    /// The file to write.
    out_path: String,
    /// Replace the file if there is one.
    #[serde(default)]
    allow_overwrite: bool,
    /// They do not follow a redirect to another server.
    #[serde(default)]
    headers: Vec<Pair>,
    /// Encoded and added to the URL.
    #[serde(default)]
    query_params: Vec<Pair>,
    /// Accept any TLS certificate.
    #[serde(default, rename = "insecureSkipTLSVerify")]
    insecure: bool,
    /// How long the download may take; `5m` by default.
    #[schemars(with = "Option<String>")]
    timeout: Option<Parsed<Duration>>,
}

pub(crate) fn run(config: HttpDownload, cx: &mut Context<'_>, outside: &mut Reader<'_>) -> Outcome {
    let place = destination(cx.workspace, &config.out_path, config.allow_overwrite)?;
    let endpoint = Endpoint::new(&config.url, &config.query_params)?;
    let timeout = config.timeout.map_or(DEFAULT_TIMEOUT, |timeout| *timeout);
    let request = (endpoint.request(Method::GET, &config.headers, None)?)
        .insecure(config.insecure)
        .limit(LARGEST_DOWNLOAD)
        .timeout(time_allowed(timeout, cx.deadline));

    let http = outside.remotes().http().map_err(Halt::outside)?;
    let reply = (http.send(&request).and_then(Reply::success))
        .map_err(|error| outside.unless_unwritten(endpoint.failure(&error)))?;
    let done = Done::saying(format!(
        "{} bytes from {}",
        reply.body.len(),
        endpoint.shown
    ));
    cx.workspace.write(&place, reply.body)?;
    Ok(done)
}
