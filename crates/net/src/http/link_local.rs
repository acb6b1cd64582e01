//! Keeps requests that manifests spell out away from link-local addresses, where a cloud hands
//! the machine's own credentials to whoever asks.

use std::net::IpAddr;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::Url;

use super::proxy::address;

#[derive(Debug, thiserror::Error)]
#[error("steps may not reach link-local addresses")]
pub(super) struct LinkLocal;

/// For a host given as an address, which is never resolved.
pub(super) fn check(url: &Url) -> Result<(), LinkLocal> {
    match address(url) {
        Some(ip) if is_link_local(ip) => Err(LinkLocal),
        _ => Ok(()),
    }
}

/// Filters the very answer that the connection uses, so a name cannot change after a check.
pub(super) struct Resolver;

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<_> = found.filter(|found| !is_link_local(found.ip())).collect();
            if allowed.is_empty() {
                return Err(LinkLocal.into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

fn is_link_local(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_local_addresses_are_known_in_every_spelling() {
        for (host, is_allowed) in [
            ("169.254.0.1", false),
            ("0xa9fe0001", false),
            ("[::ffff:169.254.0.1]", false),
            ("[fe80::1]", false),
            ("192.0.2.7", true),
            ("[2001:db8::1]", true),
            ("ci.test", true),
        ] {
            let url = format!("http://{host}/").parse().unwrap();
            assert_eq!(check(&url).is_ok(), is_allowed, "{host}");
        }
    }
}
