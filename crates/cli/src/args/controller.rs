use std::net::SocketAddr;

use clap::Args;

#[derive(Args)]
pub(crate) struct Controller {
    /// The address and port for /healthz, /readyz and /metrics, which ask nobody to sign in
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8421")]
    pub(crate) listen: SocketAddr,
    /// See only to the Stages and Warehouses of this shard, instead of those that name none
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) shard: Option<String>,
    /// With --shard: also see to those that name none, and to the work on whole projects
    #[arg(long, requires = "shard")]
    pub(crate) default_shard: bool,
    /// How long after this controller has died or frozen another takes over its work
    #[arg(long, value_name = "SECONDS", default_value = "15", value_parser = clap::value_parser!(u64).range(2..=3600))]
    pub(crate) lease_duration: u64,
    #[command(flatten)]
    pub(crate) reconciling: super::reconciling::Reconciling,
}
