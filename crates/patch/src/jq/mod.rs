//! jq programs, run by jaq.
//!
//! A program sees its document and nothing else: no environment, clock, file or other input.
//! `meter` bounds its steps and its recursion. Nothing bounds the memory or time of a single
//! step, such as repeating a string.

mod compile;
mod convert;
mod meter;
mod update;

use std::fmt;

use jaq_core::{Ctx, Filter, Vars};
use towpath_edit::{Change, Editor, Node, Value};

use crate::Error;
use crate::document::patchable;
use crate::error::Cause;
use crate::limits::Allowance;
use crate::reconcile::{Draft, reconcile};
use meter::{Meter, Metered, isolated};

/// An error can quote a whole document.
const MAX_MESSAGE_CHARS: usize = 300;

/// A compiled jq program.
pub struct Jq {
    filter: Filter<Metered>,
}

impl Jq {
    pub fn compile(program: &str) -> Result<Self, Error> {
        let filter = isolated(|| compile::compile(program).map_err(Cause::JqSyntax))?;
        Ok(Self { filter })
    }

    /// Makes the document hold the program's output. With no output it stays as it is, and more
    /// than one is an error.
    pub fn apply(&self, editor: &mut Editor, document: usize) -> Result<Vec<Change>, Error> {
        let Some(root) = patchable(editor, document)? else {
            return Ok(Vec::new());
        };
        match isolated(|| self.run(&root))? {
            Some(output) => reconcile(editor, document, &root, &Draft::Derived(output)),
            None => Ok(Vec::new()),
        }
    }

    fn run(&self, root: &Node) -> Result<Option<Value>, Cause> {
        let mut size = 0;
        let input = convert::to_jaq(root, &mut size);
        let meter = Meter::new(&self.filter.lut, size);
        let context = Ctx::<Metered>::new(&meter, Vars::new([]));
        let mut outputs = self.filter.id.run((context, input)).map(|output| {
            output.map_err(|exception| match exception.get_err() {
                Ok(error) => Cause::JqFailed(shortened(error.to_string())),
                Err(_) => Cause::JqFailed("it stopped without a result".into()),
            })
        });
        let first = outputs.next().transpose()?;
        if first.is_some() && outputs.next().transpose()?.is_some() {
            return Err(Cause::JqFailed(
                "it gave more than one output, and must give the whole changed document".into(),
            ));
        }
        (first.map(|output| convert::from_jaq(&output, 0, &mut Allowance::default()))).transpose()
    }
}

fn shortened(mut message: String) -> String {
    if let Some((end, _)) = message.char_indices().nth(MAX_MESSAGE_CHARS) {
        message.replace_range(end.., "…");
    }
    message
}

impl fmt::Debug for Jq {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Jq").finish_non_exhaustive()
    }
}
