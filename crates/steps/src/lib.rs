//! The step runner, the workspace and the built-in steps.
//!
//! One runner serves promotions and plans. They differ only in [`Writes`], which is consulted
//! where a step writes outside.

mod builtin;
mod context;
mod definition;
mod foresight;
mod health;
mod job;
pub mod krm;
mod linting;
pub mod message;
mod outcome;
mod outside;
mod permit;
mod plugin;
mod reference;
mod runner;
mod timeline;
mod workspace;

pub use builtin::{Catalog, signs};
pub use definition::{Definition, Effects};
pub use health::Examiner;
pub use job::{Event, Job, Person, Remotes, State, Writes, trailer};
pub use outside::{FileDiff, FileStatus, PlannedPush};
pub use permit::{Ceiling, Permit};
pub use plugin::plugin_program;
pub use reference::{Description, Field, function_reference};
pub use runner::{Report, evaluate, masked, run, still_waits};
pub use workspace::{Error as WorkspaceError, Workspace, replace_file};
