//! Steps for artifacts in OCI registries.

pub(super) mod download;
pub(super) mod push;

use towpath_registry::{Reference, Repository};

use crate::outcome::Halt;
use crate::outside::Reader;

fn parse(field: &str, text: &str) -> Result<Reference, Halt> {
    text.trim()
        .parse()
        .map_err(|error| Halt::from(error).within(field))
}

fn open(reference: &Reference, insecure: bool, outside: &Reader<'_>) -> Result<Repository, Halt> {
    let repository = outside.remotes().registry(&reference.repository, insecure);
    repository.map_err(Halt::outside)
}
