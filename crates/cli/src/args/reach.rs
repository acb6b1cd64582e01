//! Whether a command acts here, on a server or on a cluster. No option that says so is ever ignored.

use std::env;

use super::{Command, Global};
use crate::exit::Error;

pub(crate) const SERVER_VARIABLE: &str = "TOWPATH_SERVER";
const NAMESPACE_VARIABLE: &str = "TOWPATH_SYSTEM_NAMESPACE";

enum Reach {
    Here,
    /// Or only on a server, but it takes no manifests there.
    Either,
    /// It sends files, and sees to its other options itself.
    Server,
}

impl Command {
    fn reach(&self) -> Reach {
        match self {
            Self::Demo(_)
            | Self::Init(_)
            | Self::Manifests(_)
            | Self::Migrate(_)
            | Self::Test(_)
            | Self::Serve(_)
            | Self::Controller(_)
            | Self::Steps(_)
            | Self::Edit(_)
            | Self::SetImage(_)
            | Self::Subst(_)
            | Self::Fn(_)
            | Self::Completions { .. }
            | Self::Man { .. } => Reach::Here,
            Self::Doctor
            | Self::Refresh { .. }
            | Self::Status
            | Self::Explain { .. }
            | Self::Diff { .. }
            | Self::Get { .. }
            | Self::Plan { .. }
            | Self::Promote { .. }
            | Self::Rollback(_)
            | Self::Adopt { .. }
            | Self::Verify { .. }
            | Self::Run { .. }
            | Self::Approve(_)
            | Self::Pause { .. }
            | Self::Resume { .. }
            | Self::Abort { .. }
            | Self::History { .. }
            | Self::Login(_)
            | Self::Token(_)
            | Self::Audit(_)
            | Self::Backup(_)
            | Self::Restore(_)
            | Self::Webhooks => Reach::Either,
            Self::Apply | Self::Delete(_) => Reach::Server,
        }
    }

    /// Whether it acts on a cluster even with no `--context`.
    fn needs_cluster(&self) -> bool {
        matches!(self, Self::Controller(_)) || matches!(self, Self::Serve(it) if it.in_cluster)
    }

    fn objection_to_cluster(&self) -> Option<&'static str> {
        match self {
            Self::Serve(_) | Self::Controller(_) => None,
            Self::Migrate(arguments) if arguments.from_cluster => None,
            Self::Apply | Self::Delete(_) => Some("use kubectl to change a cluster's resources"),
            Self::Login(_) | Self::Token(_) | Self::Audit(_) | Self::Webhooks => {
                Some("this command is for a server; give --server URL")
            }
            _ => matches!(self.reach(), Reach::Here).then_some("this command works only here"),
        }
    }
}

impl Global {
    pub(crate) fn system_namespace(&self) -> String {
        let usual = || {
            env::var(NAMESPACE_VARIABLE)
                .ok()
                .filter(|it| !it.is_empty())
        };
        (self.system_namespace.clone().or_else(usual)).unwrap_or("towpath-system".to_owned())
    }

    fn choose_cluster(&mut self, command: &Command) -> Result<(), Error> {
        self.is_on_cluster = self.context.is_some() || command.needs_cluster();
        if !self.is_on_cluster {
            return match self.system_namespace {
                Some(_) => Err(Error::invalid("--system-namespace goes with --context")),
                None => Ok(()),
            };
        }
        if let Some(why) = command.objection_to_cluster() {
            return Err(Error::invalid(format!("--context is of no use: {why}")));
        }
        self.usual_server = None;
        let elsewhere = [
            ("-f", !self.files.is_empty()),
            ("--state", self.state.is_some()),
            ("--server", self.server.is_some()),
        ];
        match elsewhere.iter().find(|(_, is_given)| *is_given) {
            Some((option, _)) => Err(Error::invalid(format!(
                "the manifests and the state are the cluster's, so this takes no {option}"
            ))),
            None => Ok(()),
        }
    }

    /// Leaves `server` set if, and only if, `command` is to act on one.
    pub(crate) fn choose_server(&mut self, command: &Command) -> Result<(), Error> {
        self.choose_cluster(command)?;
        let (reach, is_named) = (command.reach(), self.server.is_some());
        if let Reach::Here = reach {
            return match is_named {
                true => Err(Error::invalid(
                    "this command works only here, so it takes no --server",
                )),
                false => Ok(()),
            };
        }
        if let Some(text) = (self.usual_server.take()).filter(|it| !is_named && !it.is_empty()) {
            let invalid = |cause| Error::invalid(format!("{SERVER_VARIABLE} is no URL: {cause}"));
            self.server = Some(text.parse().map_err(invalid)?);
        }
        let Some(server) = &self.server else {
            return Ok(());
        };
        if !matches!(server.scheme(), "http" | "https") {
            return Err(Error::invalid(
                "a server's URL starts with https:// or http://",
            ));
        }
        let local = [
            ("-f", !self.files.is_empty()),
            ("--state", self.state.is_some()),
            ("--restricted", self.restricted),
            ("--allow-command", !self.allowed_commands.is_empty()),
        ];
        match (reach, local.iter().find(|(_, is_given)| *is_given)) {
            (Reach::Either, Some((option, _))) if is_named => Err(Error::invalid(format!(
                "{option} is for acting here, and --server for acting on a server; give only one"
            ))),
            (Reach::Either, Some((option, _))) => Err(Error::invalid(format!(
                "{option} is for acting here, but {SERVER_VARIABLE} names a server; unset it, or leave {option} out"
            ))),
            _ => Ok(()),
        }
    }
}
