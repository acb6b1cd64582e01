//! A change as `git diff` would print it.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::{EntryKind, Error, FileChange, Mirror, ObjectId};

const CONTEXT: usize = 3;
/// After this, the search for the shortest patch settles for a longer one.
const PATIENCE: Duration = Duration::from_secs(2);

type Side = Option<(EntryKind, ObjectId)>;

impl Mirror {
    /// Content that is not UTF-8 counts as binary, since the result could not hold it exactly.
    pub fn patch(&self, change: &FileChange) -> Result<String, Error> {
        let FileChange { path, old, new } = change;
        let is_file = |kind| matches!(kind, EntryKind::File | EntryKind::Executable);
        match (*old, *new) {
            _ if old == new => Ok(String::new()),
            (Some((from, _)), Some((to, _))) if from != to && !(is_file(from) && is_file(to)) => {
                Ok(self.section(path, *old, None)? + &self.section(path, None, *new)?)
            }
            _ => self.section(path, *old, *new),
        }
    }

    fn section(&self, path: &str, old: Side, new: Side) -> Result<String, Error> {
        let (a, b) = (quote("a/", path), quote("b/", path));
        let mut patch = format!("diff --git {a} {b}\n");
        let mut same_mode = String::new();
        match [old, new].map(|side| side.map(|(kind, _)| kind.mode())) {
            [None, Some(mode)] => patch += &format!("new file mode {mode}\n"),
            [Some(mode), None] => patch += &format!("deleted file mode {mode}\n"),
            [Some(from), Some(to)] if from != to => {
                patch += &format!("old mode {from}\nnew mode {to}\n")
            }
            [mode, _] => same_mode = format!(" {}", mode.unwrap_or_default()),
        }
        let [from, to] =
            [old, new].map(|side| side.map_or("0".repeat(40), |(_, id)| id.to_string()));
        if from == to {
            return Ok(patch);
        }
        let [a, b] =
            [(old, a), (new, b)].map(|(side, name)| side.map_or("/dev/null".to_owned(), |_| name));
        let (Some(before), Some(after)) = (self.text(old)?, self.text(new)?) else {
            // With full ids, `git apply` can take the content from the repository.
            return Ok(patch
                + &format!("index {from}..{to}{same_mode}\nBinary files {a} and {b} differ\n"));
        };
        patch += &format!("index {from:.7}..{to:.7}{same_mode}\n");
        if before != after {
            for (marker, name) in [("---", a), ("+++", b)] {
                let end = if name.contains(' ') { "\t" } else { "" };
                patch += &format!("{marker} {name}{end}\n");
            }
            write_hunks(&mut patch, &before, &after);
        }
        Ok(patch)
    }

    /// `None` for binary content.
    fn text(&self, side: Side) -> Result<Option<String>, Error> {
        Ok(match side {
            None => Some(String::new()),
            Some((EntryKind::Submodule, id)) => Some(format!("Subproject commit {id}\n")),
            Some((_, id)) => String::from_utf8(self.read_blob(id)?)
                .ok()
                .filter(|text| !text.contains('\0')),
        })
    }
}

/// Lines of the old text, and the lines of the new text that replace them.
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

fn edits(old: &[&str], new: &[&str]) -> Vec<Edit> {
    let deadline = Some(Instant::now() + PATIENCE);
    let mut edits: Vec<Edit> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for step in similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline) {
        let old = old_at..old_at + step.old_range().len();
        let new = new_at..new_at + step.new_range().len();
        (old_at, new_at) = (old.end, new.end);
        match edits.last_mut() {
            _ if step.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == old.start => {
                (last.old.end, last.new.end) = (old.end, new.end)
            }
            _ => edits.push(Edit { old, new }),
        }
    }
    edits
}

fn write_hunks(patch: &mut String, before: &str, after: &str) {
    // A carriage return alone does not end a line for git.
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let (mut heading, mut searched) = (String::new(), 0);
    for hunk in edits(&old, &new).chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let lead = first.old.start.min(CONTEXT);
        let trail = (old.len() - last.old.end).min(CONTEXT);
        let old_lines = first.old.start - lead..last.old.end + trail;
        let new_lines = first.new.start - lead..last.new.end + trail;

        let skipped = &old[searched..old_lines.start];
        heading = skipped
            .iter()
            .rev()
            .find_map(|line| as_heading(line))
            .unwrap_or(heading);
        searched = old_lines.start;
        *patch += &format!(
            "@@ -{} +{} @@{heading}\n",
            span(&old_lines),
            span(&new_lines)
        );

        let mut at = old_lines.start;
        for edit in hunk {
            write_lines(patch, ' ', &old[at..edit.old.start]);
            write_lines(patch, '-', &old[edit.old.clone()]);
            write_lines(patch, '+', &new[edit.new.clone()]);
            at = edit.old.end;
        }
        write_lines(patch, ' ', &old[at..old_lines.end]);
    }
}

/// Git heads a hunk with the nearest unindented word above it: in YAML, the top-level key.
fn as_heading(line: &str) -> Option<String> {
    line.starts_with(|first: char| first.is_ascii_alphabetic() || matches!(first, '_' | '$'))
        .then(|| format!(" {}", line[..line.floor_char_boundary(80)].trim_ascii_end()))
}

fn span(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        count => format!("{},{count}", lines.start + 1),
    }
}

fn write_lines(patch: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        patch.push(sign);
        patch.push_str(line);
        if !line.ends_with('\n') {
            patch.push_str("\n\\ No newline at end of file\n");
        }
    }
}

/// As git does with `core.quotePath` off, which leaves letters beyond ASCII readable.
fn quote(prefix: &str, path: &str) -> String {
    let mut escaped = String::new();
    for letter in path.chars() {
        match letter {
            '"' | '\\' | '\t' | '\n' | '\r' => escaped.extend(letter.escape_default()),
            _ if letter.is_ascii_control() => escaped += &format!("\\{:03o}", u32::from(letter)),
            _ => escaped.push(letter),
        }
    }
    if escaped == path {
        format!("{prefix}{path}")
    } else {
        format!("\"{prefix}{escaped}\"")
    }
}
