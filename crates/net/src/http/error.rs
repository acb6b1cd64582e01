//! Why a request failed, in the words of its root cause.

use std::error::Error as StdError;
use std::{io, iter};

use url::{Position, Url};

use crate::redact;

/// Holds no secrets.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the request to {url}{} failed: {cause}", through(.proxy.as_deref()))]
pub struct Error {
    pub url: String,
    pub proxy: Option<String>,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("connection refused")]
    Refused,
    #[error("the host name does not resolve ({0})")]
    Dns(String),
    #[error("{0}")]
    Certificate(String),
    #[error("the server does not speak TLS")]
    NotTls,
    #[error("timed out")]
    TimedOut,
    #[error("{0}")]
    Connection(String),
    #[error("the reply is larger than the limit of {0} bytes")]
    TooLarge(u64),
    #[error("it was redirected {0}")]
    Redirect(&'static str),
    #[error("{complaint}")]
    Status { status: u16, complaint: String },
    /// The request or the environment is at fault, and nothing was sent.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(super) fn new(url: &Url, cause: Cause) -> Self {
        Self {
            url: display_url(url),
            proxy: None,
            cause,
        }
    }

    /// Whether the same request may succeed later with nothing changed on this side.
    pub fn is_transient(&self) -> bool {
        match self.cause {
            Cause::Refused | Cause::Dns(_) | Cause::TimedOut | Cause::Connection(_) => true,
            Cause::Status { status, .. } => status == 429 || is_passing(status),
            Cause::Certificate(_)
            | Cause::NotTls
            | Cause::TooLarge(_)
            | Cause::Redirect(_)
            | Cause::Invalid(_) => false,
        }
    }
}

pub(super) fn is_passing(status: u16) -> bool {
    matches!(status, 408 | 500 | 502 | 503 | 504)
}

/// A URL fit for a message: without user, password, or a query that may hold a signature.
pub fn display_url(url: &Url) -> String {
    let rest = &url[Position::BeforeHost..Position::AfterPath];
    redact(&format!("{}://{rest}", url.scheme()))
}

fn through(proxy: Option<&str>) -> String {
    proxy.map_or_else(String::new, |proxy| format!(" through the proxy {proxy}"))
}

impl Cause {
    pub(super) fn of(error: &(dyn StdError + 'static)) -> Self {
        let chain: Vec<_> = iter::successors(Some(error), |&error| inner(error)).collect();
        let root = redact(&chain.last().unwrap_or(&error).to_string());
        let recognised = chain.iter().find_map(|error| {
            if let Some(error) = error.downcast_ref::<reqwest::Error>() {
                return Self::of_client(error, &root);
            }
            if let Some(error) = error.downcast_ref::<rustls::Error>() {
                return Self::of_tls(error, &root);
            }
            let kind = error.downcast_ref::<io::Error>()?.kind();
            (kind == io::ErrorKind::ConnectionRefused).then_some(Self::Refused)
        });
        recognised.unwrap_or(Self::Connection(root))
    }

    fn of_client(error: &reqwest::Error, root: &str) -> Option<Self> {
        if error.is_dns() {
            Some(Self::Dns(root.to_owned()))
        } else if error.is_builder() {
            Some(Self::Invalid(root.to_owned()))
        } else {
            error.is_timeout().then_some(Self::TimedOut)
        }
    }

    fn of_tls(error: &rustls::Error, root: &str) -> Option<Self> {
        use rustls::{CertificateError, Error, InvalidMessage};

        Some(match error {
            Error::InvalidMessage(InvalidMessage::InvalidContentType) => Self::NotTls,
            Error::InvalidCertificate(CertificateError::UnknownIssuer) => Self::Certificate(
                "its certificate is signed by an unknown authority; \
                 name that authority's certificate in SSL_CERT_FILE"
                    .to_owned(),
            ),
            Error::InvalidCertificate(_) => Self::Certificate(root.to_owned()),
            _ => return None,
        })
    }
}

/// Like `source`, which skips the error that an `io::Error` wraps.
fn inner<'a>(error: &'a (dyn StdError + 'static)) -> Option<&'a (dyn StdError + 'static)> {
    match error.downcast_ref().and_then(io::Error::get_ref) {
        Some(wrapped) => Some(wrapped),
        None => error.source(),
    }
}
