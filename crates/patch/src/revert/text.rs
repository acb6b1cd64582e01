//! Undoing a change on text alone. Unlike git's merge, changes that only touch do not clash.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Versions;

/// Each try at restoring a spelling parses the document.
const MOST_RESPELLINGS: usize = 200;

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
    let Versions {
        before,
        after,
        current,
    } = texts.map(|text| split(text, grain));
    let undoing = hunks(&after, &before);
    let mut edits: Vec<_> = undoing
        .iter()
        .map(|it| (it.old.clone(), &before[it.new.clone()]))
        .collect();
    let mut clashes = Vec::new();
    for later in hunks(&after, &current) {
        let edit = (later.old.clone(), &current[later.new.clone()]);
        let near = &undoing[undoing.partition_point(|it| it.old.end < later.old.start)..];
        let mut near = near.iter().take_while(|it| it.old.start <= later.old.end);
        if near
            .clone()
            .any(|it| (it.old.clone(), &before[it.new.clone()]) == edit)
        {
            continue;
        }
        if near.any(|it| it.old.start < later.old.end && later.old.start < it.old.end) {
            clashes.push(later.new.start);
        } else {
            edits.push(edit);
        }
    }
    edits.sort_by_key(|(old, _)| (old.start, old.end));
    (apply(&after, edits), clashes)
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
    for line in candidates.chunk_by(share_a_line).take(MOST_RESPELLINGS) {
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
