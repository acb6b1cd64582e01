//! The arguments of `demo` and `init`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser as NonEmpty;

#[derive(Args)]
pub(crate) struct Demo {
    /// A new or empty folder for its files [default: towpath-demo]
    pub(crate) dir: Option<PathBuf>,
    /// Start a server on three services instead, to try the web page
    #[arg(long)]
    pub(crate) serve: bool,
    /// The server's address and port
    #[arg(long, value_name = "ADDRESS", requires = "serve")]
    pub(crate) listen: Option<SocketAddr>,
}

#[derive(Args)]
pub(crate) struct Init {
    /// Only this image, repeatable; also names the image where the files give just a tag
    #[arg(long = "image", value_name = "REPOSITORY", value_parser = NonEmpty::new())]
    pub(crate) images: Vec<String>,
    /// The environments to use, in order [default: all, from dev to prod]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub(crate) stages: Vec<String>,
    /// Overwrite towpath.yaml
    #[arg(long)]
    pub(crate) force: bool,
    /// On a terminal, ask no questions
    #[arg(short, long)]
    pub(crate) yes: bool,
}
