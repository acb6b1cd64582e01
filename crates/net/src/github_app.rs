//! Installation tokens of a GitHub App, each good for one repository.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use parking_lot::Mutex;
use ring::rand::SystemRandom;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use crate::userinfo::TOKEN_USER;
use crate::{Auth, Error, Http, Request, Secret, redact};

/// A token is handed out only with enough life left for a slow clone and push.
const MARGIN_SECONDS: i64 = 10 * 60;

/// By a hash of the whole credential, the repository and, on a server, the project.
static TOKENS: Mutex<BTreeMap<[u8; 32], Token>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitHubApp {
    /// The client id, or the older numeric app id.
    pub client_id: String,
    pub installation_id: String,
    /// PKCS#1 or PKCS#8 in PEM, which may itself be in base64.
    pub private_key: Secret,
}

struct Token {
    value: Secret,
    expires_at: Timestamp,
}

impl GitHubApp {
    /// Git credentials for the repository at the HTTP or HTTPS `repo_url`.
    pub fn auth(&self, http: &Http, repo_url: &str) -> Result<Auth, Error> {
        let repository = Repository::parse(repo_url).ok_or_else(|| {
            self.error(&format!("{repo_url} is not like https://HOST/OWNER/REPO"))
        })?;
        let key = [
            &self.client_id,
            &self.installation_id,
            self.private_key.expose(),
            repository.api.as_str(),
            &repository.name,
        ];
        let key = Sha256::digest(http.guard().cache_key(key.join("\0"))).into();
        let tokens = || TOKENS.lock();

        let needed_until = Timestamp::now().as_second() + MARGIN_SECONDS;
        tokens().retain(|_, token| token.expires_at.as_second() > needed_until);
        let cached = tokens().get(&key).map(|token| token.value.clone());
        let password = match cached {
            Some(password) => password,
            None => {
                let token = self.mint(http, &repository)?;
                wait_until_usable(http, &repository, &token.value);
                tokens().entry(key).or_insert(token).value.clone()
            }
        };
        Ok(Auth::Basic {
            username: TOKEN_USER.to_owned(),
            password: password.issued_to(&hex::encode(key)),
        })
    }

    fn mint(&self, http: &Http, repository: &Repository) -> Result<Token, Error> {
        #[derive(Deserialize)]
        struct Minted {
            token: String,
            expires_at: Timestamp,
        }

        let Ok(installation) = self.installation_id.trim().parse::<u64>() else {
            return Err(self.error("its installation id is not a number"));
        };
        let url = repository.endpoint(&format!("app/installations/{installation}/access_tokens"));
        let scope = json!({"repositories": [repository.name]}).to_string();
        let jwt = self.jwt()?;
        let request = Request::post(url, "application/json", scope)
            .header("accept", "application/vnd.github+json")
            .bearer(&jwt)
            .repeatable();
        let reply = http.send(&request)?;
        let doubt = match reply.status {
            401 => "the client id, the private key and this machine's clock".to_owned(),
            404 => format!("that {installation} is an installation of this app"),
            422 => format!("that the installation includes {}", repository.name),
            _ => {
                let minted: Minted = serde_json::from_slice(&reply.success()?.body)
                    .map_err(|_| self.error("the reply holds no token"))?;
                return Ok(Token {
                    value: Secret::new(minted.token),
                    expires_at: minted.expires_at,
                });
            }
        };
        Err(self.error(&format!("{}; check {doubt}", reply.complaint())))
    }

    fn jwt(&self) -> Result<Secret, Error> {
        let key = self
            .key_pair()
            .ok_or_else(|| self.error("its private key is not an unencrypted RSA key in PEM"))?;
        // GitHub allows ten minutes; a minute on either side is left for clock drift.
        let now = Timestamp::now().as_second();
        let claims = json!({"iss": self.client_id.trim(), "iat": now - 60, "exp": now + 9 * 60});
        let header = json!({"alg": "RS256", "typ": "JWT"});
        let signed = [header, claims]
            .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
            .join(".");
        let mut signature = vec![0; key.public().modulus_len()];
        let random = SystemRandom::new();
        key.sign(
            &RSA_PKCS1_SHA256,
            &random,
            signed.as_bytes(),
            &mut signature,
        )
        .map_err(|_| self.error("its private key cannot sign"))?;
        let signature = BASE64_URL_SAFE_NO_PAD.encode(signature);
        Ok(Secret::short_lived(&format!("{signed}.{signature}")))
    }

    fn key_pair(&self) -> Option<RsaKeyPair> {
        let text = self.private_key.expose().trim();
        let decoded = BASE64_STANDARD.decode(text.replace(char::is_whitespace, ""));
        let pem = decoded.as_deref().unwrap_or(text.as_bytes());
        match PrivateKeyDer::from_pem_slice(pem).ok()? {
            PrivateKeyDer::Pkcs1(key) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
            PrivateKeyDer::Pkcs8(key) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
            _ => None,
        }
    }

    fn error(&self, reason: &str) -> Error {
        Error::GitHubApp {
            app: self.client_id.clone(),
            reason: redact(reason),
        }
    }
}

/// A new token can take seconds to reach all of GitHub's servers, and until then it looks like a
/// wrong password. If it never works, whoever uses it reports that.
fn wait_until_usable(http: &Http, repository: &Repository, token: &Secret) {
    let url = repository.endpoint(&format!("repos/{}/{}", repository.owner, repository.name));
    let request = Request::get(url).bearer(token);
    for seconds in [1, 3, 10] {
        match http.send(&request).map(|reply| reply.status) {
            Ok(401 | 403 | 404) => http.sleep(Duration::from_secs(seconds)),
            _ => return,
        }
    }
}

struct Repository {
    api: Url,
    owner: String,
    name: String,
}

impl Repository {
    fn parse(repo_url: &str) -> Option<Self> {
        let url = Url::parse(repo_url).ok()?;
        let api = match (url.scheme(), url.host_str()?) {
            ("http" | "https", "github.com" | "www.github.com") => "https://api.github.com".into(),
            ("https", host) if host.ends_with(".ghe.com") => format!("https://api.{host}"),
            ("http" | "https", _) => format!("{}/api/v3/", url.origin().ascii_serialization()),
            _ => return None,
        };
        let (owner, name) = url.path().trim_matches('/').split_once('/')?;
        (!name.contains('/')).then_some(Self {
            api: api.parse().ok()?,
            owner: owner.to_owned(),
            name: name.strip_suffix(".git").unwrap_or(name).to_owned(),
        })
    }

    fn endpoint(&self, path: &str) -> Url {
        let mut url = self.api.clone();
        url.set_path(&format!("{}{path}", self.api.path()));
        url
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_api_follows_from_the_host() {
        let api = |url| Repository::parse(url).map(|repo| repo.endpoint(&repo.name).to_string());
        for (url, expected) in [
            ("https://GitHub.com/a/b.git/", "https://api.github.com/b"),
            ("https://acme.ghe.com/a/b", "https://api.acme.ghe.com/b"),
            ("https://u@git.test:8/a/b", "https://git.test:8/api/v3/b"),
        ] {
            assert_eq!(api(url).unwrap(), expected);
        }
        for url in [
            "git@git.test:a/b",
            "ssh://git.test/a/b",
            "https://git.test/a",
        ] {
            assert_eq!(api(url), None);
        }
    }
}
