//! The commands. Doc comments here and in the modules below are the text of `--help`.

mod access;
mod controller;
mod functions;
mod global;
mod listening;
mod manifests;
mod migrate;
mod parsing;
mod reach;
mod reconciling;
mod rollback;
mod serve;
mod starting;
mod state;
mod target;
mod telemetry;
mod tenancy;
mod tools;
mod upkeep;

use std::num::{IntErrorKind, ParseIntError};
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::NonEmptyStringValueParser as NonEmpty;
use clap::{Args, Parser, Subcommand};

pub(crate) use access::{Audit, Login, TokenCommand};
pub(crate) use controller::Controller;
pub(crate) use functions::{Eval, FnCommand, Limit, Render, Running};
pub(crate) use global::{Format, Global};
pub(crate) use manifests::{KindName, ManifestCommand};
pub(crate) use migrate::{Copying, Migrate};
pub(crate) use reach::SERVER_VARIABLE;
pub(crate) use rollback::Rollback;
pub(crate) use serve::Serve;
pub(crate) use starting::{Demo, Init};
pub(crate) use state::{STATE_VARIABLE, StateUse};
pub(crate) use target::{Approve, Skip, Target};
pub(crate) use tools::{Documents, EditCommand, Preview, SetImage, Subst, WhenUnset};
pub(crate) use upkeep::{Backup, Delete, KEY_VARIABLE, Keeping, KeyFlag, Restore};

/// Moves releases from dev to production by editing a GitOps repository
#[derive(Parser)]
#[command(version, after_help = "New here? Try `towpath demo`.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

