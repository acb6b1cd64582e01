//! Delivers while a command is at work, with a thread for each channel that has a message.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;
use towpath_model::ChannelReference;

use crate::{Engine, Event, STACK};

/// Dropping it waits until each channel is empty or has failed.
#[derive(Default)]
pub(crate) struct Courier(Mutex<HashMap<(String, ChannelReference), Round>>);

struct Round {
    bell: SyncSender<()>,
    thread: JoinHandle<()>,
}

impl Drop for Courier {
    fn drop(&mut self) {
        let rounds = self.0.get_mut();
        // A thread takes the loss of its bell as the last call.
        let threads = Vec::from_iter(rounds.drain().map(|(_, round)| round.thread));
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}

impl Engine {
    /// For where no server delivers: messages are sent as they come, and the last clone of the
    /// engine to be dropped waits for that.
    pub fn with_courier(mut self) -> Self {
        self.runtime.courier = Some(Arc::default());
        self
    }

    /// Has the courier take what earlier commands have left.
    pub(crate) fn call_courier_for_all(&self) {
        for router in self.runtime.projects().flat_map(|it| it.routers.values()) {
            for route in &router.spec.channels {
                self.call_courier(router.project(), route.channel());
            }
        }
    }

    pub(super) fn call_courier(&self, project: &str, channel: ChannelReference) {
        let Some(Courier(rounds)) = self.runtime.courier.as_deref() else {
            return;
        };
        let mut rounds = rounds.lock();
        let key = (project.to_owned(), channel);
        if let Some(round) = rounds.get(&key) {
            round.bell.try_send(()).ok();
            return;
        }
        let ((bell, calls), mut engine) = (mpsc::sync_channel(1), self.unfenced());
        engine.runtime.courier = None;
        let (project, channel) = key.clone();
        let work = move || engine.make_rounds(&project, &channel, &calls);
        match thread::Builder::new().stack_size(STACK).spawn(work) {
            Ok(thread) => drop(rounds.insert(key, Round { bell, thread })),
            Err(error) => self.tell_undelivered(&key.1, &error.to_string()),
        }
    }

    fn make_rounds(&self, project: &str, channel: &ChannelReference, calls: &Receiver<()>) {
        let Some(project) = self.manifests().projects.get(project) else {
            return;
        };
        if let Ok(Some(time)) = self.rest_of(project, channel) {
            let cause = format!("it has failed, and is left alone until {time:.0}");
            self.tell_undelivered(channel, &cause);
        }
        loop {
            let pause = match self.deliver(project, channel) {
                Ok(None) => Duration::MAX,
                Ok(Some(time)) => {
                    (time.duration_since(self.runtime.clock.now()).try_into()).unwrap_or_default()
                }
                Err(error) => return self.tell_undelivered(channel, &error.to_string()),
            };
            if !pause.is_zero() && calls.recv_timeout(pause) == Err(RecvTimeoutError::Disconnected)
            {
                return;
            }
        }
    }

    fn tell_undelivered(&self, channel: &ChannelReference, cause: &str) {
        (self.runtime.observe)(Event::Undelivered { channel, cause });
    }
}
