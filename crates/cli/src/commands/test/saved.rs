//! The text of a saved diff, and how two of them differ.

use similar::{ChangeTag, TextDiff};
use towpath_engine::Planned;
use towpath_model::StepStatus;
use towpath_net::mask_url_passwords;

pub(super) const SAVED: &str = "saved";
pub(super) const NOW: &str = "now";
const CONTEXT: usize = 3;

/// Starts with a comment line, whatever the plan.
pub(super) fn text(planned: &Planned) -> String {
    let mut text = String::new();
    for push in &planned.pushes {
        let branch = if push.base.is_some() {
            "branch"
        } else {
            "new branch"
        };
        text += &format!("# Push to {branch} {} of {}\n", push.branch, push.repo_url);
        text += &format!("# {}\n", push.message);
        text.extend(push.files.iter().flat_map(|file| without_ids(&file.diff)));
    }
    if planned.pushes.is_empty() {
        text += "# Nothing is pushed\n";
    }
    for step in planned.steps.iter().filter(|step| step.push.is_none()) {
        let reason = match step.status {
            StepStatus::Described if step.uses != "git-push" => "it writes outside",
            StepStatus::Deferred => "it needs what only the promotion will know",
            _ => continue,
        };
        text += &format!("# Not run, as {reason}: {}\n", step.uses);
    }
    text
}

/// A file's ids change with any line of it. Only for a binary file are they all there is to see.
fn without_ids(diff: &str) -> impl Iterator<Item = &str> {
    let is_binary = diff.contains("\nBinary files ");
    (diff.split_inclusive('\n')).filter(move |line| is_binary || !line.starts_with("index "))
}

/// The lines that differ, each marked in a margin, since `+` and `-` are taken.
pub(super) fn mismatch(saved: &str, now: &str) -> Option<String> {
    let saved = saved.trim_start_matches('\u{feff}');
    // Where git has converted the whole file, its line ends say nothing of the diff's.
    let is_converted = saved
        .split('\n')
        .next()
        .is_some_and(|it| it.ends_with('\r'));
    let [saved, now] = [saved, now].map(|text| match is_converted {
        true => text.replace("\r\n", "\n"),
        false => text.to_owned(),
    });
    if saved == now {
        return None;
    }
    let [saved, now] = [&saved, &now].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let diff = TextDiff::from_slices(&saved, &now);
    let mut shown = String::new();
    let mut show = |margin: &str, line: &str| {
        shown += &format!(
            "{margin:>5} | {}\n",
            line.strip_suffix('\n').unwrap_or(line)
        );
    };
    let mut end = 0;
    for group in diff.grouped_ops(CONTEXT) {
        let start = group.first().map_or(0, |op| op.new_range().start);
        let skipped = &now[end..start];
        end = group.last().map_or(end, |op| op.new_range().end);
        if let Some(file) = skipped.iter().rfind(|it| it.starts_with("diff --git ")) {
            show("", file);
        }
        if !skipped.is_empty() {
            show("", "...");
        }
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let margin = match change.tag() {
                ChangeTag::Equal => "",
                ChangeTag::Delete => SAVED,
                ChangeTag::Insert => NOW,
            };
            show(margin, change.value());
        }
    }
    Some(mask_url_passwords(&shown))
}
