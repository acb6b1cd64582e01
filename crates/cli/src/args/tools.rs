//! The stand-alone tools, which need no manifests or state.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use towpath_edit::{Format, Path};
use towpath_patch::{ImageField, Selector};

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum EditCommand {
    /// Print the values at a path
    Get {
        /// The file, or - for standard input
        file: PathBuf,
        /// Such as `image.tag` or `containers[0].image`
        #[arg(value_parser = Path::parse)]
        path: Path,
        #[command(flatten)]
        documents: Documents,
    },
    /// Set the values at a path
    Set {
        /// The file, or - to filter standard input
        file: PathBuf,
        /// Such as `image.tag` or `containers[0].image`
        #[arg(value_parser = Path::parse)]
        path: Path,
        /// Text, a number, true, false, null, or a JSON object or list
        #[arg(allow_negative_numbers = true)]
        value: String,
        /// Add the path if it is missing
        #[arg(long)]
        create: bool,
        /// Write the value as a string, whatever it looks like
        #[arg(long)]
        string: bool,
        #[command(flatten)]
        documents: Documents,
        #[command(flatten)]
        preview: Preview,
    },
    /// Remove the values at a path
    Delete {
        /// The file, or - to filter standard input
        file: PathBuf,
        /// Such as `image.tag` or `containers[0].image`
        #[arg(value_parser = Path::parse)]
        path: Path,
        #[command(flatten)]
        documents: Documents,
        #[command(flatten)]
        preview: Preview,
    },
}

#[derive(Args)]
pub(crate) struct SetImage {
    /// NAME=REF, where REF is [REPOSITORY][:TAG][@DIGEST]; or just NAME:TAG
    #[arg(value_name = "NAME=REF")]
    pub(crate) image: String,
    /// Files, and folders with YAML and JSON files [default: filter standard input]
    #[arg(value_name = "FILE|DIR")]
    pub(crate) targets: Vec<PathBuf>,
    /// A further place to look, repeatable
    #[arg(long = "path", value_name = "PATH", value_parser = ImageField::parse)]
    pub(crate) paths: Vec<ImageField>,
    /// Look under every key called `image`
    #[arg(long)]
    pub(crate) anywhere: bool,
    /// Files under the folders to leave alone, repeatable
    #[arg(long, value_name = "GLOB")]
    pub(crate) exclude: Vec<String>,
    #[command(flatten)]
    pub(crate) documents: Documents,
    #[command(flatten)]
    pub(crate) preview: Preview,
}

#[derive(Args)]
pub(crate) struct Subst {
    /// Files to change in place [default: filter standard input]
    #[arg(value_name = "FILE")]
    pub(crate) targets: Vec<PathBuf>,
    /// yaml, json, hcl and so on [default: by the file's name, else plain text]
    #[arg(long)]
    pub(crate) format: Option<Format>,
    /// What an unset variable with no default does
    #[arg(long, default_value = "refuse")]
    pub(crate) unset: WhenUnset,
    #[command(flatten)]
    pub(crate) preview: Preview,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum WhenUnset {
    Refuse,
    Keep,
    Empty,
}

#[derive(Args)]
pub(crate) struct Documents {
    /// Only this document, counting from 0 [default: all that have the path]
    #[arg(long, value_name = "N")]
    pub(crate) doc: Option<usize>,
    /// Only documents that match, as in kind=Deployment,name=web
    #[arg(long, value_name = "KEY=VALUE,...")]
    pub(crate) select: Option<Selector>,
    /// Matching nothing is no error
    #[arg(long)]
    pub(crate) optional: bool,
    /// yaml, json, toml, hcl, env or properties [default: by the file's name]
    #[arg(long)]
    pub(crate) format: Option<Format>,
}

#[derive(Args)]
pub(crate) struct Preview {
    /// Print the diff, and change nothing
    #[arg(long)]
    pub(crate) diff: bool,
    /// Exit with 1 if anything would change, and change nothing
    #[arg(long)]
    pub(crate) check: bool,
}

impl Preview {
    /// Whether nothing is to be written.
    pub(crate) fn is_on(&self) -> bool {
        self.diff || self.check
    }
}
