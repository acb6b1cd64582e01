//! `${VAR}` substitution in the syntax of Flux and bash: text in, text out.
//!
//! In YAML, JSON and HCL a value stays inside the scalar that asks for it, and the result is parsed
//! again before it is returned. A value is never searched for placeholders, and never appears in an
//! error. Time is linear in the input, within the bounds of `limits`.

mod draft;
mod error;
mod expand;
mod glob;
mod hcl;
mod json;
mod limits;
mod scan;
mod spell;
mod syntax;
mod variables;
mod yaml;

use towpath_edit::Format;

pub use error::{Error, Placeholder};
pub use variables::{REVISION_VARIABLES, Variables};

use draft::Draft;
use error::Outcome;
use expand::Expander;

/// What becomes of a placeholder whose variable is not set and that has no default.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unset {
    Refuse,
    /// Leave it for a later pass, along with any `${…}` that belongs to another language.
    Keep,
    Empty,
}

/// Replaces the placeholders in `text`, which is plain text unless it is YAML, JSON or HCL.
pub fn substitute(
    text: &str,
    format: Option<Format>,
    variables: &Variables,
    unset: Unset,
) -> Result<String, Error> {
    // Line by line too, since a `${{` in a comment opens no expression.
    let has_tokens = |text| scan::tokens(text).any(|token| token.is_ours());
    if !has_tokens(text) && !text.split(['\n', '\r']).any(has_tokens) {
        return Ok(text.to_owned());
    }
    let mut expander = Expander::new(variables, unset);
    let result = limits::check_size(text.len(), 0).and_then(|()| match format {
        Some(Format::Yaml) => yaml::substitute(text, &mut expander),
        Some(Format::Json) => json::substitute(text, &mut expander),
        Some(Format::Hcl) => hcl::substitute(text, &mut expander),
        Some(Format::Toml | Format::Env | Format::Properties) | None => plain(text, &mut expander),
    });
    match result {
        Err(fault) => Err(fault.in_text(text)),
        Ok(result) if expander.refused().is_empty() => Ok(result),
        Ok(_) => Err(Error::unset(expander.refused(), text)),
    }
}

fn plain(text: &str, expander: &mut Expander<'_>) -> Outcome<String> {
    let mut draft = Draft::new(text);
    for token in scan::tokens(text).filter(scan::Token::is_ours) {
        if let Some(value) = expander.expand(&text[token.range.clone()], token.range.start)? {
            draft.replace(token.range, value.text)?;
        }
    }
    Ok(draft.applied_to(text))
}
