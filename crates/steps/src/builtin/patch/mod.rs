//! The `patch` step: edits files, or promotes them from one tree to another.

mod config;
mod editing;
mod promotion;
mod summary;

use self::config::Config;
use self::summary::Summary;
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::workspace::{Exclusions, Place};

/// What one entry of `patches` works within.
struct Trees<'a> {
    source: &'a Place,
    target: &'a Place,
    exclusions: Exclusions,
}

pub(super) fn run(config: Config, cx: &mut Context<'_>) -> Outcome {
    if config.patches.is_empty() {
        return Err(Halt::failed("`patches` is empty"));
    }
    let target = cx.workspace.locate(config.path.as_deref().unwrap_or("."))?;
    let source = config
        .source
        .map(|path| cx.workspace.locate(&path))
        .transpose()?
        .unwrap_or(target.clone());
    [&source, &target]
        .into_iter()
        .try_for_each(|tree| cx.workspace.folder(tree).map(drop))?;

    let mut summary = Summary::new(target.clone());
    for (index, patch) in config.patches.iter().enumerate() {
        let trees = Trees {
            source: &source,
            target: &target,
            exclusions: Exclusions::parse(&patch.exclude)?,
        };
        let result = patch
            .check()
            .and_then(|()| match patch.source_files.is_empty() {
                true => editing::apply(patch, &trees, cx, &mut summary),
                false => promotion::apply(patch, &trees, cx.workspace, &mut summary),
            });
        result.map_err(|halt| halt.within(format!("patches[{index}]")))?;
    }
    Ok(Done::saying(summary.headline()).output("commitMessage", summary.message().into()))
}
