use std::net::SocketAddr;

use clap::builder::NonEmptyStringValueParser as NonEmpty;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory};
use towpath_server::{Prefix, ReviewOptions};

use super::Cli;
use crate::exit::Error;

const FOR_CONTROLLER: &str = "give it to `towpath controller`";

/// The starts of flags that mean nothing on Kubernetes, with what to do instead.
const NOT_ON_KUBERNETES: [(&str, &str); 6] = [
    ("workers", FOR_CONTROLLER),
    ("keep-", FOR_CONTROLLER),
    ("metrics-stages", FOR_CONTROLLER),
    ("grant", "give rights with `kubectl create rolebinding`"),
    (
        "key-file",
        "Secrets are the cluster's there, and are set with kubectl",
    ),
    (
        "tls-self-signed",
        "its replicas need one certificate; give --tls-cert",
    ),
];

const ONLY_ON_KUBERNETES: [&str; 3] = [
    "token-audience",
    "oidc-username-prefix",
    "oidc-groups-prefix",
];

#[derive(Args)]
pub(crate) struct Serve {
    /// The address and port; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8420")]
    pub(crate) listen: SocketAddr,
    #[command(flatten)]
    pub(crate) listening: super::listening::Listening,
    #[command(flatten)]
    pub(crate) access: super::access::AccessFlags,
    /// As --context, for the cluster of this pod
    #[arg(long)]
    pub(crate) in_cluster: bool,
    /// On Kubernetes, take only tokens for this audience [default: towpath, or the API server's own]
    #[arg(long, value_name = "NAME", value_parser = NonEmpty::new())]
    token_audience: Option<String>,
    /// On Kubernetes, what goes before the provider's email address to make a username
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "oidc:",
        requires = "oidc_issuer"
    )]
    oidc_username_prefix: Prefix,
    /// On Kubernetes, what goes before each of the provider's groups
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "oidc:",
        requires = "oidc_issuer"
    )]
    oidc_groups_prefix: Prefix,
    /// Open the web page in a browser
    #[arg(long)]
    pub(crate) open: bool,
    #[command(flatten)]
    pub(crate) key: super::upkeep::KeyFlag,
    #[command(flatten)]
    pub(crate) reconciling: super::reconciling::Reconciling,
}

impl Serve {
    pub(crate) fn reviews(&self) -> ReviewOptions {
        ReviewOptions {
            audience: self.token_audience.clone(),
            username_prefix: self.oidc_username_prefix.clone(),
            groups_prefix: self.oidc_groups_prefix.clone(),
        }
    }

    /// Refuses a flag that would have no effect, even if its value is the default.
    pub(crate) fn check_flags(is_on_cluster: bool) -> Result<(), Error> {
        for flag in typed_flags() {
            let advice = NOT_ON_KUBERNETES.iter().find(|it| flag.starts_with(it.0));
            let why = match advice {
                Some((_, advice)) if is_on_cluster => {
                    format!("a server on Kubernetes takes no --{flag}: {advice}")
                }
                _ if !is_on_cluster && ONLY_ON_KUBERNETES.contains(&&*flag) => {
                    format!("--{flag} goes with --context or --in-cluster")
                }
                _ => continue,
            };
            return Err(Error::invalid(why));
        }
        Ok(())
    }
}

/// The parsed arguments no longer tell them from defaults.
fn typed_flags() -> Vec<String> {
    let mut command = Cli::command();
    command.build();
    let matches = command.clone().try_get_matches().unwrap_or_default();
    let (Some(("serve", matches)), Some(serve)) =
        (matches.subcommand(), command.find_subcommand("serve"))
    else {
        return Vec::new();
    };
    let typed = serve
        .get_arguments()
        .filter(|it| matches.value_source(it.get_id().as_str()) == Some(ValueSource::CommandLine));
    (typed.filter_map(|it| it.get_long().map(str::to_owned))).collect()
}
