//! The server's certificate: given as files, which may be renewed, or self-signed.

use std::fs;
use std::net::IpAddr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio_rustls::TlsAcceptor;

use super::{ListenOptions, Tls, self_signed};
use crate::Error;

impl Tls {
    pub fn is_on(&self, bound: IpAddr) -> bool {
        match self {
            Self::Automatic => !bound.to_canonical().is_loopback(),
            Self::SelfSigned | Self::Files { .. } => true,
            Self::Elsewhere => false,
        }
    }
}

/// Comes with the certificate, if that is self-signed.
pub(super) fn acceptor(
    options: &ListenOptions,
    own_url: &str,
) -> Result<(TlsAcceptor, Option<Vec<u8>>), Error> {
    let (paths, own_certificate) = match &options.tls {
        Tls::Files { certificate, key } => ([certificate.clone(), key.clone()], None),
        _ => {
            let path = options.state_folder.join("tls.pem");
            let url = (options.external_url.as_ref()).map_or(own_url, |it| it.as_str());
            let certificate = self_signed::ensure(&path, url).map_err(|it| unusable(&path, it))?;
            ([path.clone(), path], Some(certificate))
        }
    };
    towpath_net::choose_tls_provider();
    let provider =
        CryptoProvider::get_default().ok_or_else(|| unusable(&paths[0], "no ciphers"))?;
    let builder = ServerConfig::builder_with_provider(Arc::clone(provider));
    let builder = builder.with_safe_default_protocol_versions();
    let builder = builder.map_err(|it| unusable(&paths[0], it))?;
    let files = Files {
        loaded: Mutex::new((stamps(&paths), load(&paths, provider)?)),
        provider: Arc::clone(provider),
        paths,
    };
    let config = (builder.with_no_client_auth()).with_cert_resolver(Arc::new(files));
    Ok((TlsAcceptor::from(Arc::new(config)), own_certificate))
}

/// For each file, what changes when it is rewritten or replaced.
type Stamps = [Option<(u64, u64, i64, i64)>; 2];

#[derive(Debug)]
struct Files {
    /// Of the chain and of the key.
    paths: [PathBuf; 2],
    provider: Arc<CryptoProvider>,
    loaded: Mutex<(Stamps, Arc<CertifiedKey>)>,
}

impl ResolvesServerCert for Files {
    /// Looking at two files costs less than the handshake, and needs no timer.
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let (seen, pair) = &mut *self.loaded.lock();
        let now = stamps(&self.paths);
        if std::mem::replace(seen, now) != now {
            match load(&self.paths, &self.provider) {
                Ok(renewed) => {
                    tracing::info!("the certificate has been renewed");
                    *pair = renewed;
                }
                // As when only one of the two has been written yet.
                Err(error) => tracing::warn!(%error, "keeping the earlier certificate"),
            }
        }
        Some(Arc::clone(pair))
    }
}

fn stamps(paths: &[PathBuf; 2]) -> Stamps {
    paths.each_ref().map(|path| {
        let file = fs::metadata(path).ok()?;
        Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
    })
}

fn load(paths: &[PathBuf; 2], provider: &CryptoProvider) -> Result<Arc<CertifiedKey>, Error> {
    let [chain_path, key_path] = paths;
    let read = |path| fs::read(path).map_err(|it| unusable(path, it));
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read(chain_path)?).collect();
    let chain = (chain.ok().filter(|it| !it.is_empty()))
        .ok_or_else(|| unusable(chain_path, "it holds no PEM certificate"))?;
    let key = PrivateKeyDer::from_pem_slice(&read(key_path)?)
        .map_err(|_| unusable(key_path, "it holds no unencrypted PEM private key"))?;
    match CertifiedKey::from_der(chain, key, provider) {
        Ok(pair) => Ok(Arc::new(pair)),
        Err(rustls::Error::InconsistentKeys(_)) => {
            Err(unusable(key_path, "it is not the certificate's key"))
        }
        Err(error @ rustls::Error::InvalidCertificate(_)) => Err(unusable(chain_path, error)),
        Err(error) => Err(unusable(key_path, error)),
    }
}

fn unusable(path: &Path, cause: impl ToString) -> Error {
    Error::Tls {
        path: path.to_owned(),
        cause: cause.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn off_loopback_only_a_proxy_turns_tls_off() {
        for (address, is_on) in [
            ("127.0.0.1", false),
            ("::1", false),
            ("0.0.0.0", true),
            ("::", true),
            ("192.0.2.7", true),
        ] {
            let address = address.parse().unwrap();
            assert_eq!(Tls::Automatic.is_on(address), is_on, "{address}");
            assert!(!Tls::Elsewhere.is_on(address));
        }
    }
}
