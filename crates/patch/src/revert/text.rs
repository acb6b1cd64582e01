//! Undoing a change on text alone. Unlike git's merge, changes that only touch do not clash.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Versions;

/// Each try at a part of a change parses the document.
const MOST_TRIES: usize = 100;

#[derive(Clone, Copy)]
pub(super) enum Grain {
    Lines,
    Words,
}

/// Pieces of one text, and those of another that stand in their place.
#[derive(Clone)]
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// The merged text, and the pieces of `current` where a later change has been overruled.
pub(super) fn merge(texts: Versions<&str>, grain: Grain) -> (String, Vec<usize>) {
    let pieces = texts.map(|text| split(text, grain));
    let later = hunks(&pieces.after, &pieces.current);
    combine(&pieces, &hunks(&pieces.after, &pieces.before), &later)
}

/// Undoes those lines that can be undone alone, for as long as the text `is_sound`.
pub(super) fn merge_in_part(texts: Versions<&str>, is_sound: impl Fn(&str) -> bool) -> String {
    let pieces = texts.map(|text| split(text, Grain::Lines));
    let later = hunks(&pieces.after, &pieces.current);
    let (mut accepted, mut moved) = (Vec::new(), Vec::new());
    for hunk in hunks(&pieces.after, &pieces.before)
        .into_iter()
        .take(MOST_TRIES)
    {
        accepted.push(hunk);
        let (text, clashes) = combine(&pieces, &accepted, &later);
        if !clashes.is_empty() || !is_sound(&text) {
            moved.extend(
                accepted
                    .pop()
                    .filter(|it| it.old.len() == 1 && it.new.len() == 1),
            );
        }
    }
    // A line that was not where the change left it may be elsewhere.
    let merged = combine(&pieces, &accepted, &later).0;
    let mut lines = split(&merged, Grain::Lines);
    for Hunk { old, new } in moved {
        let (left, wanted) = (pieces.after[old.start], pieces.before[new.start]);
        if let Some(at) = lines.iter().position(|line| *line == left) {
            lines[at] = wanted;
            if !is_sound(&lines.concat()) {
                lines[at] = left;
            }
        }
    }
    lines.concat()
}

/// Both lists of hunks start from `after`. Where they overlap, `undoing` wins.
fn combine(pieces: &Versions<Vec<&str>>, undoing: &[Hunk], later: &[Hunk]) -> (String, Vec<usize>) {
    let undo = |hunk: &Hunk| (hunk.old.clone(), &pieces.before[hunk.new.clone()]);
    let (mut edits, mut clashes): (Vec<_>, _) = (undoing.iter().map(undo).collect(), Vec::new());
    for later in later {
        let edit = (later.old.clone(), &pieces.current[later.new.clone()]);
        let near = &undoing[undoing.partition_point(|it| it.old.end < later.old.start)..];
        let mut near = near.iter().take_while(|it| it.old.start <= later.old.end);
        if near.clone().any(|it| undo(it) == edit) {
            continue;
        }
        if near.any(|it| it.old.start < later.old.end && later.old.start < it.old.end) {
            clashes.push(later.new.start);
        } else {
            edits.push(edit);
        }
    }
    edits.sort_by_key(|(old, _)| (old.start, old.end));
    (apply(&pieces.after, edits), clashes)
}

/// Gives the values that an editor has put back in `current` their spelling from `before`, as far
/// as the text `keeps_values`.
pub(super) fn respell(texts: Versions<&str>, keeps_values: impl Fn(&str) -> bool) -> String {
    let Versions {
        before,
        after,
        current,
    } = texts.map(|text| split(text, Grain::Words));
    let changed = hunks(&after, &before);
    let is_respelling = |hunk: &Hunk| {
        let next = changed.get(changed.partition_point(|it| it.new.end <= hunk.new.start));
        hunk.old.len() == hunk.new.len() && next.is_some_and(|it| it.new.start < hunk.new.end)
    };
    let candidates: Vec<_> = hunks(&current, &before)
        .into_iter()
        .filter(is_respelling)
        .collect();
    let with = |hunks: &[Hunk]| {
        apply(
            &current,
            hunks
                .iter()
                .map(|it| (it.old.clone(), &before[it.new.clone()])),
        )
    };
    let all = with(&candidates);
    if keeps_values(&all) {
        return all;
    }
    // The two quotes around several words only work together.
    let share_a_line = |a: &Hunk, b: &Hunk| !current[a.old.end..b.old.start].contains(&"\n");
    let mut accepted = Vec::new();
    for line in candidates.chunk_by(share_a_line).take(MOST_TRIES) {
        let tried = [&accepted, line].concat();
        if keeps_values(&with(&tried)) {
            accepted = tried;
        }
    }
    with(&accepted)
}

fn split(text: &str, grain: Grain) -> Vec<&str> {
    let Grain::Words = grain else {
        return text.split_inclusive('\n').collect();
    };
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices([' ', '\t', '\r', '\n', ',', '=', '{', '}', '[', ']']) {
        pieces.extend([&text[start..at], mark]);
        start = at + mark.len();
    }
    pieces.push(&text[start..]);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// In order. Pieces that are replaced one for one are a hunk each, so that each clashes alone.
fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for run in capture_diff_slices(Algorithm::Myers, old, new) {
        let (old, new) = (run.old_range(), run.new_range());
        match run {
            DiffOp::Equal { .. } => {}
            _ if old.len() == new.len() => hunks.extend(old.zip(new).map(|(old, new)| Hunk {
                old: old..old + 1,
                new: new..new + 1,
            })),
            _ => hunks.push(Hunk { old, new }),
        }
    }
    hunks
}

/// `edits` are in order.
fn apply<'a>(
    pieces: &[&str],
    edits: impl IntoIterator<Item = (Range<usize>, &'a [&'a str])>,
) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (old, new) in edits {
        text.extend(
            pieces
                .get(copied..old.start)
                .unwrap_or_default()
                .iter()
                .copied(),
        );
        text.extend(new.iter().copied());
        copied = copied.max(old.end);
    }
    text.extend(pieces[copied..].iter().copied());
    text
}
