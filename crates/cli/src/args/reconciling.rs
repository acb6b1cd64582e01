use std::num::NonZeroUsize;

use clap::Args;

// What `serve` and `controller` share.
#[derive(Args)]
pub(crate) struct Reconciling {
    /// How many automatic promotions and checks may run at once
    #[arg(long, value_name = "N", default_value = "16", value_parser = super::positive::<NonZeroUsize>)]
    pub(crate) workers: NonZeroUsize,
    /// How long work under way may take to end after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value = "25")]
    pub(crate) grace: u64,
    #[command(flatten)]
    pub(crate) keeping: super::upkeep::Keeping,
    #[command(flatten)]
    pub(crate) tenancy: super::tenancy::TenancyFlags,
    #[command(flatten)]
    pub(crate) telemetry: super::telemetry::Telemetry,
}
