//! The commands that only read manifests, and the kinds that those hold.

use clap::{Subcommand, ValueEnum};
use towpath_engine::Kind;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum ManifestCommand {
    /// Check manifests, offline
    Validate {
        /// Refuse warnings too
        #[arg(long)]
        strict: bool,
    },
    /// Print the Warehouses, Stages and policies that Pipelines generate
    Expand {
        /// By default, all
        pipeline: Option<String>,
    },
    /// Print a JSON Schema of the manifests, step configs included, for editors
    Schema {
        /// Print the CustomResourceDefinitions instead, for kubectl
        #[arg(long)]
        crds: bool,
    },
    /// List the promotion templates and their parameters, or print a built-in one
    Templates {
        /// The built-in template to print, as a manifest
        name: Option<String>,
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
    #[value(aliases = ["promotiontemplates", "template", "templates"])]
    PromotionTemplate,
    #[value(alias = "clusterpromotiontemplates")]
    ClusterPromotionTemplate,
    #[value(alias = "analysistemplates")]
    AnalysisTemplate,
    #[value(alias = "clusteranalysistemplates")]
    ClusterAnalysisTemplate,
    #[value(alias = "verifications")]
    Verification,
    #[value(alias = "pipelines")]
    Pipeline,
    #[value(alias = "previews")]
    Preview,
    #[value(alias = "customsteps")]
    CustomStep,
    #[value(aliases = ["messagechannels", "channel", "channels"])]
    MessageChannel,
    #[value(alias = "clustermessagechannels")]
    ClusterMessageChannel,
    #[value(aliases = ["eventrouters", "router", "routers"])]
    EventRouter,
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
            KindName::PromotionTemplate => Self::PromotionTemplate,
            KindName::ClusterPromotionTemplate => Self::ClusterPromotionTemplate,
            KindName::AnalysisTemplate => Self::AnalysisTemplate,
            KindName::ClusterAnalysisTemplate => Self::ClusterAnalysisTemplate,
            KindName::Verification => Self::Verification,
            KindName::Pipeline => Self::Pipeline,
            KindName::CustomStep => Self::CustomStep,
            KindName::Preview => Self::Preview,
            KindName::MessageChannel => Self::MessageChannel,
            KindName::ClusterMessageChannel => Self::ClusterMessageChannel,
            KindName::EventRouter => Self::EventRouter,
            KindName::ConfigMap => Self::ConfigMap,
            KindName::Secret => Self::Secret,
        }
    }
}
