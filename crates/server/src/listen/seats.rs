//! The cap on connections.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Address;

/// So many connections past the cap are told of it. Any more are just closed.
const STANDING_ROOM: usize = 32;

pub(super) struct Seats {
    most: usize,
    taken: Mutex<Taken>,
}

#[derive(Default)]
struct Taken {
    seated: usize,
    standing: usize,
    by_client: HashMap<Address, usize>,
}

/// Dropping it frees the place.
pub(super) struct Place {
    seats: Arc<Seats>,
    client: Option<Address>,
    pub(super) is_seat: bool,
}

impl Seats {
    pub(super) fn new(most: usize) -> Arc<Self> {
        let taken = Mutex::default();
        Arc::new(Self { most, taken })
    }

    /// One client gets half of the seats at most. `client` is None for a proxy, which is many.
    pub(super) fn take(self: &Arc<Self>, client: Option<Address>) -> Option<Place> {
        let mut taken = self.taken.lock();
        let own = client.and_then(|it| taken.by_client.get(&it).copied());
        let is_seat = taken.seated < self.most && own.unwrap_or(0) < self.most.div_ceil(2);
        match is_seat {
            true => taken.seated += 1,
            false if taken.standing < STANDING_ROOM => taken.standing += 1,
            false => return None,
        }
        if let Some(client) = client {
            *taken.by_client.entry(client).or_default() += 1;
        }
        Some(Place {
            seats: Arc::clone(self),
            client,
            is_seat,
        })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut taken = self.seats.taken.lock();
        match self.is_seat {
            true => taken.seated -= 1,
            false => taken.standing -= 1,
        }
        if let Some(client) = self.client
            && let Some(more @ 2..) = taken.by_client.remove(&client)
        {
            taken.by_client.insert(client, more - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_client_leaves_seats_for_the_others_and_nothing_behind() {
        let (seats, client) = (Seats::new(4), Some(Address([192, 0, 2, 7].into())));
        let places: Vec<_> = (0..100).filter_map(|_| seats.take(client)).collect();
        assert_eq!(places.len(), 2 + STANDING_ROOM);
        assert_eq!(places.iter().filter(|it| it.is_seat).count(), 2);
        assert!(seats.take(None).unwrap().is_seat);
        drop(places);
        assert!(seats.taken.lock().by_client.is_empty());
        assert!(seats.take(client).unwrap().is_seat);
    }
}
