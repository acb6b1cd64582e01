//! Webhook receivers.
//!
//! A webhook only says where to look. It queues work that a timer would have queued later, and no
//! version is ever taken from its payload, so one that is lost, repeated or replayed does no harm.
//!
//! A receiver's URL is a credential. Only [`listing`] gives it out.

mod directory;
mod event;
mod generic;
mod listing;
mod payload;
mod proof;
mod receive;
mod receiver;
mod repository;
mod scope;
mod senders;
mod unfinished;

use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use parking_lot::Mutex;
use towpath_engine::{Engine, Reconciler};

use self::directory::Directory;
use self::unfinished::Unfinished;
use crate::access::{Need, Role};
use crate::routes::Route;

pub use self::generic::receiver_reference;
pub use self::listing::ReceiverEntry;
pub(crate) use self::receiver::declared;

const BODY_LIMIT: usize = 25 << 20;

/// Kargo has them here when its webhook server has a host to itself.
const AT_THE_ROOT: [&str; 10] = [
    "/artifactory/{digest}",
    "/azure/{digest}",
    "/bitbucket/{digest}",
    "/dockerhub/{digest}",
    "/generic/{digest}",
    "/gitea/{digest}",
    "/github/{digest}",
    "/gitlab/{digest}",
    "/harbor/{digest}",
    "/quay/{digest}",
];

pub(crate) fn routes() -> Vec<Route> {
    let receiving = |path| {
        Route::post(path, Need::Nothing, receive::receive)
            .screened(|it, app| it.route_layer(from_fn_with_state(app.clone(), receive::admit)))
            .body_limit(BODY_LIMIT)
    };
    let mut routes = vec![
        Route::get("/api/v1/webhooks", Need::SignIn, listing::of_caller)
            .about("The webhook receivers that the caller is an admin of, with their URLs")
            .gives::<Vec<ReceiverEntry>>(),
        Route::get(
            "/api/v1/projects/{project}/webhooks",
            Need::Role(Role::Admin),
            listing::of_project,
        )
        .about("A project's webhook receivers, with their URLs")
        .gives::<Vec<ReceiverEntry>>(),
        receiving("/webhooks/{sender}/{digest}")
            .about("Takes a webhook, once its signature is checked")
            .gives::<receive::Queued>(),
    ];
    routes.extend(AT_THE_ROOT.map(receiving));
    routes
}

/// Indices, each brought up to date by the webhook that needs it.
#[derive(Default)]
pub(crate) struct Webhooks {
    directory: Mutex<Arc<Directory>>,
    unfinished: Mutex<Unfinished>,
}

impl Webhooks {
    /// The engine as it is now, and the directory of its manifests.
    fn current(&self, reconciler: &Reconciler) -> (Engine, Arc<Directory>) {
        let mut directory = self.directory.lock();
        let engine = reconciler.engine();
        if !directory.is_of(&engine) {
            *directory = Arc::new(Directory::of(&engine));
        }
        (engine, Arc::clone(&directory))
    }
}
