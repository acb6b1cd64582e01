//! The user's own password or token for a server, as git would find it.

use std::path::Path;
use std::time::{Duration, Instant};

use towpath_net::{Auth, Secret};

use crate::address::{Address, Transport};
use crate::credentials::forbid_prompts;
use crate::program::Git;

/// A helper may have to renew a token.
const PATIENCE: Duration = Duration::from_secs(60);

/// The credential that is written in an HTTP URL, or else that git's helpers have for it. Nobody is
/// prompted.
pub fn user_login(url: &str) -> Option<Auth> {
    let (address, in_url) = Address::parse(url).ok()?;
    if !matches!(address.transport, Transport::Http { .. }) {
        return None;
    }
    let mut question = format!("url={}\n", address.url);
    match in_url {
        Some(Auth::Basic { username, password }) if password.expose().is_empty() => {
            question += &format!("username={}\n", username.replace(char::is_control, ""));
        }
        Some(auth) => return Some(auth),
        None => {}
    }
    let mut git = Git::new(Path::new("/dev/null"), Some(Instant::now() + PATIENCE));
    forbid_prompts(&mut git);
    let output = git.args(&["credential", "fill"]).input(question).run();
    let answer = String::from_utf8(output.ok()?.stdout).ok()?;
    let field = |name| answer.lines().find_map(|line| line.strip_prefix(name));
    Some(Auth::Basic {
        username: field("username=")?.to_owned(),
        password: Secret::new(field("password=").filter(|it| !it.is_empty())?),
    })
}
