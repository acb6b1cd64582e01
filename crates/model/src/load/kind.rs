//! The kinds of resource that manifests may hold.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Project,
    ProjectConfig,
    ClusterConfig,
    Warehouse,
    Freight,
    Stage,
    PromotionTask,
    ClusterPromotionTask,
    PromotionTemplate,
    ClusterPromotionTemplate,
    AnalysisTemplate,
    ClusterAnalysisTemplate,
    Pipeline,
    CustomStep,
    MessageChannel,
    ClusterMessageChannel,
    EventRouter,
    Secret,
    ConfigMap,
}

impl Kind {
    pub(super) const ALL: [Self; 19] = [
        Self::Project,
        Self::ProjectConfig,
        Self::ClusterConfig,
        Self::Warehouse,
        Self::Freight,
        Self::Stage,
        Self::PromotionTask,
        Self::ClusterPromotionTask,
        Self::PromotionTemplate,
        Self::ClusterPromotionTemplate,
        Self::AnalysisTemplate,
        Self::ClusterAnalysisTemplate,
        Self::Pipeline,
        Self::CustomStep,
        Self::MessageChannel,
        Self::ClusterMessageChannel,
        Self::EventRouter,
        Self::Secret,
        Self::ConfigMap,
    ];

    pub(super) fn is_core(self) -> bool {
        matches!(self, Self::Secret | Self::ConfigMap)
    }

    pub(super) fn is_analysis(self) -> bool {
        matches!(self, Self::AnalysisTemplate | Self::ClusterAnalysisTemplate)
    }

    pub(super) fn is_for_messages(self) -> bool {
        matches!(
            self,
            Self::MessageChannel | Self::ClusterMessageChannel | Self::EventRouter
        )
    }

    pub(super) fn is_ours_alone(self) -> bool {
        matches!(
            self,
            Self::Pipeline
                | Self::CustomStep
                | Self::PromotionTemplate
                | Self::ClusterPromotionTemplate
        )
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
