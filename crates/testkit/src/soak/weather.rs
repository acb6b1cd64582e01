//! Gives a server each fault in turn, in a shuffled order, with calm spells between.

use std::net::SocketAddr;
use std::time::Duration;

use fastrand::Rng;

use crate::server::{self, Server};
use crate::{Fault, Flaky};

#[derive(Clone, Copy, PartialEq)]
enum Spell {
    Calm,
    /// The server's process has been killed.
    Dead,
    /// A new one does not answer yet.
    Starting,
    /// The proxy in front of it plays this.
    Played(Fault),
}

const TROUBLES: [Spell; 4] = [
    Spell::Dead,
    Spell::Played(Fault::Stall),
    Spell::Played(Fault::Status(429)),
    Spell::Played(Fault::Status(500)),
];

pub(super) struct Weather {
    /// What Towpath is given for the server.
    pub(super) proxy: Flaky,
    pub(super) faults: usize,
    pub(super) restarts: usize,
    address: SocketAddr,
    rng: Rng,
    longest_fault: Duration,
    ahead: Vec<Spell>,
    spell: Spell,
    until: Duration,
}

impl Weather {
    pub(super) fn over(host: &str, rng: Rng, longest_fault: Duration) -> Self {
        let mut weather = Self {
            proxy: Flaky::before(host),
            faults: 0,
            restarts: 0,
            address: host.parse().unwrap(),
            rng,
            longest_fault,
            ahead: Vec::new(),
            spell: Spell::Calm,
            until: Duration::ZERO,
        };
        weather.enter(Spell::Calm, Duration::ZERO);
        weather
    }

    /// Whether the server itself answers, be it behind a failing proxy.
    pub(super) fn is_up(&self) -> bool {
        !matches!(self.spell, Spell::Dead | Spell::Starting)
    }

    pub(super) fn has_had_every_fault(&self) -> bool {
        self.faults - usize::from(self.spell != Spell::Calm) >= TROUBLES.len()
    }

    pub(super) fn advance(&mut self, server: &mut Server, now: Duration) {
        if now < self.until {
            return;
        }
        if self.spell != Spell::Calm {
            return self.recover(server, now);
        }
        if self.ahead.is_empty() {
            self.ahead = TROUBLES.to_vec();
            self.rng.shuffle(&mut self.ahead);
        }
        let trouble = self.ahead.pop().unwrap();
        if trouble == Spell::Dead {
            // The closed connection lingers, which keeps its port from other tests for a minute.
            server::is_answering(self.address);
            server.kill();
            self.restarts += 1;
        }
        self.faults += 1;
        self.enter(trouble, now);
    }

    /// Takes the next step towards calm, without waiting.
    pub(super) fn recover(&mut self, server: &mut Server, now: Duration) {
        match self.spell {
            Spell::Dead => {
                server.revive();
                self.spell = Spell::Starting;
            }
            Spell::Starting if !server::is_answering(self.address) => server.assert_running(),
            _ => self.enter(Spell::Calm, now),
        }
    }

    fn enter(&mut self, spell: Spell, now: Duration) {
        let length = self.longest_fault.mul_f64(0.2 + 0.8 * self.rng.f64());
        self.until = now + length * if spell == Spell::Calm { 3 } else { 1 };
        self.spell = spell;
        self.proxy.set(match spell {
            Spell::Played(fault) => Some(fault),
            _ => None,
        });
    }
}
