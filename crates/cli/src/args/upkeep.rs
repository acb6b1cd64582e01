use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use towpath_model::decide::Retention;
use towpath_net::Secret;
use towpath_server::{KeySource, Keys};

use crate::exit::Error;

pub(crate) const KEY_VARIABLE: &str = "TOWPATH_KEY";

#[derive(Args)]
pub(crate) struct KeyFlag {
    /// The key for applied documents and backups: 32 bytes in hex or base64 [default: $TOWPATH_KEY,
    /// else one made beside the state]
    #[arg(long, value_name = "FILE")]
    pub(crate) key_file: Option<PathBuf>,
}

impl KeyFlag {
    pub(crate) fn keys(&self, state_folder: &Path) -> Result<Keys, Error> {
        let source = match (&self.key_file, std::env::var_os(KEY_VARIABLE)) {
            (Some(path), _) => KeySource::File(path.clone()),
            (None, Some(value)) => KeySource::Variable {
                name: KEY_VARIABLE,
                value: Secret::new(value.to_string_lossy()),
            },
            (None, None) => KeySource::Generated(state_folder.join("key")),
        };
        Keys::new(source).map_err(Error::invalid)
    }
}

#[derive(Args, Default, PartialEq)]
pub(crate) struct Keeping {
    /// Leave each Stage able to roll back so many times in a row [default: 20]
    #[arg(long, value_name = "N", value_parser = super::positive::<NonZeroUsize>)]
    keep_rollbacks: Option<NonZeroUsize>,
    /// Keep so many of each Warehouse's newest Freight [default: 20]
    #[arg(long, value_name = "N", value_parser = super::positive::<NonZeroUsize>)]
    keep_freight: Option<NonZeroUsize>,
    /// Keep all Freight and history of so many days [default: 90]
    #[arg(long, value_name = "DAYS")]
    keep_days: Option<u32>,
    /// Keep the logs of steps and Jobs for so many days [default: 30]
    #[arg(long, value_name = "DAYS")]
    keep_log_days: Option<u32>,
    /// Keep mirrors and registry content for so many days after their last use; 0 is five minutes [default: 30]
    #[arg(long, value_name = "DAYS")]
    keep_cache_days: Option<u32>,
}

impl Keeping {
    pub(crate) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub(crate) fn retention(&self) -> Retention {
        const TWENTY: NonZeroUsize = NonZeroUsize::MIN.saturating_add(19);
        let days = |count: u32| Duration::from_hours(24) * count;
        Retention {
            rollbacks: self.keep_rollbacks.unwrap_or(TWENTY),
            freight: self.keep_freight.unwrap_or(TWENTY),
            age: days(self.keep_days.unwrap_or(90)),
            log_age: days(self.keep_log_days.unwrap_or(30)),
            cache_age: days(self.keep_cache_days.unwrap_or(30)).max(Duration::from_mins(5)),
        }
    }
}

#[derive(Args)]
pub(crate) struct Delete {
    /// With no KIND and NAME, all that the files of -f define
    #[arg(requires = "name")]
    pub(crate) kind: Option<String>,
    pub(crate) name: Option<String>,
}

#[derive(Args)]
pub(crate) struct Backup {
    /// The backup to write
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) key: KeyFlag,
}

#[derive(Args)]
pub(crate) struct Restore {
    /// The backup to read
    pub(crate) file: PathBuf,
    /// Replace a state that is not empty
    #[arg(long)]
    pub(crate) force: bool,
    /// Pause every Stage on record, until it has been checked and resumed
    #[arg(long)]
    pub(crate) pause: bool,
    /// Leave out the applied documents and Terraform states, for when the key is lost
    #[arg(long, conflicts_with = "key_file")]
    pub(crate) skip_encrypted: bool,
    #[command(flatten)]
    pub(crate) key: KeyFlag,
}
