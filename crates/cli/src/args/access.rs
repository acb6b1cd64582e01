use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::{env, fs};

use clap::{Args, Subcommand};
use towpath_net::{Secret, Url, is_loopback};
use towpath_server::{AccessOptions, Grant, Lifetime, OidcOptions, Owner, Rule};

use crate::exit::Error;
use crate::files;

#[derive(Args)]
pub(crate) struct AccessFlags {
    /// Let people sign in through this OpenID Connect provider
    #[arg(long, value_name = "URL", value_parser = issuer, requires = "oidc_client_id")]
    oidc_issuer: Option<String>,
    /// What the provider knows this server as
    #[arg(long, value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// Holds the client secret [default: $TOWPATH_OIDC_CLIENT_SECRET, else a public client]
    #[arg(long, value_name = "FILE", requires = "oidc_issuer")]
    oidc_client_secret_file: Option<PathBuf>,
    /// What to ask for beside openid [default: email, profile, and groups where it is offered]
    #[arg(
        long,
        value_name = "SCOPE,...",
        value_delimiter = ',',
        requires = "oidc_issuer"
    )]
    oidc_scopes: Vec<String>,
    /// The claim that lists someone's groups
    #[arg(
        long,
        value_name = "NAME",
        default_value = "groups",
        requires = "oidc_issuer"
    )]
    oidc_groups_claim: String,
    /// A role for those who sign in, repeatable: group:NAME=GRANT or email:ADDRESS=GRANT, where
    /// GRANT is ROLE:PROJECT or promoter:PROJECT/STAGE
    #[arg(long = "grant", value_name = "WHOM=GRANT", requires = "oidc_issuer")]
    rules: Vec<Rule>,
    /// How long a sign-in lasts
    #[arg(long, value_name = "DURATION", default_value = "12h")]
    session_lifetime: Lifetime,
    /// Requests a second for each token or stranger; a burst may be ten times as many
    #[arg(long, value_name = "N", default_value = "100", value_parser = super::positive::<NonZeroU32>)]
    rate_limit: NonZeroU32,
}

impl AccessFlags {
    pub(crate) fn has_provider_but_no_grant(&self) -> bool {
        self.oidc_issuer.is_some() && self.rules.is_empty()
    }

    pub(crate) fn options(self) -> Result<AccessOptions, Error> {
        let oidc = match self.oidc_issuer.zip(self.oidc_client_id) {
            Some((issuer, client_id)) => Some(OidcOptions {
                issuer,
                client_id,
                client_secret: client_secret(self.oidc_client_secret_file)?,
                scopes: self.oidc_scopes,
                groups_claim: self.oidc_groups_claim,
            }),
            None => None,
        };
        Ok(AccessOptions {
            oidc,
            rules: self.rules,
            session_lifetime: self.session_lifetime,
            requests_per_second: self.rate_limit,
        })
    }
}

fn client_secret(file: Option<PathBuf>) -> Result<Option<Secret>, Error> {
    let text = match &file {
        Some(path) => fs::read_to_string(path).map_err(|it| files::unreadable(path, &it))?,
        None => env::var("TOWPATH_OIDC_CLIENT_SECRET").unwrap_or_default(),
    };
    match (text.trim(), file) {
        ("", Some(path)) => Err(Error::invalid(format!("{} is empty", path.display()))),
        ("", None) => Ok(None),
        (secret, _) => Ok(Some(Secret::new(secret))),
    }
}

/// Stays text, since it has to match the provider's own spelling, to the last `/`.
fn issuer(text: &str) -> Result<String, String> {
    let url = Url::parse(text).map_err(|error| error.to_string())?;
    match url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url)) {
        true => Ok(text.to_owned()),
        false => Err("an issuer has to use https://, unless it is on loopback".to_owned()),
    }
}

#[derive(Args)]
pub(crate) struct Login {
    /// Read a token from standard input or a prompt, even where there is an identity provider
    #[arg(long, group = "how")]
    pub(crate) with_token: bool,
    /// Go through the browser, even if this is no terminal
    #[arg(long, group = "how")]
    pub(crate) browser: bool,
    /// Trust the PEM certificates in this file, for this server
    #[arg(long, value_name = "FILE", group = "trust")]
    pub(crate) ca: Option<PathBuf>,
    /// Trust the server's self-signed certificate, if this is its SHA-256
    #[arg(long, value_name = "HEX", group = "trust")]
    pub(crate) fingerprint: Option<String>,
    /// Send the token without TLS, though the server is not on loopback
    #[arg(long, group = "trust")]
    pub(crate) plain_http: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum TokenCommand {
    /// Make a token, and print it this once
    Create {
        /// What it is for
        name: String,
        /// ROLE:PROJECT or promoter:PROJECT/STAGE, repeatable; the roles are viewer, promoter and admin
        #[arg(long = "grant", value_name = "GRANT", required = true)]
        grants: Vec<Grant>,
        /// Such as 12h or 90d, and at most 366d [default: 30d]
        #[arg(long, value_name = "DURATION")]
        expires_in: Option<String>,
        /// The person it answers to; only on the server's machine
        #[arg(long, value_name = "EMAIL")]
        owner: Option<Owner>,
    },
    /// List the tokens that you manage
    List,
    /// Revoke a token, and end its sessions
    Revoke {
        #[arg(value_name = "ID|NAME")]
        token: String,
    },
}

#[derive(Args)]
pub(crate) struct Audit {
    /// How many entries to show
    #[arg(long, value_name = "N", default_value = "50", value_parser = super::positive::<NonZeroUsize>)]
    pub(crate) limit: NonZeroUsize,
}
