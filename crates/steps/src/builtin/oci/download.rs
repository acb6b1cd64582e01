use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::Value;

use super::{open, parse};
use crate::builtin::download::{LARGEST_DOWNLOAD, destination};
use crate::context::Context;
use crate::outcome::{Done, Outcome};
use crate::outside::Reader;

pub(crate) const OUTPUTS: &[(&str, &str)] = &[("digest", "The artifact's digest.")];

/// Saves one layer of an artifact, of up to 100 MiB, as a file. It is not unpacked.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OciDownload {
    /// `REPOSITORY:TAG` or `REPOSITORY@DIGEST`. With `oci://` in front, Helm's credentials are used.
    image_ref: String,
    /// The file to write.
    out_path: String,
    /// Replace the file if there is one.
    #[serde(default)]
    allow_overwrite: bool,
    /// Take the first layer of this type, and not the very first.
    media_type: Option<String>,
    /// Accept any TLS certificate.
    #[serde(default, rename = "insecureSkipTLSVerify")]
    insecure: bool,
}

pub(crate) fn run(config: OciDownload, cx: &mut Context<'_>, outside: &mut Reader<'_>) -> Outcome {
    let place = destination(cx.workspace, &config.out_path, config.allow_overwrite)?;
    let reference = parse("imageRef", &config.image_ref)?;
    let repository = open(&reference, config.insecure, outside)?;
    // The tag may have moved since what was written was made from it.
    let pinned = outside.recall().and_then(|done| done.text("digest"));
    let digest = pinned.map_or_else(|| repository.require(reference.version()), Ok);
    let digest = digest.map_err(|error| outside.unless_unwritten(error.into()))?;

    let media_type = config.media_type.as_deref();
    let layer = repository.download_layer(&digest, media_type, LARGEST_DOWNLOAD, cx.deadline)?;
    let done = Done::saying(format!("{} bytes from {reference}", layer.len()));
    cx.workspace.write(&place, layer)?;
    Ok(outside.keep(done.output("digest", Value::verbatim(digest))))
}
