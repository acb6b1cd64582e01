//! Tar archives, plain or gzipped.

pub(super) mod tar;
pub(super) mod untar;

use crate::outcome::Halt;

const MOST_BYTES: u64 = 1 << 30;
const MOST_ENTRIES: usize = 100_000;

/// Counts an archive's entries against the limits.
#[derive(Default)]
struct Budget {
    bytes: u64,
    entries: usize,
}

impl Budget {
    fn spend(&mut self, bytes: u64) -> Result<(), Halt> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.entries += 1;
        if self.bytes > MOST_BYTES {
            return Err(Halt::failed(
                "the archive holds more than the limit of 1 GiB",
            ));
        }
        if self.entries > MOST_ENTRIES {
            return Err(Halt::failed(
                "the archive has more than the limit of 100,000 entries",
            ));
        }
        Ok(())
    }
}
