//! Rollback undoes a Stage's own changes, and only those.

mod automatic;
mod interleaving;
mod undoing;
