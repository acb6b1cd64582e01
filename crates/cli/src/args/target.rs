//! The arguments that name a Stage, and Freight for it.

use clap::Args;
use clap::builder::NonEmptyStringValueParser as NonEmpty;
use towpath_engine::Request;
use towpath_model::decide::Wanted;

#[derive(Args)]
pub(crate) struct Target {
    /// Its name or, if unambiguous, the end of it
    stage: String,
    /// A name, alias, tag, version or commit prefix; plan and promote otherwise take the newest available
    #[arg(long, value_parser = NonEmpty::new())]
    freight: Option<String>,
    /// Name a build directly, as REPOSITORY:TAG or REPOSITORY@DIGEST
    #[arg(long = "image", value_name = "REF", value_parser = NonEmpty::new())]
    images: Vec<String>,
    /// Name a commit directly
    #[arg(long = "commit", value_name = "SHA", value_parser = NonEmpty::new())]
    commits: Vec<String>,
    /// Which of the Stage's Warehouses to take Freight from
    #[arg(long, value_name = "NAME")]
    warehouse: Option<String>,
}

#[derive(Args, Default)]
pub(crate) struct Skip {
    /// Leave out the steps with this name or alias, repeatable
    #[arg(long = "skip-step", value_name = "NAME")]
    pub(crate) steps: Vec<String>,
}

impl Target {
    pub(crate) fn into_request(self, skip: Skip) -> Request {
        let Self {
            stage,
            freight,
            images,
            commits,
            warehouse,
        } = self;
        Request {
            stage,
            wanted: Wanted {
                freight,
                images,
                commits,
            },
            warehouse,
            skip_steps: skip.steps,
            expected_plan: None,
        }
    }
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("which").args(["freight", "images", "commits"]).required(true).multiple(true))]
pub(crate) struct Approve {
    #[command(flatten)]
    pub(crate) target: Target,
    /// Also consent to skipping upstream Stages, which takes as many people as `approvals`
    #[arg(long, group = "how")]
    pub(crate) skip_upstream: bool,
    /// Take your approval back
    #[arg(long, group = "how")]
    pub(crate) withdraw: bool,
    /// Take everyone's approval back
    #[arg(long, group = "how")]
    pub(crate) withdraw_all: bool,
}
