use ignore::gitignore::Gitignore;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::workspace::{Dir, Node, Place, Workspace, ignore_rules};

/// Copies a file, or what a folder holds, over what is already there. Executable bits and
/// symbolic links are kept, and `.git` is left out.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Copy {
    /// The file or folder to copy. If this itself is a link, it is followed.
    in_path: String,
    /// What the copy is called.
    out_path: String,
    /// What to leave out, in `.gitignore` syntax.
    ignore: Option<String>,
}

pub(super) fn run(config: Copy, cx: &mut Context<'_>) -> Outcome {
    let workspace = &mut *cx.workspace;
    let (from, to) = (
        workspace.locate(&config.in_path)?,
        workspace.locate(&config.out_path)?,
    );
    let node = workspace.require(&from)?;
    let folder = if matches!(node, Node::Dir(_)) {
        from.clone()
    } else {
        from.parent()
    };
    let rules = ignore_rules(
        &folder.to_path(),
        config.ignore.as_deref().unwrap_or_default(),
    );
    if from == folder || !rules.matched(from.to_path(), false).is_ignore() {
        merge(workspace, node, &from, &to, &rules)?;
    }
    Ok(Done::default())
}

fn merge(
    workspace: &mut Workspace,
    node: Node,
    from: &Place,
    to: &Place,
    rules: &Gitignore,
) -> Result<(), Halt> {
    to.check_depth()?;
    let existing = workspace.get(to)?;
    let is_folder = matches!(existing, Some(Node::Dir(_)));
    match node {
        Node::Dir(_) if matches!(existing, Some(Node::File { .. })) => Err(Halt::inside(format!(
            "cannot copy the folder {from} over the file {to}"
        ))),
        Node::Dir(dir) if is_folder || !rules.is_empty() => {
            if !is_folder {
                workspace.put(to, Some(Node::Dir(Dir::default())))?;
            }
            for (name, node) in dir.entries()?.iter() {
                let from = from.child(name);
                if !rules
                    .matched(from.to_path(), matches!(node, Node::Dir(_)))
                    .is_ignore()
                {
                    merge(workspace, node.clone(), &from, &to.child(name), rules)?;
                }
            }
            Ok(())
        }
        _ if is_folder => Err(Halt::inside(format!(
            "cannot copy the file {from} over the folder {to}"
        ))),
        node => Ok(workspace.put(to, Some(node))?),
    }
}
