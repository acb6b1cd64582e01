//! The commands that only read manifests: they need no state and no network.

mod validate;

use super::Ended;
use crate::args::ManifestCommand;
use crate::session::Session;

pub(super) fn run(session: &Session, command: ManifestCommand) -> Ended {
    match command {
        ManifestCommand::Validate { strict } => validate::run(session, strict),
    }
}
