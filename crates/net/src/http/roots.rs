//! The certificate authorities to trust: the system's, and those in `SSL_CERT_FILE` and
//! `SSL_CERT_DIR`.

use std::path::Path;

use reqwest::Certificate;
use rustls::RootCertStore;
use rustls_native_certs::{load_certs_from_paths, load_native_certs};

use super::error::Cause;
use crate::Env;

const SYSTEM_BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

pub(super) fn load(env: &Env) -> Result<Vec<Certificate>, Cause> {
    let (file, directories) = (env.get("SSL_CERT_FILE"), env.get("SSL_CERT_DIR"));
    let mut roots = if file.is_none() && directories.is_none() {
        load_native_certs().certs
    } else {
        // With either variable set, `load_native_certs` leaves the system's out.
        let bundle = SYSTEM_BUNDLES.iter().map(Path::new).find(|p| p.exists());
        load_certs_from_paths(bundle, None).certs
    };
    if let Some(file) = file {
        let loaded = load_certs_from_paths(Some(file.as_ref()), None);
        if loaded.certs.is_empty() {
            return Err(Cause::Invalid(format!(
                "SSL_CERT_FILE names {}, which is not a readable file of PEM certificates",
                file.display()
            )));
        }
        roots.extend(loaded.certs);
    }
    for directory in directories.iter().flat_map(std::env::split_paths) {
        roots.extend(load_certs_from_paths(None, Some(&directory)).certs);
    }
    // Bundles hold the odd certificate that rustls cannot read, and one would fail the client.
    roots.retain(|root| RootCertStore::empty().add(root.clone()).is_ok());
    let roots = roots.iter().map(|root| Certificate::from_der(root));
    Ok(roots.flatten().collect())
}
