//! The commands that only read manifests, and the kinds that those hold.

use clap::{Subcommand, ValueEnum};
use towpath_engine::Kind;

#[derive(Subcommand)]
pub(crate) enum ManifestCommand {
    /// Check manifests, offline
    Validate {
        /// Refuse warnings too
        #[arg(long)]
        strict: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "lower")]
pub(crate) enum KindName {
    #[value(alias = "freights")]
    Freight,
    #[value(alias = "stages")]
    Stage,
    #[value(alias = "warehouses")]
    Warehouse,
    #[value(alias = "promotions")]
    Promotion,
    #[value(alias = "projects")]
    Project,
    #[value(alias = "projectconfigs")]
    ProjectConfig,
    #[value(aliases = ["promotiontasks", "task", "tasks"])]
    PromotionTask,
    #[value(alias = "clusterpromotiontasks")]
    ClusterPromotionTask,
    #[value(alias = "configmaps")]
    ConfigMap,
    #[value(alias = "secrets")]
    Secret,
}

impl From<KindName> for Kind {
    fn from(name: KindName) -> Self {
        match name {
            KindName::Freight => Self::Freight,
            KindName::Stage => Self::Stage,
            KindName::Warehouse => Self::Warehouse,
            KindName::Promotion => Self::Promotion,
            KindName::Project => Self::Project,
            KindName::ProjectConfig => Self::ProjectConfig,
            KindName::PromotionTask => Self::PromotionTask,
            KindName::ClusterPromotionTask => Self::ClusterPromotionTask,
            KindName::ConfigMap => Self::ConfigMap,
            KindName::Secret => Self::Secret,
        }
    }
}
