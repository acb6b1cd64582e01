use clap::Args;
use clap::builder::NonEmptyStringValueParser as NonEmpty;

use super::Skip;

#[derive(Args)]
pub(crate) struct Rollback {
    /// Its name or, if unambiguous, the end of it
    pub(crate) stage: String,
    /// Freight that the Stage has run, by any name [default: the one before]
    #[arg(long, value_name = "FREIGHT", value_parser = NonEmpty::new())]
    pub(crate) to: Option<String>,
    /// Only show the diff
    #[arg(long)]
    pub(crate) plan: bool,
    /// Restore values even where someone has changed them since
    #[arg(long)]
    pub(crate) force: bool,
    /// Why, for the commit and for history
    #[arg(long, value_name = "TEXT")]
    pub(crate) reason: Option<String>,
    /// Whose Freight to roll back [default: that of the latest promotion]
    #[arg(long, value_name = "NAME")]
    pub(crate) warehouse: Option<String>,
    #[command(flatten)]
    pub(crate) skip: Skip,
    /// Wait for its pull request and its verification
    #[arg(long, conflicts_with = "plan")]
    pub(crate) wait: bool,
    /// On a terminal, do not show the diff and ask first
    #[arg(short, long)]
    pub(crate) yes: bool,
}
