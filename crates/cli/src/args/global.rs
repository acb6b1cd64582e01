//! The options that every command takes.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser as NonEmpty;
use clap::{Args, ValueEnum};
use towpath_net::Url;

use super::{Command, StateUse};
use crate::exit::Error;

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// Manifests: a file or a folder, repeatable [default: towpath.yaml, else towpath/]
    #[arg(short, long = "filename", value_name = "FILE|DIR", global = true)]
    pub(crate) files: Vec<PathBuf>,
    /// Where history and Freight are kept [default: $TOWPATH_STATE, else .towpath]
    #[arg(long, value_name = "DIR|git+URL", global = true)]
    pub(crate) state: Option<PathBuf>,
    /// That of the environment.
    #[arg(skip)]
    pub(crate) usual_state: Option<OsString>,
    #[arg(skip)]
    pub(crate) state_use: StateUse,
    /// The project to act on, and that of resources with no namespace
    #[arg(long, value_name = "NAME", global = true, value_parser = NonEmpty::new())]
    pub(crate) project: Option<String>,
    /// Act on this server, instead of on files and state here [default: $TOWPATH_SERVER]
    #[arg(long, value_name = "URL", global = true)]
    pub(crate) server: Option<Url>,
    /// Act on the cluster of this kubeconfig context, instead of on files and state here
    #[arg(long, value_name = "NAME", global = true, value_parser = NonEmpty::new())]
    pub(crate) context: Option<String>,
    /// The namespace that Towpath is installed in there [default: $TOWPATH_SYSTEM_NAMESPACE, else towpath-system]
    #[arg(long, value_name = "NAME", global = true, value_parser = NonEmpty::new())]
    pub(super) system_namespace: Option<String>,
    /// Whether the manifests and the state are a cluster's.
    #[arg(skip)]
    pub(crate) is_on_cluster: bool,
    /// That of the environment, which commands with no remote form pay no heed to.
    #[arg(skip)]
    pub(crate) usual_server: Option<String>,
    /// Run only modules, the commands of shared CustomSteps, and those that --allow-command names
    #[arg(long, global = true)]
    pub(crate) restricted: bool,
    /// A program that steps may run, repeatable; it implies --restricted
    #[arg(long = "allow-command", value_name = "PROGRAM", global = true)]
    pub(crate) allowed_commands: Vec<String>,
    /// How results are printed; markdown is for plan, rollback --plan, run and status
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        global = true,
        default_value = "text"
    )]
    pub(crate) output: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Yaml,
    Markdown,
}

impl Global {
    pub(crate) fn choose_format(&mut self, command: &Command) -> Result<(), Error> {
        let has_page = match command {
            Command::Rollback(arguments) => arguments.plan,
            _ => matches!(
                command,
                Command::Plan { .. } | Command::Run { .. } | Command::Status
            ),
        };
        if self.output == Format::Markdown && !has_page {
            self.output = Format::Text;
            return Err(Error::invalid(
                "only plan, rollback --plan, run and status print Markdown; give -o text, json or yaml",
            ));
        }
        Ok(())
    }
}
