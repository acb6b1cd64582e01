//! HCL, which has a `${…}` of its own. A placeholder stands in a string or a heredoc, or bare as a
//! value, and what it writes is never read as an interpolation.

mod outline;

use std::ops::Range;

use towpath_edit::Format;
use towpath_edit::escapes::{self, is_printable, without_templates};

use self::outline::{Context, Outline, is_space, outline};
use crate::Variables;
use crate::draft::Draft;
use crate::error::{Cause, Outcome};
use crate::expand::Expander;
use crate::limits::check_size;
use crate::spell::{self, Typed, indent_cost, indent_lines, retype};
use crate::syntax::split_name;

/// Two ways to write one value. The second reads the same whatever stands around it.
struct Spelling {
    range: Range<usize>,
    natural: String,
    guarded: Option<String>,
}

pub(crate) fn substitute(text: &str, expander: &mut Expander<'_>) -> Outcome<String> {
    let variables = expander.variables;
    let before = outline(text, &|source| is_placeholder(source, variables))?;
    if before.sites.is_empty() {
        return Ok(text.to_owned());
    }
    let mut masks = Draft::new(text);
    for (range, context) in &before.sites {
        masks.replace(range.clone(), mask(&text[range.clone()], *context))?;
    }
    let masked = masks.applied_to(text);
    towpath_edit::read(Format::Hcl, &masked)?;

    let spellings = spell_all(text, &before, expander)?;
    let attempt = |is_guarded: bool| {
        let mut draft = Draft::new(text);
        for spelling in &spellings {
            let guarded = spelling.guarded.as_ref().filter(|_| is_guarded);
            draft.replace(
                spelling.range.clone(),
                guarded.unwrap_or(&spelling.natural).clone(),
            )?;
        }
        verify(&before, &draft, &masked).map(|()| draft.applied_to(text))
    };
    // Several values and the text between them may together spell the line that ends a heredoc.
    attempt(false).or_else(|_| attempt(true))
}

/// Terraform's names are in lower case by convention, so those are ours only if set and bare.
fn is_placeholder(source: &str, variables: &Variables) -> bool {
    let (name, after) = split_name(source);
    if name.contains(|c: char| c.is_ascii_lowercase()) {
        after.starts_with('}') && variables.contains(name)
    } else {
        !name.is_empty() && after.starts_with(|next| "}:-=+?#%/^,".contains(next))
    }
}

/// Different placeholders get different masks, as the parser refuses a key that appears twice.
fn mask(source: &str, context: Context) -> String {
    let inert = source.replace(['$', '{', '}', '"', '\\'], ".");
    match context {
        Context::Bare => format!("\"{}\"", &inert[1..inert.len() - 1]),
        _ => inert,
    }
}

fn spell_all(text: &str, outline: &Outline, expander: &mut Expander<'_>) -> Outcome<Vec<Spelling>> {
    let line_end = spell::line_end(text);
    let (mut spellings, mut written) = (Vec::new(), 0);
    for (range, context) in outline.sites.iter().cloned() {
        let Some(value) = expander.expand(&text[range.clone()], range.start)? else {
            continue;
        };
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let fuses = fuses(before, &value.text, after);
        let (natural, guarded) = match context {
            Context::Bare => match retype(value, escape) {
                Typed::String(text) => (format!("\"{}\"", escape(&text)), None),
                Typed::Json(json) => (json, None),
            },
            Context::Quoted if fuses && value.text.is_empty() => (interpolation(""), None),
            Context::Quoted if fuses => (escape_sigils(&value.text), None),
            Context::Quoted => (escape(&value.text), None),
            Context::Heredoc(index) => {
                let indent = outline.indents[index];
                let cost = indent_cost(&value.text, indent.unwrap_or(0));
                expander
                    .budget
                    .spend(cost)
                    .map_err(|cause| cause.at(range.start))?;
                if fuses || !fits_heredoc(before, &value.text, after, indent.is_some()) {
                    (interpolation(&value.text), None)
                } else {
                    let lines = without_templates(&value.text);
                    let ends_line = after.starts_with(['\r', '\n']);
                    let natural = indent_lines(&lines, line_end, indent.unwrap_or(0), ends_line);
                    (natural, Some(interpolation(&value.text)))
                }
            }
        };
        written += natural.len();
        check_size(written, range.start)?;
        spellings.push(Spelling {
            range,
            natural,
            guarded,
        });
    }
    Ok(spellings)
}

