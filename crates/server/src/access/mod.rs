//! Who is asking, whether they may, and the record of it.
//!
//! Every caller has a token: one that was made for them, one that their sign-in at the identity
//! provider has left, or one of Kubernetes'. A browser's session stands for a token. Nothing that is
//! stored lets anyone sign in.

mod audit;
mod authority;
mod browser;
mod caller;
mod console;
mod cookie;
mod grant;
mod guard;
mod issuing;
mod kubernetes;
mod lifetime;
mod limits;
mod oidc;
mod rules;
mod secret;
mod sessions;
mod sign_in;
mod terminal;
mod token_routes;
mod tokens;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

pub(crate) use audit::{AUDIT_KIND, Remark, Sequel, record};
pub use audit::{AuditEntry, AuditKind};
pub(crate) use browser::{harden, refuse_other_sites};
pub(crate) use caller::Caller;
pub use console::Console;
pub use grant::{Grant, Role};
pub(crate) use guard::guard;
pub use issuing::{IssuedToken, NewToken, TokenError, TokenView};
pub use kubernetes::{Prefix, ReviewOptions};
pub use lifetime::Lifetime;
pub use oidc::OidcOptions;
pub use rules::Rule;
pub(crate) use secret::{hash, key_from};
pub use terminal::{LoginMethods, LoginProof};
pub use token_routes::Me;
pub use tokens::Owner;

use parking_lot::Mutex;

use self::authority::Authority;
use self::kubernetes::Reviewer;
use self::limits::Limits;
use self::oidc::Provider;
use self::sessions::Session;
use self::tokens::Tokens;
use crate::app::App;
use crate::listen::Site;
use crate::problem::Problem;
use crate::routes::Route;
use crate::{Error, Home, Options};

pub struct AccessOptions {
    pub oidc: Option<OidcOptions>,
    /// For those who sign in through the identity provider.
    pub rules: Vec<Rule>,
    pub session_lifetime: Lifetime,
    /// For each token, and for each stranger on each route. A burst may be ten times as many.
    pub requests_per_second: NonZeroU32,
}

/// What a route asks of its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Nothing,
    /// The handler shows only what the caller may see.
    SignIn,
    /// In the path's `{project}`, and for its `{stage}` if it has one.
    Role(Role),
    /// Admin of all projects.
    Operator,
}

/// What is kept in memory. None of it matters after a restart.
pub(crate) struct Access {
    authority: Authority,
    provider: Option<Arc<Provider>>,
    limits: Limits,
    audit_turn: Mutex<()>,
    omitted_refusals: AtomicU64,
}

impl Access {
    pub(crate) fn new(options: &Options, site: &Site) -> Self {
        let (home, options) = (&options.home, &options.access);
        Self {
            authority: match home {
                Home::Own(_) => Authority::Own(options.rules.clone()),
                Home::Kubernetes(it) => {
                    let reviewer = Reviewer::new(it.cluster.clone(), it.reviews.clone());
                    Authority::Kubernetes(Arc::new(reviewer))
                }
            },
            provider: (options.oidc.clone()).map(|it| Arc::new(Provider::new(it, &site.url))),
            limits: Limits::new(options.requests_per_second),
            audit_turn: Mutex::default(),
            omitted_refusals: AtomicU64::default(),
        }
    }
}

pub(crate) fn routes() -> Vec<Route> {
    let groups = [
        sign_in::routes(),
        oidc::routes(),
        terminal::routes(),
        token_routes::routes(),
        audit::routes(),
    ];
    groups.into_iter().flatten().collect()
}

pub(crate) fn first_token(app: &App) -> Result<Option<String>, Error> {
    match app.access.authority {
        Authority::Own(_) => Tokens(app.store()).first(),
        Authority::Kubernetes(_) => Ok(None),
    }
}

/// Runs for as long as the server does.
pub(crate) async fn keep_tidy(app: App) {
    loop {
        // A failure has been logged, and the next hour may go better.
        app.blocking(clear_away_expired).await.ok();
        for _ in 0..60 {
            tokio::time::sleep(Duration::from_secs(60)).await;
            app.access.limits.forget_the_quiet();
            if let Authority::Kubernetes(reviewer) = &app.access.authority {
                reviewer.forget_the_stale();
            }
        }
    }
}

fn clear_away_expired(app: &App) -> Result<(), Problem> {
    let tokens = Tokens(app.store());
    for token in tokens.all()?.iter().filter(|it| it.has_expired()) {
        tokens.delete(&token.hash)?;
    }
    crate::api::clear_away_relayed(app)?;
    Ok(Session::clear_away_ended(app)?)
}