// Setting up the options of every command would take a fifth of a small edit's time.
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Take a release through three Stages, on scratch repositories
    Demo(Demo),
    /// Write a first Pipeline for the repository at hand
    Init(Init),
    #[command(flatten)]
    Manifests(ManifestCommand),
    /// Rewrite Kargo's manifests as Towpath's, in place, or copy a live Kargo installation
    Migrate(Migrate),
    /// Plan promotions of fixed Freight offline, and compare them with saved diffs
    Test(Test),
    /// Check programs, repositories and credentials
    Doctor,
    /// Discover versions and create Freight
    Refresh {
        /// By default, all
        warehouse: Option<String>,
        /// Say why each other version was passed over
        #[arg(long)]
        explain: bool,
    },
    /// Show what runs where, and what comes next
    Status,
    /// Say what may enter a Stage, what may not, and why
    Explain {
        /// Its name or, if unambiguous, the end of it
        stage: String,
        /// Ask about one name, alias, tag, version or commit prefix
        #[arg(long, visible_alias = "tag", value_parser = NonEmpty::new())]
        freight: Option<String>,
        /// Do not ask the repositories for their versions
        #[arg(long)]
        offline: bool,
    },
    /// Compare the versions in two Stages, and list the commits between them
    Diff {
        #[arg(value_name = "STAGE")]
        left: String,
        #[arg(value_name = "STAGE")]
        right: String,
    },
    /// List resources, or show one
    Get {
        #[arg(ignore_case = true)]
        kind: KindName,
        /// A name, or the alias of Freight
        name: Option<String>,
    },
    /// Show the exact diff that a promotion would make
    Plan {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        skip: Skip,
    },
    /// Promote Freight to a Stage
    Promote {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        skip: Skip,
        /// On a terminal, do not show the diff and ask first
        #[arg(short, long)]
        yes: bool,
        /// Wait for a pull request to be merged, instead of exiting with status 3
        #[arg(long)]
        wait: bool,
    },
    /// Undo a Stage's latest promotions, and keep what others have changed
    Rollback(Rollback),
    /// Record what a Stage already runs, writing nothing outside
    #[command(group = clap::ArgGroup::new("which").args(["freight", "images", "commits"]).required(true).multiple(true))]
    Adopt {
        #[command(flatten)]
        target: Target,
    },
    /// Run a Stage's checks again, or go on with those under way
    Verify {
        /// Its name or, if unambiguous, the end of it
        stage: String,
        /// End the verification that is under way instead
        #[arg(long, conflicts_with = "wait")]
        abort: bool,
        /// Stay until it ends, however long its intervals are
        #[arg(long)]
        wait: bool,
    },
    /// Do everything that is due now, then exit
    Run {
        #[command(flatten)]
        skip: Skip,
        /// Wait for pull requests to be merged, instead of exiting with status 3
        #[arg(long)]
        wait: bool,
        #[command(flatten, next_help_heading = "Collection, with --state git+URL")]
        keeping: Keeping,
    },
    /// Approve Freight for a Stage, or withdraw an approval
    ///
    /// For a Stage with `approvals`, this counts as one of them. For any other, it lets the Freight
    /// skip upstream Stages and soak times.
    Approve(Approve),
    /// Let nothing be promoted to a Stage until it is resumed
    Pause {
        /// Its name or, if unambiguous, the end of it
        stage: String,
        /// Why, for whoever finds it paused
        #[arg(long)]
        reason: String,
    },
    /// Lift a Stage's pause, and any hold on auto-promotion
    Resume {
        /// Its name or, if unambiguous, the end of it
        stage: String,
    },
    /// End a Stage's unfinished promotion, even one that another process is running
    Abort {
        /// Its name or, if unambiguous, the end of it
        stage: String,
    },
    /// Show a Stage's promotions and who did what to it, the newest first
    History {
        /// Its name or, if unambiguous, the end of it
        stage: String,
        /// Also print what the commands of the latest promotion have logged
        #[arg(long)]
        logs: bool,
    },
    /// Keep promoting, and serve the API, webhooks and web pages
    Serve(Box<Serve>),
    /// Keep promoting from the custom resources of a Kubernetes cluster
    Controller(Box<Controller>),
    /// Sign in to a server, and save the token for later commands
    Login(Login),
    /// Make, list and revoke a server's tokens
    #[command(subcommand)]
    Token(TokenCommand),
    /// Show a server's sign-ins, refusals and changes, the newest first
    Audit(Audit),
    /// Create or change resources on a server, from the files of -f
    Apply,
    /// Delete resources that were applied to a server; their history stays
    Delete(Delete),
    /// Save the whole state to a file, even while a server runs on it
    Backup(Backup),
    /// Replace the whole state with a backup's
    Restore(Restore),
    /// List a server's webhook receivers, with their secret URLs
    Webhooks,
    /// List, describe and run steps
    #[command(subcommand)]
    Steps(StepsCommand),
    /// Read or change one value in a file, and no other byte
    #[command(subcommand)]
    Edit(EditCommand),
    /// Set an image in workloads and kustomizations
    SetImage(SetImage),
    /// Fill in ${VAR} from the environment and the git checkout
    Subst(Subst),
    /// Run KRM functions without containers, or be one
    #[command(subcommand)]
    Fn(FnCommand),
    /// Print the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages
    Man {
        /// Such as ~/.local/share/man/man1
        dir: PathBuf,
    },
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum StepsCommand {
    /// List the built-in steps
    List,
    /// Show a step's config and outputs
    Describe { name: String },
    /// Run a YAML list of steps on a folder
    Run {
        file: PathBuf,
        /// The workspace
        #[arg(long, default_value = ".")]
        dir: PathBuf,
    },
    /// Print the reference page
    #[command(hide = true)]
    Reference,
    /// Print the reference page of the functions in expressions
    #[command(hide = true)]
    Functions,
}

#[derive(Args)]
pub(crate) struct Test {
    /// Test files, or folders of them [default: towpath-tests/]
    #[arg(value_name = "FILE|DIR")]
    pub(crate) tests: Vec<PathBuf>,
    /// Save the diffs as they are now, and remove stale ones
    #[arg(long)]
    pub(crate) update: bool,
    /// Also write the results there, as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(crate) junit: Option<PathBuf>,
}

/// For the `NonZero` types, whose own complaint speaks of Rust.
fn positive<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, &'static str> {
    text.parse()
        .map_err(|error: ParseIntError| match error.kind() {
            IntErrorKind::PosOverflow => "it is too large",
            _ => "it must be a whole number, and at least 1",
        })
}