/// Whether a `$` or a `%` might join up with what follows it, across an end of `value`.
fn fuses(before: &str, value: &str, after: &str) -> bool {
    let meets =
        |left: &str, right: &str| left.ends_with(['$', '%']) && right.starts_with(['$', '%', '{']);
    meets(before, if value.is_empty() { after } else { value })
        || meets(value, after)
        || has_doubled_sigil(value)
}

/// Readers disagree on `$$${`.
fn has_doubled_sigil(text: &str) -> bool {
    text.contains("$${") || text.contains("%%{")
}

/// A heredoc has no escapes, and one that `strips` indentation treats blanks at the start of a line
/// as its own.
fn fits_heredoc(before: &str, value: &str, after: &str, strips: bool) -> bool {
    let is_solid = |text: &str| text.starts_with(|first: char| !first.is_whitespace());
    let is_blanks = |line: &str| !line.is_empty() && line.trim().is_empty();
    let starts_line = before.trim_end_matches(is_space).ends_with('\n');
    let keeps_indentation = (!starts_line || is_solid(value))
        && !value.split('\n').skip(1).any(is_blanks)
        && (!value.ends_with('\n') || after.starts_with(['\r', '\n']));
    value
        .chars()
        .all(|c| is_printable(c) || matches!(c, '\n' | '\t'))
        && (!strips || keeps_indentation)
}

/// The inside of a quoted string.
fn escape(text: &str) -> String {
    if has_doubled_sigil(text) {
        escape_sigils(text)
    } else {
        without_templates(&escapes::escape(text))
    }
}

fn escape_sigils(text: &str) -> String {
    escapes::escape(text)
        .replace('$', "\\u0024")
        .replace('%', "\\u0025")
        .replace('{', "\\u007B")
}

fn interpolation(text: &str) -> String {
    format!("${{\"{}\"}}", escape(text))
}

/// The result must parse, and every string, heredoc and interpolation must start and end where it did.
fn verify(before: &Outline, draft: &Draft, masked: &str) -> Outcome<()> {
    let result = draft.applied_to(masked);
    let unverified = |offset| Cause::Unverified.at(draft.origins()(offset));
    let after = outline(&result, &|_| false).map_err(|_| unverified(0))?;
    // A value that ends its heredoc and opens another would leave the other borders in place.
    if after.indents.len() != before.indents.len() {
        return Err(unverified(0));
    }
    let in_site = |offset: usize| {
        let index = before
            .sites
            .partition_point(|(range, _)| range.end <= offset);
        before
            .sites
            .get(index)
            .is_some_and(|(range, _)| range.contains(&offset))
    };
    let mut borders = after
        .borders
        .into_iter()
        .map(draft.origins())
        .filter(|&offset| !in_site(offset));
    for &border in &before.borders {
        if borders.next() != Some(border) {
            return Err(Cause::Unverified.at(border));
        }
    }
    match (borders.next(), towpath_edit::read(Format::Hcl, &result)) {
        (Some(extra), _) => Err(Cause::Unverified.at(extra)),
        (_, Err(error)) if error.to_string().contains("more than once") => {
            Err(Cause::DuplicateKey.at(draft.origins()(error.offset().unwrap_or(0))))
        }
        (_, Err(error)) => Err(unverified(error.offset().unwrap_or(0))),
        _ => Ok(()),
    }
}
