use std::time::Duration;

use jiff::Timestamp;

/// Wall time, passed in so that soak times, retries and timeouts are tested without waiting.
pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
    fn sleep(&self, duration: Duration);
}
