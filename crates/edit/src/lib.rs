//! Paths and lossless editors: text in, text out.
//!
//! An edit replaces the bytes of its target and no others. The edited document is then parsed
//! again, and the edit is refused unless it holds exactly what was intended.
//!
//! [`Path`], [`Node`], [`Value`] and [`Change`], and the rules for resolving a path, know nothing
//! of any format. Each format has a module of its own, and all but YAML share the editor in `spans`.

mod change;
mod editor;
mod error;
pub mod escapes;
mod flat;
mod format;
mod hcl;
mod json;
pub mod kustomization;
mod limits;
mod lines;
mod node;
mod path;
mod resolve;
mod spans;
mod toml;
mod value;
pub mod yaml;

pub use change::{Change, Missing, Splice};
pub use editor::{Editor, read};
pub use error::Error;
pub use format::{Format, UnknownFormat};
pub use node::{Data, Entry, Node};
pub use path::{Path, PathError};
pub use value::Value;
